export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const WEEK = 7 * DAY;

/**
 * When something was observed. `tick` is the machine's monotonic clock, which orders observations across
 * processes even where the wall clock, `at`, jumps.
 */
export interface Moment {
  at: number;
  tick: number;
}
