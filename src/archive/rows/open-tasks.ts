import { fromHome } from '../../model/project.ts';
import type { Closed } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';

// Which tasks are unfinished work. The SQL here says what `isOpen` says.

/** Of a row of `tasks`. The index `tasks_unfinished` has these. */
export const UNFINISHED = "status != 'completed' AND moved_at IS NULL AND dismissed_at IS NULL";

/** Of the row of `files` of such a task. */
export const STILL_WANTED = "(gone IS NULL OR gone = 'list' OR (gone = 'wiped' AND end_seen))";

export const CLOSED =
  "iif(status = 'completed', NULL, iif(moved_at IS NOT NULL, 'moved', iif(dismissed_at IS NOT NULL, 'dismissed', NULL)))";

/** The names that may hold open tasks, of the lists that were active after a time. Those with no copy may all. */
export function namesWithOpenTasks(archive: Archive, since: number, project: string | undefined): string[] {
  const isNear = "active_at >= @since AND instr(projects || coalesce(origin_details, ''), @project)";
  return archive.column(
    `SELECT name FROM lists WHERE id IN (SELECT list_id FROM tasks WHERE ${UNFINISHED}) AND ${isNear}
     UNION SELECT name FROM lists WHERE left_at IS NULL AND withheld AND ${isNear}`,
    { since, project: project === undefined ? '' : JSON.stringify(fromHome(project, archive.home)) },
  );
}

/** The tasks of a generation that has no copy have no rows, so what is closed of them is noted by id. */
export const closedWithoutCopy = (archive: Archive, generationId: number): Record<string, Closed> =>
  JSON.parse(archive.column<string | null>('SELECT closed_ids FROM lists WHERE id = ?', generationId)[0] ?? '{}');

/** Marks tasks as closed in one way or, with no time, takes that mark off. */
export function setClosed(
  archive: Archive,
  generationId: number,
  ids: readonly string[],
  how: Closed,
  at: number | undefined,
): void {
  archive.run(
    `UPDATE tasks SET ${how}_at = ? WHERE list_id = ? AND number ${AMONG}`,
    ...[at ?? null, generationId, JSON.stringify(ids.map(Number))],
  );
  const marks = JSON.stringify(Object.fromEntries(ids.map((id) => [id, at === undefined ? null : how])));
  archive.run(
    "UPDATE lists SET closed_ids = json_patch(coalesce(closed_ids, '{}'), ?) WHERE id = ? AND withheld",
    marks,
    generationId,
  );
}
