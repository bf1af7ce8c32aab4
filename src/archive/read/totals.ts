import fs from 'node:fs';
import { sum } from '../../model/collections.ts';
import type { Saved, Totals } from '../../model/status.ts';
import { NOTHING_SAVED } from '../../model/status.ts';
import type { Archive } from '../db/archive.ts';
import { walOf } from '../db/wal.ts';
import { IS_COPY } from './generations.ts';

export function archiveTotals(archive: Archive): Totals {
  const counts = archive.get<Pick<Totals, 'lists' | 'tasks'>>(
    `SELECT (SELECT count(*) FROM (SELECT DISTINCT name FROM lists))
       - (SELECT count(DISTINCT name) FROM lists AS record WHERE withheld AND NOT EXISTS (SELECT 1 FROM lists WHERE name = record.name AND ${IS_COPY})) AS lists, (SELECT count(*) FROM tasks) AS tasks`,
  );
  return { lists: 0, tasks: 0, ...counts, file: archive.file, exists: archive.exists, bytes: bytesUsed(archive) };
}

const SAVED_AS = `CASE WHEN versions.source = 'transcript' THEN 'recovered' WHEN versions.source = 'disk' AND gone = 'wiped' THEN 'fromWipes'
  WHEN gone = 'list' AND left_by = 'sweep' THEN 'fromSweeps' END`;

/** Most of an old archive went with lists that we removed, and is passed over before any join. */
const GONE_TASKS = `files CROSS JOIN tasks ON tasks.file_id = files.id CROSS JOIN lists ON lists.id = files.list_id
  CROSS JOIN versions ON versions.id = tasks.version_id
  WHERE (gone != 'list' OR (gone = 'list' AND +files.list_id IN (SELECT id FROM lists WHERE left_by IS NOT 'taskkeeper' OR source != 'disk')))`;

/** How many tasks Claude Code has removed that the archive holds. */
export function savedInAll(archive: Archive): Saved {
  const counts = archive.all<{ how: string | null; tasks: number }>(
    `SELECT ${SAVED_AS} AS how, count(*) AS tasks FROM ${GONE_TASKS} GROUP BY how`,
  );
  return { ...NOTHING_SAVED, ...Object.fromEntries(counts.flatMap(({ how, tasks }) => (how ? [[how, tasks]] : []))) };
}

/** Those of them that went in a period. */
export const savedBetween = (
  archive: Archive,
  since: number,
  until: number,
): [handle: number, generationId: number, how: keyof Saved][] =>
  archive.rows(
    `files.id, lists.id, ${SAVED_AS}`,
    `${GONE_TASKS} AND gone_at >= ? AND gone_at < ? AND ${SAVED_AS} IS NOT NULL`,
    since,
    until,
  );

/**
 * How many ids were issued, by the watermarks, whose tasks are certainly nowhere. A list that tasks were carried into has
 * ids that it never issued, and a named list's tasks may have been recovered under their sessions.
 */
export function missingTasks(archive: Archive): number {
  const [count = 0] = archive.column<number>(
    `SELECT total(max(0, watermark - erased_tasks
       - (SELECT count(*) FROM files WHERE list_id = lists.id AND name GLOB '[1-9]*.json' AND CAST(name AS INTEGER) <= watermark)))
     FROM lists WHERE source = 'disk' AND NOT withheld AND id NOT IN (SELECT list_id FROM tasks WHERE identity != tasks.uid)
       AND (kind = 'session' OR NOT EXISTS (SELECT 1 FROM lists WHERE source = 'transcript' AND kind = 'session'))`,
  );
  return count;
}

function bytesUsed({ file }: Archive): number {
  return sum([file, walOf(file)], (path) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0);
}
