// A task has one identity in every list that it is copied to.

import type { Generation } from '../../model/generation.ts';
import type { Archive } from '../db/archive.ts';
import { markOn, mergeMark, setMark } from '../notes/marks.ts';
import { uncopiedIdentity } from './open-tasks.ts';

/** Makes two identities one, with the later of their marks. */
export function joinIdentities(archive: Archive, dropped: string, kept: string): void {
  if (dropped === kept) return;
  archive.run('UPDATE tasks SET identity = ? WHERE identity = ?', kept, dropped);
  const mark = markOn(archive, 'closed', dropped);
  if (!mark) return;
  mergeMark(archive, { ...mark, subject: kept });
  archive.run("DELETE FROM marks WHERE kind = 'closed' AND subject = ?", dropped);
}

export const identityAt = (archive: Archive, fileId: number): string | undefined =>
  archive.column<string>('SELECT identity FROM tasks WHERE file_id = ?', fileId)[0];

/** Records that the task in one file is a copy of that in another, in the same state. */
export function markCopied(archive: Archive, originalFileId: number, copyFileId: number): void {
  const [original, copy] = [identityAt(archive, originalFileId), identityAt(archive, copyFileId)];
  if (!original || !copy) return;
  joinIdentities(archive, copy, original);
  // A copy of what is forgotten is forgotten too.
  const owed = 'SELECT erasure_owed FROM files WHERE id = ?';
  archive.run(
    `UPDATE files SET erasure_owed = coalesce(erasure_owed, (${owed})) WHERE id = ?`,
    originalFileId,
    copyFileId,
  );
  archive.run(
    // A finished task keeps the time at which it was finished.
    `UPDATE tasks SET (status_at, changed_at) = (
       SELECT status_at, iif(status = 'completed' AND tasks.status = status, changed_at, tasks.changed_at) FROM tasks AS original WHERE file_id = ?)
     WHERE file_id = ?`,
    originalFileId,
    copyFileId,
  );
}

/** Makes a copy the one in which its task goes on: later than every other copy and mark, whatever the clock says. */
function makeLatest(archive: Archive, fileId: number, at: number): void {
  archive.run(
    `UPDATE tasks SET status_at = max(?,
       (SELECT max(max(status_at, ifnull(moved_at, 0))) + 1 FROM tasks AS copy WHERE copy.identity = tasks.identity),
       ifnull((SELECT at + 1 FROM marks WHERE kind = 'closed' AND marks.subject = tasks.identity), 0))
     WHERE file_id = ?`,
    at,
    fileId,
  );
}

/** Records that a task goes on in a copy. One that a rule forbids copying has no file in the archive. */
export function markCarried(
  archive: Archive,
  fromFileId: number | undefined,
  toFileId: number | undefined,
  at: number,
): void {
  if (fromFileId) archive.run('UPDATE tasks SET moved_at = max(?, status_at) WHERE file_id = ?', at, fromFileId);
  if (fromFileId && toFileId) markCopied(archive, fromFileId, toFileId);
  if (toFileId) makeLatest(archive, toFileId, at);
}

/** Records that tasks of one generation go on in another, each by its id in both. */
export function markTasksCarried(
  archive: Archive,
  generations: Record<'from' | 'to', Pick<Generation, 'id' | 'uid'>>,
  tasks: readonly { from: string; id: string }[],
  at: number,
): void {
  const fileOf = (listId: number, id: string) =>
    archive.column<number>('SELECT file_id FROM tasks WHERE list_id = ? AND number = ?', listId, Number(id))[0];
  for (const { from, id } of tasks) {
    const original = fileOf(generations.from.id, from);
    markCarried(archive, original, fileOf(generations.to.id, id), at);
    if (!original)
      setMark(archive, { kind: 'closed', subject: uncopiedIdentity(generations.from.uid, from), value: 'moved', at });
  }
}

/** Gives the tasks of a list that a rule no longer forbids copying what was noted of them while it did. */
export function adoptMarksWithoutCopy(archive: Archive, { id, uid }: Pick<Generation, 'id' | 'uid'>): void {
  for (const [fileId, number] of archive.rows<[number, number]>('file_id, number', 'tasks WHERE list_id = ?', id)) {
    const mark = markOn(archive, 'closed', uncopiedIdentity(uid, String(number)));
    if (!mark) continue;
    joinIdentities(archive, identityAt(archive, fileId) as string, mark.subject);
    if (mark.value === 'moved') markCarried(archive, fileId, undefined, mark.at);
  }
}

export interface TaskAddress {
  generationId: number;
  id: string;
}

const COPIES = 'FROM tasks WHERE identity = (SELECT identity FROM tasks WHERE list_id = ? AND number = ?)';

/** Every copy of a task, itself included. */
export const copiesOf = (archive: Archive, { generationId, id }: TaskAddress): TaskAddress[] =>
  archive.all(
    `SELECT list_id AS generationId, CAST(number AS TEXT) AS id ${COPIES} ORDER BY list_id, number`,
    generationId,
    Number(id),
  );

/** The other generations that hold copies of these generations' tasks. */
export const generationsWithCopiesOf = (archive: Archive, generationIds: readonly number[]): number[] =>
  archive.column(
    `SELECT DISTINCT copies.list_id FROM tasks CROSS JOIN tasks AS copies USING (identity)
     WHERE tasks.list_id IN (SELECT value FROM json_each(@ids)) AND copies.list_id NOT IN (SELECT value FROM json_each(@ids))`,
    { ids: JSON.stringify(generationIds) },
  );

/** Whether some copy of a task has been completed. */
export const isFinishedElsewhere = (archive: Archive, { generationId, id }: TaskAddress): boolean =>
  archive.get(`SELECT 1 ${COPIES} AND status = 'completed'`, generationId, Number(id)) !== undefined;

/** The other generations of a name that hold one of a generation's very files. No tombstone can tell the two apart. */
export const namesakesSharingFiles = (archive: Archive, { id, name }: Generation): number[] =>
  archive.column(
    `SELECT DISTINCT lists.id FROM lists CROSS JOIN files AS own ON own.list_id = @id
     CROSS JOIN files AS other ON other.list_id = lists.id AND other.name = own.name
     CROSS JOIN versions AS ours ON ours.file_id = own.id CROSS JOIN versions AS theirs ON theirs.file_id = other.id
     WHERE lists.name = @name AND lists.id != @id AND own.name NOT IN ('.highwatermark', '.session-list')
       AND ours.content = theirs.content AND (abs(ours.mtime - theirs.mtime) < 1000
         OR (SELECT identity FROM tasks WHERE file_id = own.id) = (SELECT identity FROM tasks WHERE file_id = other.id))`,
    { id, name },
  );
