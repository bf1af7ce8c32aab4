import { memoised } from '../../model/collections.ts';
import { kindOf } from '../../model/list-name.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Archive } from '../db/archive.ts';
import type { OpenOptions } from '../open/open.ts';
import { openPrivateArchive } from '../open/open.ts';
import { upgradeRows } from '../open/upgrade-rows.ts';
import { dropFile, makeLast } from '../rows/versions.ts';
import type { Cell, RawRow } from './pages.ts';
import { readableRows } from './pages.ts';

// Builds a sound archive of all the rows that can be read in a damaged one.

/** The name of the lists for tasks whose own list cannot be told any more. */
const LOST_AND_FOUND = 'lost-and-found';

/** What an entry of a table's unique index, which ends in the tag and the rowid, tells of a row that is lost. */
const STAND_INS: Record<string, string> = {
  lists:
    "INSERT OR IGNORE INTO lists (name, generation, id, source, kind, active_at, left_at) VALUES (?, ?, ?, 'disk', '', 0, 0)",
  files: "INSERT OR IGNORE INTO files (list_id, name, id, gone, certainty) VALUES (?, ?, ?, 'list', 'final')",
};

function insertRows(archive: Archive, rows: Iterable<RawRow>): number {
  const columnsOf = memoised((table: string) => archive.column<string>('SELECT name FROM pragma_table_info(?)', table));
  const tableOf = (cell: Cell | undefined) =>
    Buffer.isBuffer(cell) ? /^3:(\w+)$/.exec(cell.toString())?.[1] : undefined;
  const standIns: [string, Cell[]][] = [];
  let inserted = 0;
  for (const { rowid, cells } of rows) {
    const table = tableOf(cells.at(-1));
    const standIn = cells.length === 4 && STAND_INS[tableOf(cells[2]) ?? ''];
    if (standIn) standIns.push([standIn, cells.toSpliced(2, 1)]);
    if (!table || columnsOf(table).length !== cells.length) continue;
    // A column that is the rowid is stored as null.
    const values = cells.map((cell, at) => (at === 0 ? (cell ?? rowid) : cell));
    archive.run(`INSERT OR REPLACE INTO ${table} VALUES (${cells.map(() => '?')})`, ...values);
    inserted++;
  }
  for (const [sql, cells] of standIns) archive.run(sql, ...cells);
  archive.run(
    `INSERT OR IGNORE INTO files (id, list_id, name, gone, certainty) SELECT file_id, list_id, number || '.json', 'list', 'final' FROM tasks`,
  );
  return inserted;
}

/** Gives a list and a name to the bytes that have lost theirs. */
function adoptStrays(archive: Archive): void {
  archive.run(
    `INSERT INTO files (id, list_id, name, gone, certainty)
     SELECT file_id, 0, row_number() OVER (ORDER BY file_id) || '.json', 'list', 'final' FROM versions
     WHERE file_id NOT IN (SELECT id FROM files) AND instr(content, '"subject"') GROUP BY file_id`,
  );
  archive.run(
    `INSERT INTO lists (id, name, generation, source, kind, active_at, left_at)
     SELECT list_id, ?, (SELECT coalesce(max(generation), 0) FROM lists WHERE name = ?) + row_number() OVER (), 'disk', '', 0, 0
     FROM files WHERE list_id NOT IN (SELECT id FROM lists) GROUP BY list_id`,
    LOST_AND_FOUND,
    LOST_AND_FOUND,
  );
  for (const { id, name } of archive.all<{ id: number; name: string }>("SELECT id, name FROM lists WHERE kind = ''")) {
    archive.run(
      `UPDATE lists SET kind = ?, (active_at, left_at) = (SELECT coalesce(max(mtime), 0), coalesce(max(mtime), 0)
         FROM files JOIN versions ON file_id = files.id WHERE list_id = lists.id) WHERE id = ?`,
      kindOf(name),
      id,
    );
  }
}

/** A task whose last version could not be read. */
export interface Casualty {
  list: string;
  file: string;
  /** When it last changed, if that is known. */
  changedAt: number | null;
}

/** Makes the tables agree again. Returns the tasks that have lost their last version. */
function reconcile(archive: Archive): Casualty[] {
  const lacksLast = 'NOT EXISTS (SELECT 1 FROM versions WHERE id = files.version_id AND file_id = files.id)';
  const casualties = archive.all<Casualty>(
    `SELECT lists.name AS list, files.name AS file, changed_at AS changedAt FROM files JOIN lists ON lists.id = files.list_id
     LEFT JOIN tasks ON file_id = files.id WHERE files.name GLOB '[1-9]*.json' AND ${lacksLast}
       AND (files.version_id IS NOT NULL OR NOT EXISTS (SELECT 1 FROM versions WHERE file_id = files.id))`,
  );
  archive.run(
    `UPDATE files SET version_id = (SELECT max(id) FROM versions WHERE file_id = files.id) WHERE ${lacksLast}`,
  );
  archive.run('DELETE FROM files WHERE version_id IS NULL');
  archive.run(
    `DELETE FROM tasks WHERE NOT EXISTS (SELECT 1 FROM versions JOIN files ON files.id = versions.file_id
       WHERE versions.id = tasks.version_id AND files.id = tasks.file_id AND files.list_id = tasks.list_id)`,
  );
  const unindexed = archive.all<FileCopy & { id: number; listId: number; versionId: number }>(
    `SELECT files.id, list_id AS listId, version_id AS versionId, name, content, mtime, mode FROM files
     JOIN versions ON versions.id = version_id
     WHERE name GLOB '[1-9]*.json' AND NOT EXISTS (SELECT 1 FROM tasks WHERE file_id = files.id AND version_id = files.version_id)`,
  );
  for (const file of unindexed) makeLast(archive, [file.id, file.listId, file.versionId], file);
  return casualties;
}

export function salvage(
  name: Pick<OpenOptions, 'file' | 'home'>,
  bytes: Buffer,
): { copy: Archive; casualties: Casualty[] } | undefined {
  const archive = openPrivateArchive(name);
  return archive.write(() => {
    archive.run('DELETE FROM properties');
    if (insertRows(archive, readableRows(bytes, Buffer.alloc(0))) === 0) return undefined;
    adoptStrays(archive);
    const casualties = reconcile(archive);
    upgradeRows(archive, Date.now());
    return { copy: archive, casualties };
  });
}

/** Drops the strays that have turned up in their own lists. */
export function dropFoundStrays(archive: Archive): void {
  const strays = 'SELECT files.id FROM lists JOIN files ON list_id = lists.id WHERE lists.name = @name';
  const found = archive.column<number>(
    `SELECT files.id FROM files JOIN versions ON versions.id = version_id WHERE files.id IN (${strays})
       AND (files.name NOT GLOB '[1-9]*.json' OR content IN (SELECT content FROM versions WHERE file_id NOT IN (${strays})))`,
    { name: LOST_AND_FOUND },
  );
  for (const id of found) dropFile(archive, id);
  archive.run('DELETE FROM lists WHERE name = ? AND id NOT IN (SELECT list_id FROM files)', LOST_AND_FOUND);
}

/** Whether an archive has a task in a state at least as late as the one that was lost. */
export const hasMadeUpFor = (archive: Archive, { list, file, changedAt }: Casualty): boolean =>
  archive.get(
    `SELECT 1 FROM lists JOIN files ON list_id = lists.id JOIN versions ON file_id = files.id
     WHERE lists.name = ? AND files.name = ? AND mtime >= ?`,
    ...[list, file, (changedAt ?? 0) - 1],
  ) !== undefined;
