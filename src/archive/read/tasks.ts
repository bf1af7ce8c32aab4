import { decode } from '../../model/json.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Closed } from '../../model/task.ts';
import { byId, type Gone, isFinished, parseTask, type ShownTask, type Source } from '../../model/task.ts';
import { type Archive, damageIn } from '../db/archive.ts';
import { CLOSED, HAS_MOVED } from '../rows/open-tasks.ts';
import type { Departure } from '../rows/versions.ts';

export const goneOf = (departure: Departure | null): Gone | undefined =>
  departure === 'list' ? undefined : (departure ?? undefined);

interface TaskRow {
  name: string;
  content: Buffer;
  source: Source;
  gone: Departure | null;
  end_seen: number | null;
  changed_at: number;
  uid: string;
  carried_from: string | null;
  list_on_disk: number;
  closed: Closed | null;
}

const TASKS = `SELECT files.name, content, versions.source, gone, end_seen, changed_at, tasks.uid, nullif(identity, tasks.uid) AS carried_from,
    left_at IS NULL AS list_on_disk, ${CLOSED} AS closed
  FROM tasks CROSS JOIN files ON files.id = tasks.file_id CROSS JOIN versions ON versions.id = tasks.version_id
  CROSS JOIN lists ON lists.id = tasks.list_id`;

function toShown(archive: Archive, row: TaskRow): ShownTask {
  const task = parseTask(row.name, row.content) as ShownTask | undefined;
  if (!task) throw damageIn(archive.file, 'a task cannot be read');
  task.changedAt = row.changed_at;
  task.gone = goneOf(row.gone);
  task.endUnseen = (row.gone === 'wiped' && !row.end_seen && !isFinished(task)) || undefined;
  task.missing = (row.gone === 'list' && row.list_on_disk === 1) || undefined;
  task.recovered = row.source === 'transcript' || undefined;
  task.uid = row.uid;
  task.carriedFrom = row.carried_from ?? undefined;
  task.closed = row.closed ?? undefined;
  return task;
}

/** A generation's tasks, each at its newest version that parses. */
export const tasksOf = (archive: Archive, generationId: number): ShownTask[] =>
  archive
    .all<TaskRow>(`${TASKS} WHERE tasks.list_id = ?`, generationId)
    .map((row) => toShown(archive, row))
    .sort(byId);

export function taskAt(archive: Archive, handle: number): ShownTask | undefined {
  const row = archive.get<TaskRow>(`${TASKS} WHERE tasks.file_id = ?`, handle);
  return row && toShown(archive, row);
}

export interface Version extends FileCopy {
  source: Source;
  gone: Departure | null;
  goneAt: number | null;
}

const VERSIONS = `SELECT name, content, mtime, mode, source, gone, gone_at AS goneAt FROM files`;

/** Every version of every file of a generation, oldest first. */
export const historyOf = (archive: Archive, generationId: number): Version[] =>
  archive.all(
    `${VERSIONS} JOIN versions ON file_id = files.id WHERE list_id = ? ORDER BY mtime, versions.id`,
    generationId,
  );

export const lastVersions = (archive: Archive, generationId: number): Version[] =>
  archive.all(`${VERSIONS} JOIN versions ON versions.id = version_id WHERE list_id = ? ORDER BY name`, generationId);

/** Each file's last version; but for a task, its newest that parses. */
export const bestVersions = (archive: Archive, generationId: number): Version[] =>
  archive.all(
    `${VERSIONS} LEFT JOIN tasks ON tasks.file_id = files.id
     JOIN versions ON versions.id = coalesce(tasks.version_id, files.version_id)
     WHERE files.list_id = ? ORDER BY name`,
    generationId,
  );

/** The list that has each task, by its id and subject. */
export const taskKeys = (archive: Archive): [id: number, subject: string, list: string][] =>
  archive.rows('number, subject, lists.name', 'tasks CROSS JOIN lists ON list_id = lists.id');

/** The versions of a generation's files that were read from the disk. */
export const diskVersionsOf = (archive: Archive, generationId: number): FileCopy[] =>
  archive.all(`${VERSIONS} JOIN versions ON file_id = files.id WHERE list_id = ? AND source = 'disk'`, generationId);

/** The list that a team's list pointed to, when it was last on disk. */
export function archivedPointer(archive: Archive, name: string): string | undefined {
  const [target] = archive.column<Buffer>(
    `SELECT content FROM lists JOIN files ON list_id = lists.id JOIN versions ON versions.id = version_id
     WHERE lists.name = ? AND files.name = '.session-list' ORDER BY generation DESC`,
    name,
  );
  return target && decode(target).trim();
}

/** What `taskAt` takes, for each of a generation's tasks in order. */
export const handlesOf = (archive: Archive, generationId: number): number[] =>
  archive.column('SELECT file_id FROM tasks WHERE list_id = ? ORDER BY number', generationId);

export const finishedIdsOf = (archive: Archive, generationId: number): Set<string> =>
  new Set(
    archive.column<string>(
      "SELECT CAST(number AS TEXT) FROM tasks WHERE list_id = ? AND status = 'completed'",
      generationId,
    ),
  );

export const versionsAt = (archive: Archive, handle: number): Version[] =>
  archive.all(`${VERSIONS} JOIN versions ON file_id = files.id WHERE files.id = ? ORDER BY mtime, versions.id`, handle);

/** The finished tasks that have a copy in another list, which counts in their place. */
export const supersededHandles = (archive: Archive): Set<number> =>
  new Set(archive.column<number>(`SELECT file_id FROM tasks WHERE status = 'completed' AND ${HAS_MOVED}`));
