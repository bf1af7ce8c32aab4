import { type Archive, ArchiveFailure } from './archive.ts';

/** Throws where the file is damaged. The thorough form also compares each index with its table. */
export function checkIntegrity(archive: Archive, thorough = false): void {
  const [verdict] = archive.column<string>(thorough ? 'PRAGMA integrity_check(1)' : 'PRAGMA quick_check(1)');
  if (verdict === 'ok') return;
  const cause = new Error(verdict?.replace(/^\*\*\*.*\n/, ''));
  throw new ArchiveFailure(archive.file, Object.assign(cause, { code: 'SQLITE_CORRUPT' }));
}
