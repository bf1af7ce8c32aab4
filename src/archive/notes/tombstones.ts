// The table of tombstones: hashes of what was erased. `forgotten.ts` says which of them stand for a task.

import { kindOf } from '../../model/list-name.ts';
import { fromHome } from '../../model/project.ts';
import { sha256 } from '../../system/digest.ts';
import type { Archive } from '../db/archive.ts';

/** What a tombstone can stand for. A `list` is a list's name, a session's id, or a name with its directory. */
export type TombstoneKey =
  /** A generation, or a task with all its copies. */
  | { uid: string }
  /** One copy of a task. */
  | { copy: string }
  /** The very bytes and time of a file, by which any archive knows it. It `takes` every copy of its task, or that in its list. */
  | { version: string; takes: 'task' | 'list' }
  | { list: string; id?: string | undefined; subject?: string }
  /** A task by its id and description, whatever its subject has been. With no description, by its id alone. */
  | { place: string; id: string; description?: string }
  /** Something was erased from a list of this name or session. Only such lists need to be searched. */
  | { erasedFrom: string }
  /** The task with this id in this place was forgotten with all its copies. */
  | { withCopies: string; id: string; description?: string | undefined }
  | { project: string }
  | { title: string }
  /** Any later title of a session, which may be made of an erased task's words. */
  | { titleOf: string }
  /** A task in any session that may have shared its list: one that `made` it, or that has only `seen` it there. */
  | { anySession: 'made' | 'seen'; id: string; subject: string };

/**
 * Only what a person `asked` to erase travels to other archives. What expired or was superseded is `local`. Releases
 * before format 3 did not always tell the two apart, and what they may have been asked to erase is `earlier`.
 * Another archive keeps those as `imported`, which keep things out and erase nothing that it holds.
 */
export type TombstoneKind = 'asked' | 'local' | 'earlier' | 'imported';

export const mayBeRequest = ({ kind }: Tombstone): boolean => kind === 'asked' || kind === 'earlier';

export const isFromEarlierFormat = ({ kind }: Tombstone): boolean => kind === 'earlier' || kind === 'imported';

/** A tombstone holds for what was made within this time. The same words, made at another, are another task. */
export interface TimeSpan {
  since: number;
  until: number;
}

export const FOR_EVER: TimeSpan = { since: 0, until: Number.MAX_SAFE_INTEGER };

export interface Tombstone extends TimeSpan {
  hash: string;
  kind: TombstoneKind;
  /** Set until the backups have been rid of what it stands for, and the archive's file of what is left of that. */
  pending: number;
}

/** These words are part of the stored format. */
function wordsOfKey(archive: Archive, key: TombstoneKey): string[] {
  if ('uid' in key) return ['uid', key.uid];
  if ('copy' in key) return ['copy', key.copy];
  if ('version' in key) return ['print', key.takes, key.version];
  if ('erasedFrom' in key) return ['erased from', key.erasedFrom];
  if ('place' in key) return ['id', key.place, key.id, ...(key.description ? [key.description] : [])];
  if ('withCopies' in key)
    return ['with copies', key.withCopies, key.id, ...(key.description ? [key.description] : [])];
  if ('project' in key) return ['project', fromHome(key.project, archive.home)];
  if ('title' in key) return ['title text', key.title];
  if ('titleOf' in key) return ['title', key.titleOf];
  if ('anySession' in key) return [key.anySession === 'made' ? 'shared' : 'glimpsed', key.id, key.subject];
  if (key.subject === undefined) return ['list', key.list];
  return ['task', key.list, ...(key.id === undefined ? [] : [key.id]), key.subject];
}

const hashOf = (archive: Archive, key: TombstoneKey) => sha256(wordsOfKey(archive, key).join('\0'));

const INSERT = `INSERT INTO tombstones (hash, kind, since, until, pending) VALUES (@hash, @kind, @since, @until, @pending)
  ON CONFLICT DO UPDATE SET until = max(until, excluded.until), pending = max(pending, excluded.pending)`;

