import type { Problem } from './errors.ts';

export interface Recovery {
  lists: { name: string; project: string | undefined; title: string | undefined; tasks: number }[];
  tasks: number;
  /** Tasks that are of a list which a `delete` rule forbids copying, or may be. */
  withheld: number;
  /** Captured tasks of which a transcript shows a later state. */
  revised: number;
  beyondRecovery: number;
  transcripts: number;
  bytesRead: number;
  skippedRows: number;
  skipped: { file: string; rows: number }[];
  /** The sessions whose calls show that they shared a list which nothing names, list by list. */
  sharedGroups: string[][];
  problems: Problem[];
}
