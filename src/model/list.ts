import type { Kind } from './list-name.ts';
import type { Origin } from './origin.ts';

export const STATES = ['open', 'finished', 'empty'] as const;
export type State = (typeof STATES)[number];

export interface Progress {
  total: number;
  completed: number;
}

export function stateOf(hasUnfinished: boolean, hasHadTasks: boolean): State {
  if (hasUnfinished) return 'open';
  return hasHadTasks ? 'finished' : 'empty';
}

/** What rules and selectors match on. */
export interface Matchable {
  readonly name: string;
  readonly kind: Kind;
  readonly projects: readonly string[];
  readonly worktrees?: readonly string[] | undefined;
  readonly state: State;
}

/** A list on disk, as far as one `lstat` of its directory tells. */
export interface ListStat {
  readonly name: string;
  readonly kind: Kind;
  readonly pinned: boolean;
  readonly live: boolean;
  readonly symlink: boolean;
  readonly dirId: string;
  readonly dirMtime: number;
  readonly dirCtime: number;
  /** The directory's own mtime, without our refreshes. */
  readonly touchedAt: number;
  readonly pointsTo: string | undefined;
}

/** A list on disk whose files have been looked at. */
export interface InspectedList extends ListStat, Matchable {
  readonly origin: Origin;
  /** Never earlier than `touchedAt`. */
  readonly activeAt: number;
  /** Claude Code holds a lock in it at this moment. */
  readonly busy: boolean;
  /** Why it could not be read whole. */
  readonly problem: string | undefined;
  /** Its files are as the archive last saw them. */
  readonly captured: boolean;
  readonly holdsTasks: boolean;
  readonly bytes: number;
  readonly progress: Progress;
  readonly firstSubject: string | undefined;
  /** The subjects of its open tasks, those that are known to have been wiped unfinished too. */
  readonly unfinished: readonly string[];
  /** How many tasks were unfinished when last seen, and were wiped while nothing watched. */
  readonly endsUnseen: number;
  /** Changes whenever anything in the list does. */
  readonly fingerprint: string;
}

export const isInspected = (list: ListStat): list is InspectedList => 'fingerprint' in list;
