import fs from 'node:fs';
import Database from 'better-sqlite3';

const PAGE = 4096;

export function zeroPage(file, number) {
  const descriptor = fs.openSync(file, 'r+');
  fs.writeSync(descriptor, Buffer.alloc(PAGE), 0, PAGE, (number - 1) * PAGE);
  fs.closeSync(descriptor);
}

/** The numbers of the pages of a table or an index, by type: `leaf`, `internal` or `overflow`. */
export function pagesOf(file, name, type = 'leaf') {
  const db = new Database(file);
  try {
    return db.prepare('SELECT pageno FROM dbstat WHERE name = ? AND pagetype = ?').pluck().all(name, type);
  } finally {
    db.close();
  }
}
