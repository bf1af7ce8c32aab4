import type { State } from './list.ts';
import type { Kind } from './list-name.ts';

export const RULE_ACTIONS = ['archive', 'delete'] as const;

export type Removal = (typeof RULE_ACTIONS)[number];

export interface ProjectFilter {
  /** Every folder that counts as the project. */
  project?: readonly string[] | undefined;
  /** Set where the projects are not those folders, but the ones below them that this matches. */
  projectGlob?: string | undefined;
  /** No folder is spelt as it was given, so one in other letters is meant. */
  ignoreCase?: boolean | undefined;
}

/** Narrows a choice of lists. */
export interface Filter extends ProjectFilter {
  state?: State | undefined;
  kind?: Kind | undefined;
}

export interface Rule extends Filter {
  /** What it matches, as the config has it. It stays the same when other rules come and go. */
  key: string;
  /** Nothing has looked at its project yet, which may turn out to be a link. */
  unresolved?: boolean;
  name?: string | undefined;
  days?: number | 'forever' | undefined;
  action: Removal;
}

export interface Period {
  days: number;
  /** The file that sets it, or `default`. */
  source: string;
  /** The period comes from an administrator, and nothing may be kept longer. */
  ceilingDays?: number | undefined;
}

/** How many days the archive keeps a list that has left the disk, and one that `claude purge` removed. */
export interface ArchiveRetention {
  keepDays: number;
  purgedDays: number;
}

export interface Policy {
  period: Period;
  rules: readonly Rule[];
  maxUnattendedDeletes: number;
  archive: ArchiveRetention;
}

/** How long a list is kept, and which rule (from 1) says so. */
export interface Retention {
  days: number;
  rule?: number | undefined;
}
