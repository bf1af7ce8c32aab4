// Merges what an archive holds besides its lists. Bookmarks never come along, so that transcripts are read again.

import { isDeepStrictEqual } from 'node:util';
import type { Archive } from '../db/archive.ts';
import { allMarks, mergeMark, supersedesMarksOf } from '../notes/marks.ts';
import { property } from '../notes/properties.ts';
import { allTombstones, mergeTombstone } from '../notes/tombstones.ts';

/**
 * Takes in the marks, and the tombstones of what a person asked to erase. Returns how many were news. After
 * an import, our backups have yet to be rid of what those stand for.
 */
export function mergeSharedNotes(archive: Archive, other: Archive, isImport: boolean): number {
  const isOwnBackup =
    !isImport ||
    (['machine', 'claudeDir'] as const).every((name) =>
      isDeepStrictEqual(property(archive, name), property(other, name)),
    );
  const offered = isOwnBackup && supersedesMarksOf(archive, other) ? [] : allMarks(other);
  const marks = offered.filter((mark) => !(isImport && mark.kind === 'migration') && mergeMark(archive, mark));
  const asked = allTombstones(other).filter(({ kind }) => kind === 'asked');
  return (
    marks.length +
    asked.filter((tombstone) => mergeTombstone(archive, { ...tombstone, pending: isImport ? 1 : tombstone.pending }))
      .length
  );
}

/** A run keeps its number, which `undo` takes, unless another run has that. */
function mergeRuns(archive: Archive, other: Archive): void {
  const held = new Set(archive.column<string>('SELECT job || at FROM runs'));
  for (const { key, ...run } of other.all<{ id: number; key: string }>(
    'SELECT *, job || at AS key FROM runs ORDER BY id',
  )) {
    if (held.has(key)) continue;
    const isTaken = archive.get('SELECT 1 FROM runs WHERE id = ?', run.id) !== undefined;
    const id = archive.insert('runs', { ...run, id: isTaken ? null : run.id });
    for (const event of other.all<object>('SELECT * FROM events WHERE run_id = ?', run.id))
      archive.insert('events', { ...event, run_id: id });
  }
}

/** Takes in the rest, from what this archive is rebuilt from. With `isFirst`, its properties replace those of the new file. */
export function mergeOwnNotes(archive: Archive, other: Archive, isFirst: boolean): void {
  for (const tombstone of allTombstones(other)) mergeTombstone(archive, tombstone);
  for (const table of ['refreshes', 'sessions', 'properties']) {
    const onConflict = table === 'properties' && isFirst ? 'REPLACE' : 'IGNORE';
    for (const row of other.all<object>(`SELECT * FROM ${table}`)) archive.insert(table, row, onConflict);
  }
  mergeRuns(archive, other);
}
