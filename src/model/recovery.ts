import type { Problem } from './errors.ts';

export interface Recovery {
  lists: { name: string; project: string | undefined; title: string | undefined; tasks: number }[];
  tasks: number;
  beyondRecovery: number;
  transcripts: number;
  bytesRead: number;
  skippedRows: number;
  /** Sessions whose calls show that they shared a named list. */
  sharedSessions: string[];
  problems: Problem[];
}