export function addTombstone(archive: Archive, key: TombstoneKey, kind: TombstoneKind, span = FOR_EVER): void {
  archive.run(INSERT, { hash: hashOf(archive, key), kind, ...span, pending: 1 });
}

/** Adds a tombstone that stands for nothing, and returns its hash. An archive that has it has all that were written before it. */
export function addErasureId(archive: Archive): string {
  const hash = archive.newUid();
  archive.run(INSERT, { hash, kind: 'local', ...FOR_EVER, pending: 0 });
  return hash;
}

/** An erasure's id is a uid, which is shorter than a hash. */
export const isErasureId = ({ hash }: Tombstone): boolean => hash.length < sha256('').length;

/** Takes in a tombstone from elsewhere. Says whether it was news. */
export const mergeTombstone = (archive: Archive, tombstone: Tombstone): boolean =>
  archive.call(`${INSERT} WHERE excluded.until > until`, (statement) => statement.run(tombstone)).changes > 0;

const TOMBSTONES = 'SELECT hash, kind, since, until, pending FROM tombstones';

/** Has the next scrub look again for all that a person asked to erase. */
export function reopenRequests(archive: Archive): void {
  archive.run("UPDATE tombstones SET pending = 1 WHERE kind = 'asked'");
}

/** Stands for the last erasure by a release before format 3, as an erasure's id does. */
export const lastEarlierTombstone = (archive: Archive): string | undefined =>
  archive.column<string>("SELECT hash FROM tombstones WHERE kind = 'earlier' ORDER BY until DESC LIMIT 1")[0];

export const allTombstones = (archive: Archive): Tombstone[] => archive.all(TOMBSTONES);

export const pendingTombstones = (archive: Archive): Tombstone[] => archive.all(`${TOMBSTONES} WHERE pending`);

export const tombstonesByHash = (archive: Archive, hash: string): Tombstone[] =>
  archive.all(`${TOMBSTONES} WHERE hash = ?`, hash);

export function tombstonesFor(archive: Archive, key: TombstoneKey): Tombstone[] {
  // Most archives have none, and hashing costs more than asking.
  return archive.get('SELECT 1 FROM tombstones LIMIT 1') ? tombstonesByHash(archive, hashOf(archive, key)) : [];
}

export const needsScrub = (archive: Archive): boolean =>
  archive.get('SELECT 1 FROM tombstones WHERE pending') !== undefined;

/** Whether an erasure that a person asked for has been begun, and not finished. */
export const hasUnfinishedRequest = (archive: Archive): boolean =>
  archive.get("SELECT 1 FROM tombstones WHERE pending AND kind = 'asked'") !== undefined;

export function markScrubbed(archive: Archive, tombstones: readonly Tombstone[]): void {
  const sql =
    'UPDATE tombstones SET pending = 0 WHERE hash = @hash AND kind = @kind AND since = @since AND until = @until';
  archive.write(() => tombstones.map((tombstone) => archive.run(sql, tombstone)));
}

/** Runs `work`, whose tombstones call for no scrub of their own. One that was due before is still due. */
export function withoutNewScrub(archive: Archive, work: () => void): void {
  const wasDue = needsScrub(archive);
  work();
  if (!wasDue) markScrubbed(archive, pendingTombstones(archive));
}

/** Those of an archive's tombstones that count for some purpose. */
export interface Tombstones {
  /** Whether one of them stands for something that was made at a time, or at any. */
  has(key: TombstoneKey, madeAt?: number): boolean;
  /** False where none of them can stand for a file of a list with these names. */
  concern(names: readonly string[]): boolean;
  /** Whether a task with a forgotten one's place, id and description counts as that one, whenever it was made. */
  ignoresTimeOf(task: { place: string; id: string }): boolean;
  /** Whether one that a release before format 3 wrote stands for something. */
  hasEarlier(key: TombstoneKey): boolean;
  /** Format 1 knew a task only by its list's name and its subject. */
  hasFromFormat1(list: string, subject: string, madeAt: number | undefined): boolean;
}

