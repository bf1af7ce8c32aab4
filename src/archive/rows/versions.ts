import { fold } from '../../model/fold.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import {
  carriedFromOf,
  type Gone,
  isFinished,
  isInternal,
  parseTask,
  type Source,
  type Task,
} from '../../model/task.ts';
import { HOUR } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import type { Extent, FileClues, ListClues } from '../notes/forgotten.ts';
import { bury, cluesOfVersions } from '../notes/forgotten.ts';

/** How a file went: `list` is with its directory. */
export type Departure = Gone | 'list';

/** A file of a generation, with its last version. `subject` is that of the last that parses, if it is a task. */
export interface StoredFile extends FileCopy {
  id: number;
  gone: Departure | null;
  goneAt: number | null;
  endSeen: number | null;
  source: Source;
  subject: string | null;
  /** Its mtime when it was last read, which may be later than that of its last version. */
  seenMtime: number;
  /** It was taken over from the generation before, and has not changed since. */
  inherited: number | null;
  outranks: number | null;
  /** Set where it is forgotten, and stays only while it is on disk or pinned. */
  erasureOwed: Extent | null;
}

const FILES = `SELECT files.id, name, gone, gone_at AS goneAt, end_seen AS endSeen, content, mtime, mode, source, subject, inherited, outranks, erasure_owed AS erasureOwed,
    coalesce(seen_mtime, mtime) AS seenMtime
  FROM files JOIN versions ON versions.id = files.version_id LEFT JOIN tasks ON tasks.file_id = files.id`;

export function filesOf(archive: Archive, listId: number): Map<string, StoredFile> {
  return new Map(archive.all<StoredFile>(`${FILES} WHERE files.list_id = ?`, listId).map((file) => [file.name, file]));
}

export const fileNamed = (archive: Archive, listId: number, name: string): StoredFile | undefined =>
  archive.get(`${FILES} WHERE files.list_id = ? AND name = ?`, listId, name);

/** A file's task, at its newest version that parses. */
export function taskIn(archive: Archive, file: StoredFile): Task | undefined {
  const [content] = archive.column<Buffer>(
    'SELECT content FROM tasks JOIN versions ON versions.id = version_id WHERE tasks.file_id = ?',
    file.id,
  );
  return content && parseTask(file.name, content);
}

/** Says for good how a file went. `endSeen` says that its last version is known to be its last. */
export function setGone(archive: Archive, fileId: number, gone: Departure, at: number, endSeen: boolean): void {
  archive.run(
    "UPDATE files SET gone = ?, gone_at = ?, end_seen = ?, certainty = 'final' WHERE id = ?",
    gone,
    at,
    Number(endSeen),
    fileId,
  );
}

/** Notes that a file is on disk, with the bytes of its last version. */
export function setPresent(archive: Archive, fileId: number, mtime: number): void {
  archive.run(
    `UPDATE files SET seen_mtime = ?, gone = NULL, gone_at = NULL, certainty = NULL, after_raise = NULL, end_seen = NULL
     WHERE id = ?`,
    mtime,
    fileId,
  );
}

/** A finished task keeps the time at which it was finished, though its edges are rewritten later. */
const INDEX_TASK = `INSERT INTO tasks (file_id, list_id, version_id, number, status, status_at, changed_at, subject, identity, folded, uid)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (file_id) DO UPDATE SET version_id = excluded.version_id, status = excluded.status,
    status_at = iif(excluded.status = status, status_at, max(status_at, excluded.status_at)),
    changed_at = iif(status = 'completed' AND excluded.status = status, changed_at, excluded.changed_at),
    subject = excluded.subject, folded = excluded.folded`;

/** Keeps `tasks`, the index for search and counts, at a file's newest version that parses. */
export function indexTask(archive: Archive, ids: [file: number, list: number, version: number], file: FileCopy): void {
  const task = parseTask(file.name, file.content);
  if (!task) return;
  if (isInternal(task)) {
    archive.run('DELETE FROM tasks WHERE file_id = ?', ids[0]);
    return;
  }
  const uid = archive.newUid();
  archive.run(
    INDEX_TASK,
    ...ids,
    Number(task.id),
    task.status,
    file.mtime,
    file.mtime,
    task.subject,
    carriedFromOf(task) ?? uid,
    fold([task.subject, task.description, task.activeForm ?? ''].join('\n')),
    uid,
  );
}

/** Adds a version to a file's history, without making it the last. */
export function addPastVersion(archive: Archive, fileId: number, file: FileCopy, source: Source): number {
  const sql = 'INSERT INTO versions (file_id, source, mtime, mode, content) VALUES (?, ?, ?, ?, ?)';
  return archive.run(sql, fileId, source, file.mtime, file.mode, file.content);
}

/** One machine's clock may be this far behind another's, and a task that it finishes still counts as finished. */
const CLOCK_SKEW = HOUR;

/**
 * Orders the states of a file, the same way in every archive. It is the mtime, but never below `outranks`, which is
 * above every state that this one was seen to replace.
 */
export function rankOf({ name, content, mtime, outranks }: FileCopy & { outranks?: number | null }): number {
  const task = parseTask(name, content);
  return Math.max(outranks ?? 0, mtime + (task && isFinished(task) ? CLOCK_SKEW : 0));
}

