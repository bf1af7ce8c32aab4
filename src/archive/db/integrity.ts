import { type Archive, damageIn } from './archive.ts';

/** Throws where the file is damaged. The thorough form also compares each index with its table. */
export function checkIntegrity(archive: Archive, thorough = false): void {
  const [verdict = ''] = archive.column<string>(`PRAGMA main.${thorough ? 'integrity_check' : 'quick_check'}(1)`);
  if (verdict !== 'ok') throw damageIn(archive.file, verdict.replace(/^\*\*\*.*\n/, '').replace(/\n.*/s, ''));
}
