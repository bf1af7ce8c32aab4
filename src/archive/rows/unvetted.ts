import type { Archive } from '../db/archive.ts';
import type { ListRow } from './list-rows.ts';

/**
 * The `delete` rules that were in force when a generation was copied, and could not be tested since its project was not
 * known. For each rule's key: the mtime of the generation's newest version from before that, or 0.
 */
export type Unvetted = Record<string, number>;

/** Notes rules that could not be tested, before what they may forbid is stored. */
export function noteUnvetted(archive: Archive, row: ListRow, ruleKeys: readonly string[]): void {
  const unvetted: Unvetted = JSON.parse(row.unvetted ?? '{}');
  const added = ruleKeys.filter((key) => !(key in unvetted));
  if (added.length === 0) return;
  const [newest] = archive.column<number | null>(
    'SELECT max(mtime) FROM files JOIN versions ON file_id = files.id WHERE list_id = ?',
    row.id,
  );
  for (const key of added) unvetted[key] = newest ?? 0;
  row.unvetted = JSON.stringify(unvetted);
  archive.run('UPDATE lists SET unvetted = ? WHERE id = ?', row.unvetted, row.id);
}

export function unvettedGenerations(archive: Archive): Map<number, Unvetted> {
  const rows = archive.rows<[number, string]>('id, unvetted', 'lists WHERE unvetted IS NOT NULL');
  return new Map(rows.map(([id, unvetted]) => [id, JSON.parse(unvetted)]));
}

/** Notes that all of a generation was copied before these rules could be tested, or, with none, that nothing was. */
export function markWhollyUnvetted(archive: Archive, generationId: number, ruleKeys: readonly string[]): void {
  const unvetted = ruleKeys.length > 0 ? JSON.stringify(Object.fromEntries(ruleKeys.map((key) => [key, 0]))) : null;
  archive.run('UPDATE lists SET unvetted = ? WHERE id = ?', unvetted, generationId);
}
