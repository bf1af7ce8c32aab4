import type { FileCopy } from '../model/list.ts';
import { fold, isInternal, parseTask, type Source } from '../model/task.ts';
import type { Archive } from './archive.ts';

/**
 * How a file went. `list`: with its list. `wiping`: alone, from a finished list; a wipe unlinks one file at a time,
 * so this reads as `deleted` unless the others follow at once.
 */
export type Departure = 'wiped' | 'deleted' | 'wiping' | 'list';

/** A file of a generation, with its last version and, if it is a task, the last that parses. */
export interface FileRow {
  id: number;
  name: string;
  gone: Departure | null;
  gone_at: number | null;
  content: Buffer;
  mtime: number;
  mode: number;
  source: Source;
  subject: string | null;
  status: string | null;
}

export function filesOf(archive: Archive, listId: number): Map<string, FileRow> {
  const rows = archive.all<FileRow>(
    `SELECT files.id, name, gone, gone_at, content, mtime, mode, source, subject, status
     FROM files JOIN versions ON versions.id = files.version_id LEFT JOIN tasks ON tasks.file_id = files.id
     WHERE files.list_id = ?`,
    listId,
  );
  return new Map(rows.map((row) => [row.name, row]));
}

export function setGone(archive: Archive, fileId: number, gone: Departure | null, at: number): void {
  archive.run('UPDATE files SET gone = ?, gone_at = ? WHERE id = ?', gone, gone && at, fileId);
}

/** Keeps `tasks`, the index for search and counts, at a file's newest version that parses. */
function indexTask(archive: Archive, ids: [file: number, list: number, version: number], file: FileCopy): void {
  const task = parseTask(file.name, file.content);
  if (!task) return;
  if (isInternal(task)) {
    archive.run('DELETE FROM tasks WHERE file_id = ?', ids[0]);
    return;
  }
  // A finished task keeps the time at which it was finished, though its edges are rewritten later.
  archive.run(
    `INSERT INTO tasks (file_id, list_id, version_id, number, status, changed_at, subject, folded)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (file_id) DO UPDATE SET version_id = excluded.version_id, status = excluded.status,
       changed_at = iif(status = 'completed' AND excluded.status = status, changed_at, excluded.changed_at),
       subject = excluded.subject, folded = excluded.folded`,
    ...[...ids, Number(task.id), task.status, file.mtime, task.subject],
    fold([task.subject, task.description, task.activeForm ?? ''].join('\n')),
  );
}

/** Adds a version to a file's history, without making it the last. */
export function addPastVersion(archive: Archive, fileId: number, file: FileCopy, source: Source): number {
  const sql = 'INSERT INTO versions (file_id, source, mtime, mode, content) VALUES (?, ?, ?, ?, ?)';
  return archive.run(sql, fileId, source, file.mtime, file.mode, file.content);
}

/** Stores a file's last version, and the file itself where `fileId` is undefined. Returns the file's id. */
export function addVersion(
  archive: Archive,
  listId: number,
  fileId: number | undefined,
  file: FileCopy,
  source: Source,
) {
  const id = fileId ?? archive.run('INSERT INTO files (list_id, name) VALUES (?, ?)', listId, file.name);
  const versionId = addPastVersion(archive, id, file, source);
  archive.run('UPDATE files SET version_id = ? WHERE id = ?', versionId, id);
  indexTask(archive, [id, listId, versionId], file);
  return id;
}

export function hasVersion(archive: Archive, fileId: number, content: Buffer): boolean {
  return archive.get('SELECT 1 FROM versions WHERE file_id = ? AND content = ?', fileId, content) !== undefined;
}
