// Builds archives row by row, and reads them back in a form that fits on a line.
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { onTestFinished } from 'vitest';
import { APPLICATION_ID, MIGRATIONS } from '../../src/archive/db/schema.ts';
import { eraseGeneration } from '../../src/archive/erase/erase.ts';
import { openPrivateArchive } from '../../src/archive/open/open.ts';
import { generationsById, recordsOf } from '../../src/archive/read/generations.ts';
import { addGeneration, rowsOf } from '../../src/archive/rows/list-rows.ts';
import { addVersion, fileNamed, setGone } from '../../src/archive/rows/versions.ts';
import { task } from '../support/generate.mjs';
import { ROOT } from '../support/sandbox.mjs';

export const HOME = '/home/user';
export const NAME = { file: '/data/archive.db', home: HOME };
export const T = Date.UTC(2030, 5, 15);
export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
export const [A, B] = ['a', 'b'].map((digit) => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', digit));

export const scratch = () => fs.mkdtempSync(`${process.env.HOME}/test-`);

export function closedLater(database) {
  onTestFinished(() => void database.close());
  return database;
}

let empty;

/** An archive in memory: empty, or from the bytes of one of any format. */
export function newArchive(bytes) {
  empty ??= closedLater(openPrivateArchive(NAME)).bytes();
  return closedLater(openPrivateArchive(NAME, Buffer.from(bytes ?? empty)));
}

export function copyOf(archive) {
  // The archive of a `World` has no format in its header.
  archive.run(`PRAGMA application_id = ${APPLICATION_ID}`);
  archive.run(`PRAGMA user_version = ${MIGRATIONS.length}`);
  return newArchive(archive.bytes());
}

/** The bytes of the archive that a release wrote, after some statements. */
export function fixture(format, sql = '') {
  const bytes = fs.readFileSync(`${ROOT}test/fixtures/format-${format}.db`);
  // A database in memory cannot be marked as having a WAL.
  return closedLater(new Database(bytes.fill(1, 18, 20)))
    .exec(sql)
    .serialize();
}

export const file = (name, content, mtime = T) => ({ name, content: Buffer.from(content), mtime, mode: 0o644 });

/** A version of a task's file. A string is a subject. */
export function version(id, fields, mtime = T) {
  const { subject, ...rest } = typeof fields === 'string' ? { subject: fields } : fields;
  return file(`${id}.json`, JSON.stringify(task(id, { subject, description: `On ${subject}`, ...rest })), mtime);
}

export const generation = (archive, id) => generationsById(archive, [id])[0];

/** Adds a generation with these versions, in order. It has left the disk, unless `left_at` is null. */
export function addList(archive, name, versions, { projects = [], sessions = [], title, ...columns } = {}) {
  const { source = 'disk', left_at } = columns;
  const origin = { projects, sessions, title };
  const { id } = addGeneration(archive, rowsOf(archive, name), { name, source, origin, activeAt: T, at: T });
  for (const one of versions) {
    const fileId = addVersion(archive, id, fileNamed(archive, id, one.name), one, source);
    if (left_at !== null) setGone(archive, fileId, 'list', T, false);
  }
  for (const [column, value] of Object.entries({ high_id: versions.length, ...columns }))
    archive.run(`UPDATE lists SET ${column} = ? WHERE id = ?`, value, id);
  return generation(archive, id);
}

/** A task's subject, or the text of another file. */
export const wordsIn = (content) => /"subject": ?"(.*?)"/.exec(content)?.[1] ?? String(content);

/** Each generation as `name: words, words`, with every version of every file. */
export const contents = (archive) =>
  archive.rows('id, name', 'lists ORDER BY name, generation').map(([id, name]) => {
    const sql =
      'SELECT content FROM files JOIN versions ON file_id = files.id WHERE list_id = ? ORDER BY name, versions.id';
    return `${name}: ${archive.column(sql, id).map(wordsIn).join(', ')}`.trim();
  });

/** Every row of every table. */
export function tablesOf(archive) {
  const names = archive.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  const readable = (cell) => (Buffer.isBuffer(cell) ? `blob ${cell.toString('latin1')}` : cell);
  return Object.fromEntries(names.map((name) => [name, archive.rows('*', name).map((row) => row.map(readable))]));
}

export const contentsOfFile = (path) => contents(newArchive(fs.readFileSync(path)));

/** Writes bytes into a new folder, and returns the file's path. */
export function saved(bytes, name = 'archive.db') {
  const path = `${scratch()}/${name}`;
  fs.writeFileSync(path, bytes);
  return path;
}

/** Forgets every generation of a name, on request unless `kind` says otherwise. */
export function eraseList(archive, name, kind = 'asked') {
  for (const list of recordsOf(archive, name)) eraseGeneration(archive, list, { kind, upTo: T });
}
