import { carriedFromList, parseTask, taskBytes, withoutSourceName } from '../../model/task.ts';
import type { Moment } from '../../model/time.ts';
import { endGenerations, finaliseLosses } from '../capture/departures.ts';
import type { Archive } from '../db/archive.ts';
import { dropGeneration } from '../rows/versions.ts';

/** Writes a self-contained file into `target`, which must be empty. It has no trace of the rows that were dropped. */
export function copyInto(archive: Archive, target: string): void {
  archive.run('VACUUM INTO ?', target);
}

/** Takes out of a copy what ties it to this data directory and this disk. Wherever it goes, capture finds what is there. */
export function detach(copy: Archive, now: Moment): void {
  copy.write(() => {
    const onDisk = copy.column<number>('SELECT id FROM lists WHERE left_at IS NULL');
    for (const id of onDisk) finaliseLosses(copy, id);
    endGenerations(copy, onDisk, null, now);
    copy.run("DELETE FROM properties WHERE name IN ('claudeDir', 'backups', 'staleBackups')");
  });
}

/** Takes the name of the list that a task was carried from out of its versions, unless that list is in the copy too. */
function dropSourceNames(copy: Archive): void {
  const names = new Set(copy.column<string>('SELECT name FROM lists'));
  const versions = copy.all<{ id: number; name: string; content: Buffer }>(
    `SELECT versions.id, name, content FROM versions JOIN files ON files.id = file_id WHERE instr(content, '"restoredFrom"')`,
  );
  for (const { id, name, content } of versions) {
    const task = parseTask(name, content);
    const source = task && carriedFromList(task);
    if (task && source && !names.has(source.name))
      copy.run('UPDATE versions SET content = ? WHERE id = ?', taskBytes(withoutSourceName(task)), id);
  }
}

/** Leaves in a copy only these generations and their marks. Whatever else an archive notes can name other lists. */
export function keepOnly(copy: Archive, generationIds: ReadonlySet<number>): void {
  const otherTables = copy.column<string>(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN ('lists', 'files', 'versions', 'tasks', 'marks', 'properties')",
  );
  copy.write(() => {
    for (const id of copy.column<number>('SELECT id FROM lists')) if (!generationIds.has(id)) dropGeneration(copy, id);
    copy.run('DELETE FROM marks WHERE subject NOT IN (SELECT name FROM lists UNION ALL SELECT identity FROM tasks)');
    dropSourceNames(copy);
    // It names the projects of `delete` rules.
    copy.run('UPDATE lists SET unvetted = NULL');
    for (const table of otherTables) copy.run(`DELETE FROM "${table}"`);
    copy.run("DELETE FROM properties WHERE name != 'machine'");
  });
}
