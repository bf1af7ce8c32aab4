import type { Archive } from '../db/archive.ts';

export const pinnedNames = (archive: Archive): Set<string> => new Set(archive.column<string>('SELECT name FROM pins'));

export function setPinned(archive: Archive, name: string, pinned: boolean): void {
  archive.run(pinned ? 'INSERT OR IGNORE INTO pins VALUES (?)' : 'DELETE FROM pins WHERE name = ?', name);
}