export const NO_TOMBSTONES: Tombstones = {
  has: () => false,
  concern: () => false,
  ignoresTimeOf: () => false,
  hasEarlier: () => false,
  hasFromFormat1: () => false,
};

const holdsAt = ({ since, until }: TimeSpan, madeAt: number | undefined) =>
  madeAt === undefined || (since <= madeAt && madeAt <= until);

/** With `onlyLeaveOut`, they decide what an import leaves out. That loses nothing, so less evidence will do. */
export function tombstonesWhere(
  archive: Archive,
  counts: (tombstone: Tombstone) => boolean,
  onlyLeaveOut = false,
): Tombstones {
  const holding = (key: TombstoneKey, madeAt?: number) =>
    tombstonesFor(archive, key).filter((one) => holdsAt(one, madeAt) && counts(one));
  return {
    has: (key, madeAt) => holding(key, madeAt).length > 0,
    concern: (names) => names.some((erasedFrom) => holding({ erasedFrom }).length > 0),
    ignoresTimeOf: () => false,
    hasEarlier: (key) => holding(key).some(isFromEarlierFormat),
    // A name that somebody chose is not enough to erase a task by.
    hasFromFormat1: (list, subject, madeAt) =>
      (onlyLeaveOut || kindOf(list) !== 'named') &&
      holding({ list, subject }, madeAt).some((one) => isFromEarlierFormat(one) && one.until < FOR_EVER.until),
  };
}

/** For the archive's own backups, and for what transcripts and todo files would bring back. */
export const everyTombstone = (archive: Archive): Tombstones => tombstonesWhere(archive, () => true);

/** What may be erased from any archive. An `earlier` tombstone counts where the record of a run showed a request. */
export const askedTombstones = (archive: Archive): Tombstones => tombstonesWhere(archive, mayBeRequest);

/** The same, less what an earlier release erased, which a later migration may have found to be no request. */
export const surelyAskedTombstones = (archive: Archive): Tombstones =>
  tombstonesWhere(archive, ({ kind }) => kind === 'asked');

/** What an import of `other` leaves out. That loses nothing, so every `earlier` tombstone counts. */
export function tombstonesAgainstImports(archive: Archive, other: Archive): Tombstones {
  const hasEarlier = archive.get("SELECT 1 FROM tombstones WHERE kind IN ('earlier', 'imported')") !== undefined;
  return {
    ...tombstonesWhere(archive, ({ kind }) => kind !== 'local', true),
    // An archive that has itself erased the task with an id knows the next with that id for another.
    ignoresTimeOf: ({ place, id }) => tombstonesFor(other, { place, id }).length === 0,
    ...(hasEarlier && { concern: () => true }),
  };
}

/** What has just been erased on request. */
export const freshTombstones = (archive: Archive): Tombstones =>
  tombstonesWhere(archive, ({ kind, pending }) => kind === 'asked' && pending === 1);

/** What has expired or been ruled out in an archive since an earlier state of it, `earlier`. */
export const localTombstonesSince = (archive: Archive, earlier: Archive): Tombstones => ({
  ...tombstonesWhere(archive, ({ kind, hash }) => kind === 'local' && tombstonesByHash(earlier, hash).length === 0),
  concern: everyTombstone(archive).concern,
});

/** What an archive may lack of a backup. What expired before the backup was made, and is in it, has come back since. */
export const tombstonesExcusing = (archive: Archive, backup: Archive): Tombstones => ({
  ...tombstonesWhere(archive, ({ kind, hash }) => kind !== 'local' || tombstonesByHash(backup, hash).length === 0),
  concern: everyTombstone(archive).concern,
});
