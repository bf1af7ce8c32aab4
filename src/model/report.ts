import type { ListEntry } from './list-entry.ts';
import type { Run } from './run.ts';
import type { Saved, Status } from './status.ts';
import type { ShownTask } from './task.ts';

export interface Report {
  since: number;
  until: number;
  status: Status;
  runs: Run[];
  saved: Saved;
  /** `week` is the Monday that starts it, in local time. */
  finished: { project: string | undefined; week: string; tasks: number }[];
  bytesOnDisk: number;
  /** For the HTML page only: the lists that hold tasks. */
  lists?: (ListEntry & { tasks: ShownTask[] })[];
}
