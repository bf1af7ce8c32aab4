import { type Archive, damageIn } from './archive.ts';

/** Of a row of `versions`. A task's version parses, so one that ends in a zero had lost its last page before the migration. */
export const IS_CUT_SHORT = "id IN (SELECT version_id FROM tasks) AND substr(content, -1) = x'00'";

/** Throws where the file is damaged. The thorough form also compares each index with its table. */
export function checkIntegrity(archive: Archive, thorough = false): void {
  const [verdict = ''] = archive.column<string>(`PRAGMA main.${thorough ? 'integrity_check' : 'quick_check'}(1)`);
  if (verdict !== 'ok') throw damageIn(archive.file, verdict.replace(/^\*\*\*.*\n/, '').replace(/\n.*/s, ''));
  if (thorough && archive.get(`SELECT 1 FROM versions WHERE ${IS_CUT_SHORT}`))
    throw damageIn(archive.file, 'a task is cut short');
}
