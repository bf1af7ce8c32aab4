import fs from 'node:fs';
import { sum } from '../model/collections.ts';
import type { Saved, Totals } from '../model/status.ts';
import type { Archive } from './archive.ts';
import { IS_COPY } from './generations.ts';

export function archiveTotals(archive: Archive): Totals {
  const counts = archive.get<Pick<Totals, 'lists' | 'tasks'>>(
    `SELECT (SELECT count(DISTINCT name) FROM lists WHERE ${IS_COPY}) AS lists, (SELECT count(*) FROM tasks) AS tasks`,
  );
  return { lists: 0, tasks: 0, ...counts, file: archive.file, exists: archive.exists, bytes: bytesUsed(archive) };
}

/** The tasks that Claude Code has removed since a time, and that the archive holds. */
export function savedSince(archive: Archive, since: number): Saved {
  return archive.get<Saved>(
    `SELECT count(*) FILTER (WHERE versions.source = 'disk' AND gone = 'wiped') AS fromWipes,
       count(*) FILTER (WHERE gone = 'list' AND left_by = 'sweep') AS fromSweeps,
       count(*) FILTER (WHERE versions.source = 'transcript') AS recovered
     FROM files CROSS JOIN tasks ON tasks.file_id = files.id CROSS JOIN versions ON versions.id = tasks.version_id
     CROSS JOIN lists ON lists.id = files.list_id WHERE gone_at >= ?`,
    since,
  ) as Saved;
}

/**
 * How many ids were issued, by the watermarks, whose tasks are certainly nowhere. A list that tasks were carried into has
 * ids that it never issued, and a named list's tasks may have been recovered under their sessions.
 */
export function missingTasks(archive: Archive): number {
  const [count = 0] = archive.column<number>(
    `SELECT total(max(0, watermark - (SELECT count(*) FROM json_each(closed_ids))
       - (SELECT count(*) FROM files WHERE list_id = lists.id AND name GLOB '[1-9]*.json' AND CAST(name AS INTEGER) <= watermark)))
     FROM lists WHERE source = 'disk' AND NOT withheld AND id NOT IN (SELECT list_id FROM tasks WHERE carried_from IS NOT NULL)
       AND (kind = 'session' OR NOT EXISTS (SELECT 1 FROM lists WHERE source = 'transcript' AND kind = 'session'))`,
  );
  return count;
}

/** How many tasks each generation had finished in each week since a time. A week is named by its local Monday. */
export const finishedByWeek = (archive: Archive, since: number): { list: number; week: string; tasks: number }[] =>
  archive.all(
    `SELECT list_id AS list, date(changed_at / 1000, 'unixepoch', 'localtime', '-6 days', 'weekday 1') AS week,
       count(*) AS tasks
     FROM tasks WHERE status = 'completed' AND moved_at IS NULL AND changed_at >= ? GROUP BY list, week`,
    since,
  );

export function bytesUsed({ file }: Archive): number {
  return sum([file, `${file}-wal`], (path) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0);
}
