import type { Archive } from '../db/archive.ts';
import { dropGeneration } from '../rows/versions.ts';

/** Writes a whole, consistent copy into `target`, which must be empty, while others go on writing. */
export function copyInto(archive: Archive, target: string): void {
  archive.run('VACUUM INTO ?', target);
}

/** Turns a copy into one self-contained file, with no trace of the rows that were dropped from it. */
export function seal(copy: Archive): void {
  copy.run('VACUUM');
  copy.get('PRAGMA journal_mode = DELETE');
}

/** Leaves in a copy only these generations and their marks. Whatever else an archive notes can name other lists. */
export function keepOnly(copy: Archive, generationIds: ReadonlySet<number>): void {
  const otherTables = copy.column<string>(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ('lists', 'files', 'versions', 'tasks', 'marks', 'properties')",
  );
  copy.write(() => {
    for (const id of copy.column<number>('SELECT id FROM lists')) if (!generationIds.has(id)) dropGeneration(copy, id);
    copy.run('DELETE FROM marks WHERE subject NOT IN (SELECT name FROM lists UNION ALL SELECT identity FROM tasks)');
    for (const table of otherTables) copy.run(`DELETE FROM "${table}"`);
    copy.run("DELETE FROM properties WHERE name != 'machine'");
  });
}
