import type { Source } from './task.ts';
import type { Moment } from './time.ts';

export const KINDS = ['session', 'team', 'named'] as const;
export type Kind = (typeof KINDS)[number];

export const STATES = ['open', 'finished', 'empty'] as const;
export type State = (typeof STATES)[number];

const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=$|-agent-)/i;

/** The session that a list is named after: `<session>`, or `<session>-agent-<id>` for a subagent's todos. */
export const sessionOf = (listName: string): string | undefined => SESSION_ID.exec(listName)?.[0];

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

export function stateOf({ total, completed }: Progress, idsIssued: boolean): State {
  if (completed < total) return 'open';
  return total > 0 || idsIssued ? 'finished' : 'empty';
}

/** Where a list comes from. A shared list has several projects and sessions. */
export interface Origin {
  projects: readonly string[];
  sessions: readonly string[];
  /** Empty where the transcript was read and has none; undefined where none has been read. */
  title?: string | undefined;
}

/** What rules and selectors match on. */
export interface Matchable {
  readonly name: string;
  readonly kind: Kind;
  readonly projects: readonly string[];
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
  /** The directory's own mtime, without our refreshes. */
  readonly touchedAt: number;
  readonly pointsTo: string | undefined;
}

/** A list on disk whose files have been looked at. */
export interface InspectedList extends ListStat, Origin {
  readonly state: State;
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
  readonly unfinished: readonly string[];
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

/** The bytes of a list at one moment. */
export interface Snapshot extends Moment {
  name: string;
  /** Tells this directory from any other that has had its name. */
  dirId: string;
  files: FileCopy[];
  highId: number;
  activeAt: number;
  /** Identifies these bytes, unless a file is so fresh that a further write could leave its mtime the same. */
  stamp: string | undefined;
  /** Some file is left out, so nothing follows from what is missing. */
  partial: boolean;
}

export type LeftBy = 'taskkeeper' | 'sweep' | 'claude-purge';

/** One life of a list's name, in the archive. */
export interface Generation extends Origin, Progress {
  id: number;
  name: string;
  generation: number;
  source: Source;
  kind: Kind;
  state: State;
  firstSubject: string | undefined;
  highId: number;
  activeAt: number;
  dirId: string | undefined;
  /** Undefined while it was on disk when last seen. */
  leftAt: number | undefined;
  leftBy: LeftBy | undefined;
  purgeNoticedAt: number | undefined;
}
