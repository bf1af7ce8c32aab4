// Which tasks are unfinished work. The SQL here says what `isOpen` says.

import { fromHome } from '../../model/project.ts';
import type { Closed } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { setMark } from '../notes/marks.ts';

/** Of two copies whose status changed at one time, this machine's counts, and then the one that was stored later. */
const recency = (task: string) =>
  `(${task}.status_at, (SELECT machine IS NULL FROM lists AS home WHERE home.id = ${task}.list_id), ${task}.file_id)`;

/** Of a row of `tasks`: the task goes on in another copy, which is in the archive or which it was carried to. */
export const HAS_MOVED = `(ifnull(tasks.moved_at >= tasks.status_at, 0) OR EXISTS (SELECT 1 FROM tasks AS copy
  WHERE copy.identity = tasks.identity AND copy.file_id != tasks.file_id AND ${recency('copy')} > ${recency('tasks')}))`;

/** A task whose status changes after it was dismissed is being worked on. */
const IS_DISMISSED = `EXISTS (SELECT 1 FROM marks WHERE marks.kind = 'closed' AND marks.subject = tasks.identity
  AND marks.value = 'dismissed' AND marks.at >= tasks.status_at)`;

/** Of a row of `tasks`. */
export const UNFINISHED = `status != 'completed' AND NOT ${HAS_MOVED} AND NOT ${IS_DISMISSED}`;

/** Of the row of `files` of such a task. */
export const STILL_WANTED = "(gone IS NULL OR gone = 'list' OR (gone = 'wiped' AND end_seen))";

export const CLOSED = `CASE WHEN status = 'completed' THEN NULL WHEN ${HAS_MOVED} THEN 'moved' WHEN ${IS_DISMISSED} THEN 'dismissed' END`;

/** The names that may hold open tasks, of the lists that were active after a time. Those with no copy may all. */
export function namesWithOpenTasks(archive: Archive, since: number, project: string | undefined): string[] {
  const isNear = "active_at >= @since AND instr(projects || coalesce(origin_details, ''), @project)";
  return archive.column(
    `SELECT name FROM lists WHERE id IN (SELECT list_id FROM tasks WHERE ${UNFINISHED}) AND ${isNear}
     UNION SELECT name FROM lists WHERE left_at IS NULL AND withheld AND ${isNear}`,
    { since, project: project === undefined ? '' : JSON.stringify(fromHome(project, archive.home)) },
  );
}

/** A list that a rule forbids copying has no rows for its tasks, so their identity is made of its uid and their id. */
export const uncopiedIdentity = (listUid: string, id: string): string => `${listUid}-${id}`;

/** Of a row of `lists`: what is closed of the tasks that have no rows, as JSON, by id. */
export const CLOSED_WITHOUT_COPY = `iif(withheld, (SELECT json_group_object(substr(subject, length(lists.uid) + 2), value) FROM marks
  WHERE marks.kind = 'closed' AND subject BETWEEN lists.uid || '-' AND lists.uid || '.' AND value IS NOT NULL), NULL)`;

export const closedWithoutCopy = (archive: Archive, generationId: number): Record<string, Closed> =>
  JSON.parse(
    archive.column<string | null>(`SELECT ${CLOSED_WITHOUT_COPY} FROM lists WHERE id = ?`, generationId)[0] ?? '{}',
  );

/** Dismisses a task, or takes that back. The mark is never dated before the task's last change of status. */
export function setDismissed(archive: Archive, identity: string, dismissed: boolean, now: number): void {
  const [statusAt] = archive.column<number | null>('SELECT max(status_at) FROM tasks WHERE identity = ?', identity);
  const at = Math.max(now, statusAt ?? 0);
  setMark(archive, { kind: 'closed', subject: identity, value: dismissed ? 'dismissed' : null, at });
}
