import type { Kind, State } from './list.ts';

export const RULE_ACTIONS = ['archive', 'delete'] as const;

export type Removal = (typeof RULE_ACTIONS)[number];

/** Narrows a choice of lists. `project` holds every folder that counts as the project. */
export interface Filter {
  project?: readonly string[] | undefined;
  state?: State | undefined;
  kind?: Kind | undefined;
}

export interface Rule extends Filter {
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