/** Makes a version that is stored already its file's last. */
export function makeLast(
  archive: Archive,
  ids: [file: number, list: number, version: number],
  file: FileCopy,
  outranks: number | null = null,
): void {
  const sql = 'UPDATE files SET version_id = ?, outranks = ?, seen_mtime = NULL, inherited = NULL WHERE id = ?';
  archive.run(sql, ids[2], outranks, ids[0]);
  indexTask(archive, ids, file);
}

/** SQLite gives the version that follows this very id. */
const ADD_FILE =
  'INSERT INTO files (list_id, name, version_id) VALUES (?, ?, (SELECT ifnull(max(id), 0) + 1 FROM versions))';

/** Stores a file's last version, and the file itself where it is not `known`. Returns the file's id. */
export function addVersion(
  archive: Archive,
  listId: number,
  known: StoredFile | undefined,
  file: FileCopy,
  source: Source,
): number {
  const id = known?.id ?? archive.run(ADD_FILE, listId, file.name);
  // Another archive may know the bytes that are replaced only by the mtime that they had last.
  if (known && known.seenMtime !== known.mtime)
    addPastVersion(archive, id, { ...known, mtime: known.seenMtime }, known.source);
  const versionId = addPastVersion(archive, id, file, source);
  // A new file's row names that version already.
  if (!known) indexTask(archive, [id, listId, versionId], file);
  else makeLast(archive, [id, listId, versionId], file, rankOf(known) + 1);
  return id;
}

export interface StoredVersion extends FileCopy {
  id: number;
  source: Source;
}

/** A file's versions, in the order in which they were stored. */
export const versionsOf = (archive: Archive, { id, name }: Pick<StoredFile, 'id' | 'name'>): StoredVersion[] =>
  archive.all(
    'SELECT id, ? AS name, content, mtime, mode, source FROM versions WHERE file_id = ? ORDER BY id',
    name,
    id,
  );

/** A file's versions, and its last once more if that has since had another mtime, as after a restore. A copy may have either. */
export const sightingsOf = (archive: Archive, file: StoredFile): FileCopy[] => [
  ...versionsOf(archive, file),
  ...(file.seenMtime === file.mtime ? [] : [{ ...file, mtime: file.seenMtime }]),
];

export function hasVersion(archive: Archive, fileId: number, content: Buffer): boolean {
  return archive.get('SELECT 1 FROM versions WHERE file_id = ? AND content = ?', fileId, content) !== undefined;
}

/** Deletes a file, with all its versions. */
export function dropFile(archive: Archive, fileId: number): void {
  archive.run('DELETE FROM versions WHERE file_id = ?', fileId);
  archive.run('DELETE FROM tasks WHERE file_id = ?', fileId);
  archive.run('DELETE FROM files WHERE id = ?', fileId);
}

export function dropGeneration(archive: Archive, id: number): void {
  archive.run('DELETE FROM versions WHERE file_id IN (SELECT id FROM files WHERE list_id = ?)', id);
  archive.run('DELETE FROM tasks WHERE list_id = ?', id);
  archive.run('DELETE FROM files WHERE list_id = ?', id);
  archive.run('DELETE FROM lists WHERE id = ?', id);
}

/** Deletes some of a file's versions, and with the last of them the file. */
export function dropVersions(
  archive: Archive,
  listId: number,
  file: StoredFile,
  isDropped: (version: StoredVersion) => boolean,
): void {
  const versions = versionsOf(archive, file);
  const dropped = versions.filter(isDropped);
  const last = versions.findLast((version) => !dropped.includes(version));
  if (!last) dropFile(archive, file.id);
  if (!last || dropped.length === 0) return;
  for (const { id } of dropped) archive.run('DELETE FROM versions WHERE id = ?', id);
  if (dropped.some(({ content }) => content.equals(file.content))) makeLast(archive, [file.id, listId, last.id], last);
  archive.run(
    'DELETE FROM tasks WHERE file_id = ? AND NOT EXISTS (SELECT 1 FROM versions WHERE id = version_id)',
    file.id,
  );
}

export function oweErasure(archive: Archive, listId: number, name: string, extent: Extent): void {
  archive.run(
    "UPDATE files SET erasure_owed = ? WHERE list_id = ? AND name = ? AND erasure_owed IS NOT 'task'",
    extent,
    listId,
    name,
  );
}

export function cluesOfFile(archive: Archive, file: StoredFile): FileClues {
  const ids = archive.get<Pick<FileClues, 'uid' | 'identity'>>(
    'SELECT uid, identity FROM tasks WHERE file_id = ?',
    file.id,
  );
  return { ...cluesOfVersions(sightingsOf(archive, file)), ...ids };
}

/** Buries a file that is dropped unasked, as forbidden or superseded, so that the backups let go of it too. */
export function buryUnwanted(archive: Archive, list: ListClues, file: StoredFile): void {
  bury(archive, list, cluesOfFile(archive, file), { kind: 'local', extent: 'copy' });
}

/** Whether some list of a name has a file with these bytes. */
export const holdsVersion = (
  archive: Archive,
  list: string,
  { name, content }: Pick<FileCopy, 'name' | 'content'>,
): boolean =>
  archive.get(
    `SELECT 1 FROM lists CROSS JOIN files ON list_id = lists.id CROSS JOIN versions ON file_id = files.id
     WHERE lists.name = ? AND files.name = ? AND content = ?`,
    ...[list, name, content],
  ) !== undefined;
