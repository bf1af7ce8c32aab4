import type { Archive } from '../db/archive.ts';
import { setClosed } from './open-tasks.ts';

/** Records that the task in one file is a copy of that in another, where it goes on. */
export function markCarried(archive: Archive, fromFileId: number, toFileId: number, at: number): void {
  archive.run(
    // A finished task keeps the time at which it was finished.
    `UPDATE tasks SET (carried_from, changed_at) = (
       SELECT uid, iif(status = 'completed' AND tasks.status = status, changed_at, tasks.changed_at) FROM tasks AS original WHERE file_id = ?)
     WHERE file_id = ?`,
    fromFileId,
    toFileId,
  );
  archive.run('UPDATE tasks SET moved_at = ? WHERE file_id = ?', at, fromFileId);
}

/** The same for tasks of two generations, each by its id in both. */
export function markTasksCarried(
  archive: Archive,
  generations: { from: number; to: number },
  tasks: readonly { from: string; id: string }[],
  at: number,
): void {
  const fileOf = (listId: number, id: string) =>
    archive.column<number>('SELECT file_id FROM tasks WHERE list_id = ? AND number = ?', listId, Number(id))[0];
  for (const { from, id } of tasks) {
    const [original, copy] = [fileOf(generations.from, from), fileOf(generations.to, id)];
    if (original && copy) markCarried(archive, original, copy, at);
  }
  setClosed(
    archive,
    generations.from,
    tasks.map(({ from }) => from),
    'moved',
    at,
  );
}

/** The task that this file's was carried from no longer goes on in it. */
export function unmarkMoved(archive: Archive, copyFileId: number): void {
  archive.run(
    'UPDATE tasks SET moved_at = NULL WHERE uid = (SELECT carried_from FROM tasks WHERE file_id = ?)',
    copyFileId,
  );
}

export interface TaskAddress {
  generationId: number;
  id: string;
}

const ADDRESS = 'list_id AS generationId, CAST(number AS TEXT) AS id';

/** A task, the one that it was carried from and so on, and all copies of any of them. */
export const taskFamily = (archive: Archive, { generationId, id }: TaskAddress): TaskAddress[] =>
  archive.all(
    `WITH RECURSIVE links (a, b) AS MATERIALIZED (SELECT uid, carried_from FROM tasks WHERE carried_from IS NOT NULL),
       family (uid) AS (
         SELECT uid FROM tasks WHERE list_id = ? AND number = ?
         UNION SELECT b FROM links JOIN family ON a = uid
         UNION SELECT a FROM links JOIN family ON b = uid)
     SELECT ${ADDRESS} FROM tasks WHERE uid IN family ORDER BY list_id, number`,
    generationId,
    Number(id),
  );

/** The other generations that hold copies of these generations' tasks. */
export const generationsWithCopiesOf = (archive: Archive, generationIds: readonly number[]): number[] =>
  archive.column(
    `SELECT DISTINCT copies.list_id FROM tasks CROSS JOIN tasks AS copies ON copies.carried_from = tasks.uid
     WHERE tasks.list_id IN (SELECT value FROM json_each(@ids)) AND copies.list_id NOT IN (SELECT value FROM json_each(@ids))`,
    { ids: JSON.stringify(generationIds) },
  );

/** Whether some copy of a task has been completed. */
export const isFinishedElsewhere = (archive: Archive, task: TaskAddress): boolean =>
  taskFamily(archive, task).some(({ generationId, id }) =>
    archive.get(
      "SELECT 1 FROM tasks WHERE list_id = ? AND number = ? AND status = 'completed'",
      generationId,
      Number(id),
    ),
  );
