export interface Restored {
  name: string;
  from: string;
  /** The id that each task had, and has now. */
  tasks: { from: string; id: string; subject: string }[];
  alreadyThere: number;
  /** Claude Code wipes it when it is opened. */
  finished: boolean;
  project: string | undefined;
  resumable: boolean;
  /** A running session uses it. */
  live: boolean;
}
