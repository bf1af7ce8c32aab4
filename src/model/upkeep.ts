import type { Problem } from './errors.ts';
import type { ErasureDecision } from './plan.ts';

/** What a merge has added. */
export interface Merged {
  lists: number;
  /** The lists that both sides held. */
  known: number;
  tasks: number;
  versions: number;
  /** Its lists that were left out, since a `delete` rule forbids copying them. */
  forbidden: number;
  /** Its marks and tombstones that were news here. */
  notes: number;
  /** The names that were pinned here, and unpinned there since. */
  unpinned: string[];
}

export interface Imported extends Merged {
  file: string;
  /** The machine that it is from, if that is another. */
  machine: string | undefined;
  /** Its tasks that were left out, since they are forgotten. */
  forgotten: number;
  /** The lists that stay, with carried copies of the tasks of a list that one side has forgotten. */
  keepingCopies: string[];
  /** What it has forgotten, and this archive holds. */
  erasures: readonly ErasureDecision[];
  /** The copies here that a `delete` rule forbids, now that their project is known. */
  ruledOut: readonly ErasureDecision[];
  problems: Problem[];
}

export interface Repaired {
  /** The files that the archive was rebuilt from. */
  sources: string[];
  /** False where the archive was only behind its backups. */
  wasDamaged: boolean;
  /** Where the damaged files are now, unless they held erased text and were removed. */
  setAside: string[];
  tasks: number;
  /** The lists of which copies were erased, since a `delete` rule turned out to forbid them. */
  ruledOut: string[];
  /** The tasks whose last state is beyond repair. */
  problems: Problem[];
}

export interface Backups {
  keep: number;
  /** The newest first. */
  files: { file: string; at: number }[];
  /** Those of which the archive may lack something, as after it was removed or replaced. */
  unheld: string[];
  /** The folders that could not be reached at the last try. `fix` gives up the backups in one that is gone for good. */
  away: { dir: string; cause: string; fix: string }[];
  /** The folders that hold backups of other data directories too. */
  shared: { dir: string; others: number }[];
  owed: Problem[];
}
