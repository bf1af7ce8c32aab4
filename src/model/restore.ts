import type { Problem } from './errors.ts';
import type { Generation } from './generation.ts';
import type { Task } from './task.ts';

/** What it takes to open a list in Claude Code. */
export interface Opening {
  name: string;
  /** A folder of its project that is still there. */
  project: string | undefined;
  /** It is a session's, whose transcript is still there. */
  resumable: boolean;
}

/** A list with open tasks and no live session. */
export interface Stranded {
  generation: Generation;
  open: number;
}

export interface Resumed {
  list: string;
  /** Unset where nothing was carried now. */
  from: Generation | undefined;
  /** The open tasks that have been carried into the list, now or before. */
  tasks: Task[];
  /** The project's other stranded lists. */
  others: Stranded[];
}

/** What `undo` puts back, or did. */
export interface Undoing {
  run: { id: number; job: string; at: number };
  /** One that would expire again at once is `renewed`, and counts as new. */
  lists: { name: string; generationId: number; touchedAt: number; renewed: boolean; tasks: number }[];
  todoFiles: { file: string; content: Buffer }[];
  /** The names that are on disk again, and are left as they are. */
  cameBack: string[];
  /** What was deleted with no copy, erased, or has been forgotten since. */
  beyondUndo: string[];
  problems: Problem[];
}

export interface Restored extends Opening {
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
  /** A running session uses it. */
  live: boolean;
}

/** What a session is told at its start. */
export interface Offer extends Stranded {
  /** It is the list of the session before, and not only the project's latest. */
  isOfSessionBefore: boolean;
  carried: boolean;
}
