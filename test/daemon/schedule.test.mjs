import { expect, test } from 'vitest';
import { Schedule } from '../../src/daemon/schedule.ts';

const at = (time) => Date.parse(`2030-${time}Z`);

test.each([
  ['each hour', ['06-15T12:59', '06-15T13:00', '06-15T13:01', '06-15T14:00'], [false, true, false, true]],
  ['once after a sleep of days', ['06-18T09:30', '06-18T09:31'], [true, false]],
  ['on time after the clock goes back a month', ['05-15T08:30', '05-15T09:00'], [false, true]],
  ['again after a jump that is taken back', ['12-01T00:30', '06-15T12:31', '06-15T13:00'], [true, false, true]],
])('a pass is due %s', (_, times, due) => {
  const schedule = new Schedule({ schedule: '0 * * * *' }, at('06-15T12:30'));
  expect(times.map((time) => schedule.isDue(at(time)))).toEqual(due);
});

test('the pattern is read in the time zone', () => {
  const schedule = new Schedule({ schedule: '0 3 * * *', timezone: 'Asia/Tokyo' }, at('06-15T12:30'));
  expect(schedule.next).toBe(at('06-15T18:00'));
});
