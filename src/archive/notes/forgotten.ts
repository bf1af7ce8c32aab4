// Which tombstones stand for a task or another file: the ones that an erasure writes, and the one test that reads them.

import { unique } from '../../model/collections.ts';
import { kindOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Source } from '../../model/task.ts';
import { taskIdOf, tasksIn } from '../../model/task.ts';
import { SECOND } from '../../model/time.ts';
import { sha256 } from '../../system/digest.ts';
import type { Archive } from '../db/archive.ts';
import type { Binding } from './sessions.ts';
import type { TimeSpan, TombstoneKey, TombstoneKind, Tombstones } from './tombstones.ts';
import { addTombstone, FOR_EVER, tombstonesFor, withoutNewScrub } from './tombstones.ts';

/** What is known of the list that a file is in, or is to go into. */
export interface ListClues extends Origin {
  name: string;
  /** Those of a generation that some archive holds. */
  uid?: string | undefined;
  dirId?: string | undefined;
  source?: Source | undefined;
  /** It is rebuilt from sessions that may have used any named list. */
  unplaced?: boolean | undefined;
  /** Another of its files is one that was erased, which shows it to be the list that was erased from. */
  sharesErasedFile?: boolean;
}

/** What is known of a file. A transcript or a todo file gives only words and times. */
export interface FileClues {
  /** Unset for a todo, which has none that lasts. */
  id?: string | undefined;
  /** Every subject that its task has had. */
  subjects: readonly string[];
  descriptions?: readonly string[];
  madeAt: number | undefined;
  /** A session has only seen it, in a list that others wrote to. */
  seenOnly?: boolean | undefined;
  /** Its exact versions, where it was read from a list or an archive. */
  versions?: readonly FileCopy[] | undefined;
  uid?: string | undefined;
  identity?: string | undefined;
}

/** How much a tombstone takes: the `task`, in every list that it was copied to, or one `copy`. */
export type Extent = 'task' | 'copy';

/** Claude Code's own bookkeeping holds no text, and goes only with its list. */
export const isBookkeeping = ({ name }: { name: string }): boolean =>
  name === '.highwatermark' || name === '.session-list';

export function cluesOfVersions(versions: readonly FileCopy[]): FileClues {
  const tasks = tasksIn(versions);
  const madeAt = versions.reduce((first, { mtime }) => Math.min(first, mtime), Infinity);
  return {
    id: tasks[0]?.id,
    subjects: unique(tasks.map(({ subject }) => subject)),
    descriptions: unique(tasks.map(({ description }) => description)).filter(Boolean),
    madeAt,
    versions,
  };
}

/** These words are part of the stored format. */
const versionHashes = (list: ListClues, { versions = [] }: FileClues) =>
  versions.map(({ name, mtime, content }) =>
    sha256(`${list.name}/${taskIdOf(name) ?? name}/${Math.floor(mtime / SECOND)}/${content.toString('latin1')}`),
  );

/** The names under which a list's tasks may turn up: its own, and those of the sessions that shared it. */
export const namesOf = ({ name, sessions }: Pick<ListClues, 'name' | 'sessions'>): string[] =>
  kindOf(name) === 'session' ? [name] : [name, ...sessions];

/** The places in which an id and a subject are one task. A name that somebody chose is none, but its directory is. */
const placesOf = (list: ListClues) =>
  kindOf(list.name) === 'named'
    ? [...list.sessions, ...(list.dirId ? [`${list.name}/${list.dirId}`] : [])]
    : namesOf(list);

const wordKeys = (list: ListClues, places: readonly string[], { id, subjects }: FileClues): TombstoneKey[] =>
  places.flatMap((place) =>
    subjects.map((subject) => ({ list: place, id: list.source === 'todos' ? undefined : id, subject })),
  );

/** A task that has been reworded is known by these. */
const descriptionKeys = (list: ListClues, { id, descriptions = [] }: FileClues) =>
  id === undefined
    ? []
    : placesOf(list).flatMap((place) => descriptions.map((description) => ({ place, id, description })));

