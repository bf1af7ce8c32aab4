import type { Archive } from '../db/archive.ts';

/** Session lists that we did not remove, with the time for which each was on disk. */
export const unremovedSessions = (archive: Archive): { id: number; name: string; from: number; to: number | null }[] =>
  archive.all(
    `SELECT id, name, arrived_at AS "from", left_at AS "to" FROM lists
     WHERE kind = 'session' AND (left_by = 'sweep' OR left_at IS NULL)`,
  );

export function notePurgedByClaude(archive: Archive, generationId: number, at: number): void {
  archive.run(
    "UPDATE lists SET left_by = 'claude-purge', purge_noticed_at = ? WHERE id = ? AND left_by = 'sweep'",
    at,
    generationId,
  );
}
