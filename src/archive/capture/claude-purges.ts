import type { Archive } from '../db/archive.ts';

/** Session lists that we did not remove, with the time for which each was on disk as it is now. It may have gone on elsewhere. */
export const unremovedSessions = (archive: Archive): { id: number; name: string; from: number; to: number | null }[] =>
  archive.all(
    `SELECT id, name, max(arrived_at, active_at) AS "from", left_at AS "to" FROM lists
     WHERE kind = 'session' AND (left_by = 'sweep' OR left_at IS NULL) AND purge_noticed_at IS NULL`,
  );

export function notePurgedByClaude(archive: Archive, generationId: number, at: number): void {
  archive.run(
    "UPDATE lists SET left_by = 'claude-purge', purge_noticed_at = ? WHERE id = ? AND left_by = 'sweep'",
    at,
    generationId,
  );
}
