import { fromHome, underHome } from '../model/project.ts';
import type { Archive } from './archive.ts';

export const pinnedNames = (archive: Archive): Set<string> => new Set(archive.column<string>('SELECT name FROM pins'));

export function setPinned(archive: Archive, name: string, pinned: boolean): void {
  archive.run(pinned ? 'INSERT OR IGNORE INTO pins VALUES (?)' : 'DELETE FROM pins WHERE name = ?', name);
}

/**
 * Our last refresh of a directory's mtime. It is noted before it is made, so the mtime may be either `setTo` or, after
 * a crash, still `found`. Both stand for `touchedAt`.
 */
export interface Refresh {
  name: string;
  setTo: number;
  found: number;
  touchedAt: number;
}

export function refreshes(archive: Archive): Map<string, Refresh> {
  const rows = archive.all<Refresh>('SELECT name, set_to AS setTo, found, touched_at AS touchedAt FROM refreshes');
  return new Map(rows.map((row) => [row.name, row]));
}

export function noteRefresh(archive: Archive, refresh: Refresh): void {
  archive.run('INSERT OR REPLACE INTO refreshes VALUES (@name, @setTo, @found, @touchedAt)', refresh);
}

export function dropRefresh(archive: Archive, name: string): void {
  archive.run('DELETE FROM refreshes WHERE name = ?', name);
}

/** Which list a session uses, as only the hook can tell. */
export interface Binding {
  session: string;
  list: string;
  project: string | undefined;
  seenAt: number;
}

export function bindingOf(archive: Archive, session: string): Binding | undefined {
  const row = archive.get<Binding>(
    'SELECT session, list, project, seen_at AS seenAt FROM bindings WHERE session = ?',
    session,
  );
  return row && { ...row, project: row.project ? underHome(row.project, archive.home) : undefined };
}

export function bind(archive: Archive, { session, list, project, seenAt }: Binding): void {
  const stored = project === undefined ? null : fromHome(project, archive.home);
  archive.run('INSERT OR REPLACE INTO bindings VALUES (?, ?, ?, ?)', session, list, stored, seenAt);
}

export const lastHookAt = (archive: Archive): number | undefined =>
  archive.column<number | null>('SELECT max(seen_at) FROM bindings')[0] ?? undefined;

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