/** A task whose id and words are all the same. */
const wordingKeys = (places: readonly string[], { versions = [] }: FileClues): TombstoneKey[] =>
  tasksIn(versions).flatMap(({ id, subject, description }) =>
    places.map((place) => ({ place, id, description: `${subject}\0${description}` })),
  );

export interface Burial {
  kind: TombstoneKind;
  extent: Extent;
  /** When the file can have been made. Unset where only these very versions go, and a transcript may bring them back. */
  span?: TimeSpan | undefined;
  /** Within `span`: when the list left the disk. Its ids then start again, so a later task that is only alike is another. */
  leftAt?: number;
  /** Beyond `span`: up to when a task with its id and all its words is the same. */
  sameWordsUntil?: number | undefined;
  /** Other tasks stay that have its words, as its carried copies do. */
  leavesCopies?: boolean;
}

/** Writes the tombstones of a file. */
export function bury(
  archive: Archive,
  list: ListClues,
  file: FileClues,
  { kind, extent, span, leftAt = Infinity, sameWordsUntil = span?.until ?? 0, leavesCopies }: Burial,
): void {
  const { id, subjects, uid, identity } = file;
  for (const erasedFrom of namesOf(list)) addTombstone(archive, { erasedFrom }, kind);
  if (uid && identity) addTombstone(archive, extent === 'task' ? { uid: identity } : { copy: uid }, kind);
  for (const version of versionHashes(list, file))
    addTombstone(archive, { version, takes: extent === 'task' ? 'task' : 'list' }, kind);
  if (!span || id === undefined) return;
  const wordsKind = leavesCopies ? 'local' : kind;
  const whileOnDisk = { ...span, until: Math.min(span.until, leftAt) };
  const places = unique([list.name], placesOf(list), extent === 'copy' && list.uid ? [list.uid] : []);
  // A todo is written again with each change to its list, so it has no time of making.
  for (const key of wordKeys(list, places, file))
    addTombstone(archive, key, wordsKind, list.source === 'todos' ? FOR_EVER : whileOnDisk);
  if (list.source === 'todos') return;
  for (const key of descriptionKeys(list, file)) addTombstone(archive, key, wordsKind, whileOnDisk);
  for (const key of wordingKeys(places, file))
    addTombstone(archive, key, wordsKind, { ...span, until: sameWordsUntil });
  for (const withCopies of extent === 'task' ? places : []) {
    addTombstone(archive, { withCopies, id }, kind, whileOnDisk);
    for (const description of file.descriptions ?? [])
      addTombstone(archive, { withCopies, id, description }, kind, span);
  }
  // A transcript may have the task in words that no version had.
  for (const place of namesOf(list)) addTombstone(archive, { place, id }, 'local', span);
  const sessionsUnknown = kindOf(list.name) !== 'session' && list.sessions.length === 0;
  for (const subject of subjects) {
    addTombstone(archive, { anySession: 'seen', id, subject }, 'local', span);
    if (sessionsUnknown) addTombstone(archive, { anySession: 'made', id, subject }, 'local', span);
  }
}

export function buryTitle(archive: Archive, name: string, title: string, kind: TombstoneKind): void {
  addTombstone(archive, { erasedFrom: name }, kind);
  addTombstone(archive, { title: `${name}/${title}` }, kind);
}

export const isTitleForgotten = (tombstones: Tombstones, name: string, title: string): boolean =>
  tombstones.has({ title: `${name}/${title}` });

