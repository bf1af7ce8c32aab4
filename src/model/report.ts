import type { LabelledGeneration } from './generation.ts';
import type { ListEntry } from './list-entry.ts';
import type { Stranded } from './restore.ts';
import type { Run } from './run.ts';
import type { FoundTask } from './search.ts';
import type { Change } from './shown-list.ts';
import type { Expiring, Saved, Status } from './status.ts';
import type { ShownTask } from './task.ts';

export interface ReportedTask {
  task: ShownTask;
  history: Change[];
  /** Set where it went in the period, and the archive has it. */
  saved: keyof Saved | undefined;
  /** It is finished, and a copy in another list counts in its place. */
  superseded: boolean;
}

/** A generation that holds tasks. */
export interface ReportedList extends Pick<ListEntry, 'fate' | 'left'> {
  generation: LabelledGeneration;
  /** It has left the disk, where another list has its name. */
  nameIsTaken: boolean;
  /** Read one at a time, since all may not fit in memory. */
  tasks(): Iterable<ReportedTask>;
  finishedIds(): ReadonlySet<string>;
}

/** Of the chosen lists: what needs attention now, and what happened in a period. */
export interface Report {
  since: number;
  until: number;
  status: Status;
  stranded: Stranded[];
  expiring: Expiring[];
  runs: Run[];
  saved: Saved;
  /** Both the latest first. */
  finished: FoundTask[];
  open: FoundTask[];
  /** By generation id, the latest first. */
  lists: ReadonlyMap<number, ReportedList>;
  bytesOnDisk: number;
}
