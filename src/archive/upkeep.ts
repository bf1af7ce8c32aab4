import fs from 'node:fs';
import { sum } from '../model/collections.ts';
import { type Archive, ArchiveFailure } from './archive.ts';

/** Throws where the file is damaged. The thorough form also compares each index with its table. */
export function checkIntegrity(archive: Archive, thorough = false): void {
  const [verdict] = archive.column<string>(thorough ? 'PRAGMA integrity_check(1)' : 'PRAGMA quick_check(1)');
  if (verdict === 'ok') return;
  const cause = new Error(verdict?.replace(/^\*\*\*.*\n/, ''));
  throw new ArchiveFailure(archive.file, Object.assign(cause, { code: 'SQLITE_CORRUPT' }));
}

export function bytesUsed({ file }: Archive): number {
  return sum([file, `${file}-wal`], (path) => fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0);
}

/** Writes a whole, consistent copy into `target`, which must be empty, while others go on writing. */
export function copyInto(archive: Archive, target: string): void {
  archive.run('VACUUM INTO ?', target);
}

/** Turns a copy into one self-contained file, with no trace of the rows that were dropped from it. */
export function seal(copy: Archive): void {
  copy.run('VACUUM');
  copy.get('PRAGMA journal_mode = DELETE');
}