/** A file that was read is forgotten only where it is the very one that was erased, and never for being like it. */
function extentOfFile(tombstones: Tombstones, list: ListClues, file: FileClues): Extent | undefined {
  const has = (key: TombstoneKey) => tombstones.has(key, file.madeAt);
  const hashes = versionHashes(list, file);
  const uids = unique([file.identity ?? [], file.uid ?? []].flat());
  if (uids.some((uid) => has({ uid })) || hashes.some((version) => has({ version, takes: 'task' }))) return 'task';
  // Format 2 did not say which generation a task was erased from.
  const ownPlace = list.uid && (tombstones.hasEarlier({ uid: list.uid }) ? list.name : list.uid);
  const places = [...placesOf(list), ...(ownPlace ? [ownPlace] : [])];
  const ofCopy: TombstoneKey[] = [
    ...(file.uid ? [{ copy: file.uid }] : []),
    ...hashes.map((version) => ({ version, takes: 'list' as const })),
    ...wordKeys(list, places, file),
    ...wordingKeys(places, file),
  ];
  const isFromFormat1 = (subject: string) => tombstones.hasFromFormat1(list.name, subject, file.madeAt);
  const isReworded = descriptionKeys(list, file).some((key) =>
    tombstones.has(key, tombstones.ignoresTimeOf(key) ? undefined : file.madeAt),
  );
  // Beside an erased file, a task with an erased one's id and words is that one, however late it was first seen.
  const isBesideErased =
    list.sharesErasedFile && wordingKeys([...places, list.name], file).some((key) => tombstones.has(key));
  if (!ofCopy.some(has) && !isReworded && !isBesideErased && !file.subjects.some(isFromFormat1)) return undefined;
  const { id } = file;
  const wentWithCopies = (withCopies: string) =>
    id !== undefined &&
    [undefined, ...(file.descriptions ?? [])].some((description) => has({ withCopies, id, description }));
  return places.some(wentWithCopies) ? 'task' : 'copy';
}

const foldersAbove = (project: string) =>
  project.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/') || '/');

const projectKeys = ({ projects, worktrees = [] }: Origin): TombstoneKey[] =>
  [...projects, ...worktrees].flatMap(foldersAbove).map((project) => ({ project }));

/** Keeps the erasure of a project holding for sessions that are about to leave it. */
export function keepProjectErased(archive: Archive, origin: Origin): void {
  const spans = projectKeys(origin).flatMap((key) => tombstonesFor(archive, key));
  withoutNewScrub(archive, () => {
    for (const { since, until } of spans)
      for (const session of origin.sessions) addTombstone(archive, { list: session }, 'local', { since, until });
  });
}

/** Words from a transcript or a todo file are forgotten with their task, and with any list or project that they were made in. */
function areWordsForgotten(tombstones: Tombstones, list: ListClues, file: FileClues): boolean {
  const { id, subjects, madeAt, seenOnly } = file;
  const names = unique([list.name], list.sessions);
  const mayBeShared = list.unplaced || kindOf(list.name) !== 'session';
  const wholes: TombstoneKey[] = [
    ...names.map((name) => ({ list: name })),
    ...(id === undefined || seenOnly ? [] : names.map((place) => ({ place, id }))),
    ...projectKeys(list),
  ];
  const ofTask = (subject: string): TombstoneKey[] => [
    ...names.flatMap((name) => [
      { list: name, id, subject },
      { list: name, subject },
    ]),
    ...(id !== undefined && mayBeShared ? [{ anySession: 'made' as const, id, subject }] : []),
    ...(id !== undefined && seenOnly ? [{ anySession: 'seen' as const, id, subject }] : []),
  ];
  return [...(madeAt === undefined ? [] : wholes), ...subjects.flatMap(ofTask)].some((key) =>
    tombstones.has(key, madeAt),
  );
}

/** The one test of whether something is forgotten, and how far. */
export function forgottenExtent(tombstones: Tombstones, list: ListClues, file: FileClues): Extent | undefined {
  if (file.versions) return extentOfFile(tombstones, list, file);
  return areWordsForgotten(tombstones, list, file) ? 'copy' : undefined;
}

/** Whether what was noted of a session has been forgotten, with its list or its project. */
export function isSessionForgotten(tombstones: Tombstones, { session, list, project, seenAt }: Binding): boolean {
  const clues = { name: list || session, sessions: [session], projects: project ? [project] : [] };
  return areWordsForgotten(tombstones, clues, { subjects: [], madeAt: seenAt });
}

/** What may be stored of a list. */
export interface Permission {
  /** False where a `delete` rule forbids any copy. */
  allowed: boolean;
  /** The keys of the rules that need its project, which is not known yet. */
  untested: readonly string[];
  /** Whether what a transcript or a todo file says is forgotten. */
  forgetsWords(file: FileClues): boolean;
  /** Of files that were read from the list, those that are forgotten, and how far. */
  forgottenAmong(files: readonly FileCopy[]): { name: string; extent: Extent }[];
}

export type MayStore = (list: ListClues) => Permission;
