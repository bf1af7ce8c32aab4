import { memoised } from '../../model/collections.ts';
import { kindOf } from '../../model/list-name.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Archive } from '../db/archive.ts';
import { IS_CUT_SHORT } from '../db/integrity.ts';
import type { ArchiveName } from '../open/open.ts';
import { emptyArchiveOfFormat, openPrivateArchive } from '../open/open.ts';
import { cluesOfRow, rowsOf } from '../rows/list-rows.ts';
import type { StoredFile } from '../rows/versions.ts';
import { buryUnwanted, dropFile, fileNamed, indexTask } from '../rows/versions.ts';
import type { RawRow } from './pages.ts';
import { readableRows } from './pages.ts';
import type { PlacedRow } from './row-tables.ts';
import { placeByGuess, placeByTag } from './row-tables.ts';

// Builds a sound archive of all the rows that can be read in a damaged one.

/** The name of the lists for tasks whose own list cannot be told any more. */
const LOST_AND_FOUND = 'lost-and-found';

/** Starts the uid of such a list, which tells it from one that somebody has given that name. */
const STRAY = 'stray-';

const RANDOM_UID = 'lower(hex(randomblob(12)))';

/** Makes up a row that is lost, from what an index says of it. */
const STAND_INS: Record<string, string> = {
  lists: `INSERT OR IGNORE INTO lists (name, generation, id, uid, source, kind, active_at, left_at)
    VALUES (?, ?, ?, ${RANDOM_UID}, 'disk', '', 0, 0)`,
  files: "INSERT OR IGNORE INTO files (list_id, name, id, gone, certainty) VALUES (?, ?, ?, 'list', 'final')",
};

/** Fills the empty tables of an archive. Says whether there was any row for them. */
function insertRows(archive: Archive, bytes: Buffer, place: (row: RawRow) => PlacedRow | undefined): boolean {
  const columnsOf = memoised((table: string) => archive.column<string>('SELECT name FROM pragma_table_info(?)', table));
  const standIns: PlacedRow[] = [];
  let hasRows = false;
  archive.run('DELETE FROM properties');
  for (const raw of readableRows(bytes)) {
    const row = place(raw);
    if (row?.standsIn) standIns.push(row);
    if (!row || row.standsIn) continue;
    const columns = columnsOf(row.table);
    const fits = columns.at(-1) === 'row_of' ? columns.length === row.cells.length : columns.length >= row.cells.length;
    if (fits) archive.insert(row.table, Object.fromEntries(row.cells.map((cell, at) => [columns[at], cell])), 'IGNORE');
    hasRows ||= fits;
  }
  for (const { table, cells } of standIns) if (STAND_INS[table]) archive.run(STAND_INS[table], ...cells);
  archive.run(
    `INSERT OR IGNORE INTO files (id, list_id, name, gone, certainty) SELECT file_id, list_id, number || '.json', 'list', 'final' FROM tasks`,
  );
  adoptStrays(archive);
  return hasRows;
}

/** Gives a list and a name to the bytes that have lost theirs. */
function adoptStrays(archive: Archive): void {
  archive.run(
    `INSERT INTO files (id, list_id, name, gone, certainty)
     SELECT file_id, 0, row_number() OVER (ORDER BY file_id) || '.json', 'list', 'final' FROM versions
     WHERE file_id NOT IN (SELECT id FROM files) AND instr(content, '"subject"') GROUP BY file_id`,
  );
  archive.run(
    `INSERT INTO lists (id, uid, name, generation, source, kind, active_at, left_at)
     SELECT list_id, '${STRAY}' || ${RANDOM_UID}, ?, (SELECT coalesce(max(generation), 0) FROM lists WHERE name = ?) + row_number() OVER (), 'disk', '', 0, 0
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
  archive.run(`DELETE FROM versions WHERE ${IS_CUT_SHORT}`);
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
  for (const file of unindexed) indexTask(archive, [file.id, file.listId, file.versionId], file);
  return casualties;
}

/** Fills the tables of a format, and gives the bytes of the result. Undefined where no row is of that format. */
function rebuild(
  name: ArchiveName,
  format: number,
  bytes: Buffer,
  place: (row: RawRow) => PlacedRow | undefined,
): Buffer | undefined {
  const archive = emptyArchiveOfFormat(name, format);
  try {
    return archive.write(() => insertRows(archive, bytes, place)) ? archive.bytes() : undefined;
  } finally {
    archive.close();
  }
}

/** A private archive of all that the bytes of a damaged one hold. Undefined where that is no row. */
export function salvage(name: ArchiveName, bytes: Buffer): { copy: Archive; casualties: Casualty[] } | undefined {
  const rebuilt = rebuild(name, 3, bytes, placeByTag) ?? rebuild(name, 2, bytes, placeByGuess);
  const copy = rebuilt && openPrivateArchive(name, rebuilt);
  return copy && { copy, casualties: copy.write(() => reconcile(copy)) };
}

/** Drops the strays that have turned up in their own lists, and the files among them that are not tasks. */
export function dropFoundStrays(archive: Archive): void {
  const isStray = `lists.uid GLOB '${STRAY}*'`;
  for (const row of rowsOf(archive, LOST_AND_FOUND).filter(({ uid }) => uid.startsWith(STRAY))) {
    const found = archive.column<string>(
      `SELECT name FROM files JOIN versions ON versions.id = version_id WHERE list_id = ? AND (name NOT GLOB '[1-9]*.json'
         OR content IN (SELECT content FROM lists JOIN files ON list_id = lists.id JOIN versions ON file_id = files.id WHERE NOT ${isStray}))`,
      row.id,
    );
    for (const file of found.map((name) => fileNamed(archive, row.id, name) as StoredFile)) {
      buryUnwanted(archive, cluesOfRow(archive, row), file);
      dropFile(archive, file.id);
    }
  }
  archive.run(`DELETE FROM lists WHERE ${isStray} AND id NOT IN (SELECT list_id FROM files)`);
}

/** Whether an archive has a task in a state at least as late as the one that was lost. */
export const holdsLostState = (archive: Archive, { list, file, changedAt }: Casualty): boolean =>
  archive.get(
    `SELECT 1 FROM lists JOIN files ON list_id = lists.id JOIN versions ON file_id = files.id
     WHERE lists.name = ? AND files.name = ? AND mtime >= ?`,
    ...[list, file, (changedAt ?? 0) - 1],
  ) !== undefined;
