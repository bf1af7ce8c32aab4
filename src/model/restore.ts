export interface Restored {
  name: string;
  from: string;
  /** The id that each task had, and has now. */
  tasks: { from: string; id: string; subject: string }[];
  alreadyThere: number;
  /** The tasks that were deleted from the list, and are left out. */
  skipped: { id: string; subject: string }[];
  /** How many ids the list issued for which the archive has no task. */
  notArchived: number;
  /** The other lives of its name that hold tasks. */
  otherGenerations: number[];
  /** Claude Code wipes it when it is opened. */
  finished: boolean;
  project: string | undefined;
  resumable: boolean;
  /** A running session uses it. */
  live: boolean;
}
