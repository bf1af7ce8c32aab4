import type { ShownTask } from './task.ts';

export interface FoundTask {
  handle: number;
  listId: number;
  number: number;
  status: string;
  changedAt: number;
  subject: string;
}

export interface Matches {
  found: FoundTask[];
  /** Those beyond the limit too. */
  total: number;
  /** `label` is the name that `show` takes: with its generation, unless the bare name means that one. */
  lists: ReadonlyMap<number, { label: string; projects: readonly string[] }>;
  taskOf(found: FoundTask): ShownTask | undefined;
}
