import type { Archive } from './archive.ts';

/** Writes a whole, consistent copy into `target`, which must be empty, while others go on writing. */
export function copyInto(archive: Archive, target: string): void {
  archive.run('VACUUM INTO ?', target);
}

/** Turns a copy into one self-contained file, with no trace of the rows that were dropped from it. */
export function seal(copy: Archive): void {
  copy.run('VACUUM');
  copy.get('PRAGMA journal_mode = DELETE');
}
