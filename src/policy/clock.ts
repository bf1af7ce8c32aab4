import type { Clock, ClockRecord } from '../model/clock.ts';
import { DAY } from '../model/time.ts';

/** Longer than a week, so that passes from a weekly cron job are no jump. */
const FAR = 8 * DAY;
/** A clock that has jumped is believed once it has run on for this long. */
const SETTLING = DAY;

/** Follows a clock that is set far back. If it jumps forward again, the times that it gave meanwhile are doubted. */
function followSetBack({ last, believed, setBack, doubted }: ClockRecord, now: number) {
  if (now < believed - FAR) {
    return { setBack: { from: Math.min(now, setBack?.from ?? now), leftOff: setBack?.leftOff ?? believed }, doubted };
  }
  if (!setBack || now < setBack.leftOff - FAR) return { setBack, doubted };
  // It was set some time before our first reading, and set right some time after our last.
  const times = { from: setBack.from - FAR, until: last + FAR, countsAs: now };
  return { setBack: undefined, doubted: now - last > FAR ? [...doubted, times] : doubted };
}

/** The record after one more reading. A machine that was off for weeks cannot be told from a jump, and counts as one. */
export function afterReading(record: ClockRecord, now: number): ClockRecord {
  const jumpedTo = Math.abs(now - record.last) > FAR ? now : (record.jumpedTo ?? now);
  const believable = Math.abs(now - record.believed) <= FAR || now - jumpedTo >= SETTLING;
  return {
    last: now,
    ...(believable ? { believed: now } : { believed: record.believed, jumpedTo }),
    ...followSetBack(record, now),
  };
}

export const clockOf = ({ last, jumpedTo, doubted }: ClockRecord): Clock => ({
  now: last,
  jumped: jumpedTo !== undefined,
  doubted,
});

/** The time that an age runs from. One that a wrong clock gave makes nothing old. */
export const believableTime = ({ doubted }: Clock, time: number): number =>
  doubted.findLast(({ from, until }) => time >= from && time <= until)?.countsAs ?? time;

export const ageOf = (clock: Clock, time: number): number => clock.now - believableTime(clock, time);
