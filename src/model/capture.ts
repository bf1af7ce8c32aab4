import type { Problem } from './errors.ts';

export interface Captured {
  lists: number;
  copied: number;
  versions: number;
  /** Lists that a `delete` rule keeps out of the archive. */
  uncopied: number;
  problems: Problem[];
}
