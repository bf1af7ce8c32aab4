import type { FileCopy } from '../../model/snapshot.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';

// What a run has removed, and what it takes to put that back.

/** The run with this id or, by default, the last purge or pass that removed anything. */
export function removingRun(
  archive: Archive,
  id: number | undefined,
): { id: number; job: string; at: number } | undefined {
  if (id !== undefined) return archive.get('SELECT id, job, at FROM runs WHERE id = ?', id);
  return archive.get(
    `SELECT id, job, at FROM runs WHERE job IN ('purge', 'pass')
       AND EXISTS (SELECT 1 FROM events WHERE run_id = id AND action IN ('archived', 'deleted', 'cleared')) ORDER BY id DESC`,
  );
}

export interface RemovalRecord {
  subject: string;
  action: 'archived' | 'deleted' | 'cleared' | 'forgotten';
  /** Null where the archive has no copy, or no longer. */
  generationId: number | null;
  touchedAt: number;
}

export const removalsOf = (archive: Archive, runId: number): RemovalRecord[] =>
  archive.all(
    `SELECT subject, action, touched_at AS touchedAt, (SELECT id FROM lists WHERE name = subject AND uid = list_uid) AS generationId
     FROM events WHERE run_id = ? AND action IN ('archived', 'deleted', 'cleared', 'forgotten')`,
    runId,
  );

/** The files that a generation's directory held when it went, with their times. */
export const filesWhenRemoved = (archive: Archive, generationId: number): FileCopy[] =>
  archive.all(
    `SELECT files.name, content, mode, coalesce(seen_mtime, mtime) AS mtime FROM lists JOIN files ON list_id = lists.id
     JOIN versions ON versions.id = version_id WHERE lists.id = ? AND gone = 'list' AND versions.source = 'disk' AND gone_at >= arrived_at`,
    generationId,
  );

/** The bytes of each legacy todo file that the archive holds, by its path in the Claude directory. */
export function archivedTodoFiles(archive: Archive, paths: readonly string[]): Map<string, Buffer> {
  const rows = archive.all<{ name: string; content: Buffer }>(
    `SELECT name, content FROM files JOIN versions ON versions.id = version_id WHERE name ${AMONG} ORDER BY mtime`,
    JSON.stringify(paths),
  );
  return new Map(rows.map(({ name, content }) => [name, content]));
}
