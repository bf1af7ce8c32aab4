import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import Database from 'better-sqlite3';

/** Each list on disk, as a map of its files. */
export const listsIn = (box) => new Map(box.names().map((name) => [name, box.files(name)]));

function archivedFiles(box) {
  if (!fs.existsSync(box.archive)) return [];
  const db = new Database(box.archive);
  try {
    if (db.pragma('integrity_check', { simple: true }) !== 'ok') throw new Error('the archive is damaged');
    if (db.pragma('user_version', { simple: true }) === 0) return [];
    const sql = `SELECT lists.name, files.name, content FROM lists
      JOIN files ON list_id = lists.id JOIN versions ON versions.id = version_id`;
    return db.prepare(sql).raw().all();
  } finally {
    db.close();
  }
}

/** The names of the lists that are half there, or are neither on disk nor whole in the archive. */
export function damaged(box, lists) {
  const archived = new Map();
  for (const [list, file, content] of archivedFiles(box)) {
    archived.set(list, { ...archived.get(list), [file]: content.toString('latin1') });
  }
  const copyOf = (name) => (fs.existsSync(`${box.tasks}/${name}`) ? box.files(name) : archived.get(name));
  return [...lists].flatMap(([name, files]) => (isDeepStrictEqual(copyOf(name), files) ? [] : name));
}
