/** Times that a clock gave while it was set far back, and the time that they count as. */
export interface DoubtedTimes {
  from: number;
  until: number;
  countsAs: number;
}

/** The time, and how far it can be believed. */
export interface Clock {
  now: number;
  /** It has just jumped far, in either direction. */
  jumped: boolean;
  doubted: readonly DoubtedTimes[];
}

/** What the archive remembers of the clock, from one reading to the next. */
export interface ClockRecord {
  last: number;
  /** The last reading that was believed. */
  believed: number;
  /** The first reading since a jump that is not believed yet. */
  jumpedTo?: number | undefined;
  /** Set while the clock is far behind a time that it has shown: its first reading since, and that time. */
  setBack?: { from: number; leftOff: number } | undefined;
  doubted: DoubtedTimes[];
}
