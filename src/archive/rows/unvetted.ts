import type { Origin } from '../../model/origin.ts';
import { isProjectKnown } from '../../model/origin.ts';
import type { Archive } from '../db/archive.ts';
import type { ListRow } from './list-rows.ts';

/**
 * The `delete` rules that were in force when a generation was copied, and could not be tested since its project was not
 * known. For each rule's key: the mtime of the generation's newest version from before that, or 0.
 */
export type Unvetted = Record<string, number>;

/** Adds to what is noted of a generation. Where a rule is noted twice, the earlier time holds. */
export function addUnvetted(archive: Archive, row: ListRow, added: Unvetted): void {
  const unvetted: Unvetted = JSON.parse(row.unvetted ?? '{}');
  if (Object.keys({ ...unvetted, ...added }).length === 0) return;
  for (const [key, time] of Object.entries(added)) unvetted[key] = Math.min(time, unvetted[key] ?? time);
  row.unvetted = JSON.stringify(unvetted);
  archive.run('UPDATE lists SET unvetted = ? WHERE id = ?', row.unvetted, row.id);
}

/** Takes in what another state of a generation notes. Its versions, up to `newest`, are from before any rule that it does not note. */
export function mergeUnvetted(
  archive: Archive,
  row: ListRow,
  theirs: Unvetted,
  newest: number,
  ourOrigin?: Origin,
): void {
  const ours = Object.entries<number>(JSON.parse(row.unvetted ?? '{}'));
  // Versions that this state holds with a known project, and no note, have passed their test.
  const hasPassed = () => ourOrigin && isProjectKnown(ourOrigin) && hasVersionAfter(archive, row.id, newest - 1);
  if (ours.length === 0 && (Object.keys(theirs).length === 0 || hasPassed())) return;
  row.unvetted = JSON.stringify(
    Object.fromEntries(ours.map(([key, time]) => [key, key in theirs ? time : Math.max(time, newest)])),
  );
  addUnvetted(archive, row, theirs);
}

/** Notes rules that could not be tested, before what they may forbid is stored. */
export function noteUnvetted(archive: Archive, row: ListRow, ruleKeys: readonly string[]): void {
  const added = ruleKeys.filter((key) => !(key in JSON.parse(row.unvetted ?? '{}')));
  if (added.length === 0) return;
  const [newest] = archive.column<number | null>(
    'SELECT max(mtime) FROM files JOIN versions ON file_id = files.id WHERE list_id = ?',
    row.id,
  );
  addUnvetted(archive, row, Object.fromEntries(added.map((key) => [key, newest ?? 0])));
}

export function unvettedGenerations(archive: Archive): Map<number, Unvetted> {
  const rows = archive.rows<[number, string]>('id, unvetted', 'lists WHERE unvetted IS NOT NULL');
  return new Map(rows.map(([id, unvetted]) => [id, JSON.parse(unvetted)]));
}

/** Notes that every rule has been tested on a generation, and that none forbids it. */
export function markVetted(archive: Archive, generationId: number): void {
  archive.run('UPDATE lists SET unvetted = NULL WHERE id = ?', generationId);
}

export const hasVersionAfter = (archive: Archive, generationId: number, mtime: number): boolean =>
  archive.get(
    'SELECT 1 FROM files JOIN versions ON file_id = files.id WHERE list_id = ? AND mtime > ?',
    generationId,
    mtime,
  ) !== undefined;
