import type { Archive } from '../db/archive.ts';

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
  archive.run(
    'INSERT OR REPLACE INTO refreshes (name, set_to, found, touched_at) VALUES (@name, @setTo, @found, @touchedAt)',
    refresh,
  );
}

export function dropRefresh(archive: Archive, name: string): void {
  archive.run('DELETE FROM refreshes WHERE name = ?', name);
}
