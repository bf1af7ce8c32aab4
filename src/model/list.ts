import type { Origin } from './origin.ts';
import type { Source } from './task.ts';
import type { Moment } from './time.ts';
import { SECOND } from './time.ts';

export const KINDS = ['session', 'team', 'named'] as const;
export type Kind = (typeof KINDS)[number];

export const STATES = ['open', 'finished', 'empty'] as const;
export type State = (typeof STATES)[number];

const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=$|-agent-)/i;

/** The session that a list is named after: `<session>`, or `<session>-agent-<id>` for a subagent's todos. */
export const sessionOf = (listName: string): string | undefined =>
  SESSION_ID.test(listName) ? listName.slice(0, 36) : undefined;

export const teamListOf = (sessionId: string): string => `session-${sessionId.slice(0, 8)}`;

export const isTeamList = (name: string): boolean => name.length === 16 && /^session-[0-9a-f]{8}$/i.test(name);

export function kindOf(name: string): Kind {
  if (isTeamList(name)) return 'team';
  return SESSION_ID.test(name) ? 'session' : 'named';
}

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

export interface FileCopy {
  /** The path inside the list. */
  name: string;
  content: Buffer;
  mtime: number;
  mode: number;
}

/** What the end of a change means is decided once a list has been still for this long. It is less than a wipe's delay. */
export const STILL_MS = 4 * SECOND;

/** One look at a list: at all of it, or only at the files that an event named. */
export interface Snapshot extends Moment {
  name: string;
  /** Tells this directory from any other that has had its name. */
  dirId: string;
  dirMtime: number;
  /** The files that were read. Those that are known to be unchanged need not be. */
  files: FileCopy[];
  /** Every file that is there, where the whole directory was listed and nothing moved meanwhile. */
  listing: readonly string[] | undefined;
  /** Files that were looked for, and are not there. */
  missing: readonly string[];
  highId: number;
  /** Where it was read: the highest id that Claude Code has deleted or wiped, and when it wrote that down. */
  watermark: { id: number; at: number } | undefined;
  /** Unset unless the whole directory was listed and read without trouble. */
  stamp: string | undefined;
  listedAt: number | undefined;
  /** Some file that should have been read is left out. */
  partial: boolean;
}

export type LeftBy = 'taskkeeper' | 'sweep' | 'claude-purge' | 'overwritten';

/** One life of a list's name, in the archive. */
export interface Generation extends Origin, Progress {
  /** Its row in this archive. */
  id: number;
  /** Never reused, and the same in any archive that it is copied to. */
  uid: string;
  name: string;
  generation: number;
  source: Source;
  kind: Kind;
  state: State;
  /** How many of its tasks are open. */
  open: number;
  /** As in `InspectedList`. */
  endsUnseen: number;
  firstSubject: string | undefined;
  highId: number;
  activeAt: number;
  dirId: string | undefined;
  /** Undefined while it was on disk when last seen. */
  leftAt: number | undefined;
  leftBy: LeftBy | undefined;
  purgeNoticedAt: number | undefined;
  /** The other machine that it was imported from. */
  machine: string | undefined;
  /** False where a rule forbade the copy, and there is only a record of where the list comes from. */
  copied: boolean;
}

/** The generation that a bare name means: one with tasks, on disk or from it, before others; then the newest. */
export function defaultGeneration(generations: readonly Generation[]): Generation | undefined {
  if (generations.length < 2) return generations[0];
  const rank = (one: Generation) =>
    4 * Number(one.total > 0) + 2 * Number(one.leftAt === undefined) + Number(one.source === 'disk');
  // An import gets the next number, however old it is.
  const newer = (a: Generation, b: Generation) =>
    ((a.machine ?? b.machine) ? b.activeAt - a.activeAt : 0) || b.generation - a.generation;
  return generations.toSorted((a, b) => rank(b) - rank(a) || newer(a, b))[0];
}

/** The list that a value of CLAUDE_CODE_TASK_LIST_ID names. */
export function listNameFor(listId: string | undefined): string | undefined {
  return listId?.trim().replace(/[^A-Za-z0-9_-]/g, '-') || undefined;
}
