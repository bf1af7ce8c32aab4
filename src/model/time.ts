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

/** Whether two mtimes may be one file's, where some tools copy only the whole seconds. */
export const isWithinASecond = (one: number, other: number): boolean => Math.abs(one - other) < SECOND;

/** A time as part of a file's name, which sorts as the time does. */
export const timeInName = (at: number): string => new Date(at).toISOString().replace(/[:.]/g, '');

export const timeFromName = (name: string): number =>
  Date.parse(name.replace(/^.*(\d{4}-\d\d-\d\dT\d\d)(\d\d)(\d\d)(\d{3})Z.*$/, '$1:$2:$3.$4Z')) || 0;

/** A refresh sets an mtime to exactly this far into a minute, which every file system can store and activity all but never hits. */
const REFRESH_MARK = 42 * SECOND;

export const isRefreshTime = (mtime: number): boolean => mtime % MINUTE === REFRESH_MARK;

export const refreshTimeBefore = (now: number): number => now - ((now - REFRESH_MARK) % MINUTE);
