import type { Problem } from './errors.ts';
import type { Generation, Kind, State, TaskList } from './list.ts';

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

export interface Policy {
  period: Period;
  rules: readonly Rule[];
  maxUnattendedDeletes: number;
}

export interface Inventory<List extends TaskList = TaskList> {
  lists: readonly List[];
  /** A live session's list is not known, so it may be any named list. */
  unknownLiveList: boolean;
}

/** What the user asked for, beyond the policy. */
export interface Request extends Filter {
  names?: ReadonlySet<string> | undefined;
  olderThan?: number | undefined;
  delete?: boolean | undefined;
  unattended?: boolean | undefined;
  /** A saved plan. Nothing else goes, and nothing that has changed since. */
  shown?: ReadonlyMap<string, { action: Removal; fingerprint: string }> | undefined;
}

/** How long a list is kept, and which rule (from 1) says so. */
export interface Retention {
  days: number;
  rule?: number | undefined;
}

export type Reason =
  | ({ code: 'expired' | 'not-expired' } & Retention)
  | { code: 'older-than' | 'younger-than'; duration: number }
  | { code: 'pointer-target'; from: string }
  | { code: 'unreadable' | 'failed'; cause: string }
  | { code: 'held'; limit: number }
  | {
      code:
        | 'named'
        | 'saved-plan'
        | 'not-selected'
        | 'project-unknown'
        | 'project-shared'
        | 'pinned'
        | 'live'
        | 'maybe-live'
        | 'busy'
        | 'future'
        | 'symlink'
        | 'changed'
        | 'declined'
        | 'vanished'
        | 'interrupted'
        | 'on-disk';
    };

export interface Decision<List extends TaskList = TaskList> {
  list: List;
  action: 'keep' | Removal;
  reason: Reason;
}

export const removes = (decision: Decision): boolean => decision.action !== 'keep';

export const keep = <List extends TaskList>(list: List, reason: Reason): Decision<List> => ({
  list,
  action: 'keep',
  reason,
});

export interface PurgePlan {
  period: Period;
  decisions: readonly Decision[];
  /** What `--delete` erases from the archive besides the directories that go. Undefined without it. */
  erasure?: Erasure | undefined;
  problems: Problem[];
}

export interface Erasure {
  generations: Generation[];
  /** The folders of the project that is being erased. */
  project?: readonly string[] | undefined;
  todoFiles: string[];
  /** What was chosen but stays in the archive. */
  left: { name: string; reason: Reason }[];
}
