import type { Problem } from './errors.ts';
import type { Protection } from './health.ts';
import type { State } from './list.ts';
import type { ListEntry } from './list-entry.ts';
import type { Period } from './policy.ts';
import type { Run } from './run.ts';
import type { Backups } from './upkeep.ts';

export interface Totals {
  file: string;
  exists: boolean;
  lists: number;
  tasks: number;
  bytes: number;
}

export interface Saved {
  fromWipes: number;
  fromSweeps: number;
  recovered: number;
}

export const NOTHING_SAVED: Saved = { fromWipes: 0, fromSweeps: 0, recovered: 0 };

export interface Expiring extends ListEntry {
  unfinished: readonly string[];
  /** False for the shell that a wipe leaves. */
  holdsTasks: boolean;
}

export interface Status {
  claudeDir: string;
  protection: Protection;
  /** The other Claude directories that are not protected. */
  troubledProfiles: string[];
  backups: Backups;
  /** Where text that was erased still is, and until when. */
  erasuresOwed: Problem[];
  period: Period | undefined;
  settingsError: string | undefined;
  lists: Record<State, number> & { total: number; pinned: number; live: number };
  expiring: Expiring[];
  archive: Totals;
  saved: Saved;
  purgedByClaude: { name: string; tasks: number; forgetAt: number | undefined }[];
  todoFiles: number;
  lastPass: Run | undefined;
}
