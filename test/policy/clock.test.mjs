import { expect, test } from 'vitest';
import { afterReading, ageOf, believableTime, clockOf } from '../../src/policy/clock.ts';
import { DAY } from '../support/sandbox.mjs';

/** The clock after readings on these days. */
function clockAfter(days) {
  const [first, ...rest] = days.map((day) => day * DAY);
  return clockOf(rest.reduce(afterReading, { last: first, believed: first, doubted: [] }));
}

test.each([
  ['eight days ahead is no jump', [100, 108], false],
  ['eight days back is no jump', [100, 92], false],
  ['nine days ahead is a jump', [100, 109], true],
  ['nine days back is a jump', [100, 91], true],
  ['a jump is not believed within a day', [100, 200, 200.5, 200.75], true],
  ['a jump is believed after a day, however often the clock is read', [100, 200, 200.5, 201], false],
  ['a jump is believed at the next weekly pass', [100, 200, 208], false],
  ['a second jump starts the day again', [100, 200, 300], true],
  ['a clock that is set right is believed at once', [100, 200, 100.5], false],
])('%s', (_, days, jumped) => expect(clockAfter(days)).toMatchObject({ now: days.at(-1) * DAY, jumped }));

test.each([
  ['a jump ahead doubts nothing', [100, 200, 201], []],
  ['eight days back doubts nothing', [100, 92, 101], []],
  ['a clock that stays behind doubts nothing', [100, 50, 51, 52], []],
  ['a clock that jumps only part of the way back doubts nothing yet', [100, 50, 51, 91], []],
  ['a clock that runs on to where it left off doubts nothing', [100, 80, 84, 92, 200], []],
  ['a clock that is set right doubts eight days either side of its readings', [100, 50, 51, 53, 101], [[42, 61, 101]]],
  ['eight days short of where it left off counts as set right', [100, 50, 92], [[42, 58, 92]]],
  ['a clock that is set back twice is doubted from its earliest reading', [100, 50, 51, 20, 60, 100], [[12, 68, 100]]],
  [
    'an earlier doubt outlasts a later one',
    [100, 50, 100, 20, 101],
    [
      [42, 58, 100],
      [12, 28, 101],
    ],
  ],
])('%s', (_, days, doubted) => {
  const inDays = clockAfter(days).doubted.map(({ from, until, countsAs }) => [from / DAY, until / DAY, countsAs / DAY]);
  expect(inDays).toEqual(doubted);
});

test.each([
  [9, 9],
  [10, 80],
  [15, 90],
  [30, 90],
  [31, 31],
])('with 10 to 20 doubted at 80, and 15 to 30 at 90, an age from %i runs from %i', (time, from) => {
  const doubted = [
    { from: 10, until: 20, countsAs: 80 },
    { from: 15, until: 30, countsAs: 90 },
  ];
  const clock = { now: 100, doubted };
  expect([believableTime(clock, time), ageOf(clock, time)]).toEqual([from, 100 - from]);
});
