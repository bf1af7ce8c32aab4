import type { Generation, LabelledGeneration } from './generation.ts';
import type { Fate } from './list-entry.ts';
import type { ShownTask, Source, Task } from './task.ts';

export interface Change {
  at: number;
  file: string;
  source: Source;
  /** `created`, `changed`, `written` (not a task that parses), or how the file went. */
  event: string;
  task?: Task | undefined;
  fields?: string[];
}

export interface ShownList {
  generation: Generation;
  others: Generation[];
  onDisk: boolean;
  /** Unset where it is not on disk. */
  fate: Fate | undefined;
  tasks: ShownTask[];
  otherFiles: string[];
  /** Those among them that are named as tasks, and of which no version parses. */
  unparsed: string[];
  history?: Change[];
}

export interface ExportedList extends LabelledGeneration {
  /** Read one at a time, since all may not fit in memory. */
  tasks(): Iterable<ShownTask>;
  finishedIds(): ReadonlySet<string>;
}
