import type { Archive } from './archive.ts';
import { AMONG } from './archive.ts';

/** A task's state depends on its copies, so the lists that hold those come along. */
const CHOSEN = `WITH named AS (SELECT id FROM main.lists WHERE name ${AMONG}) SELECT id FROM named
  UNION SELECT copy.list_id FROM main.tasks AS own CROSS JOIN main.tasks AS copy USING (identity) WHERE own.list_id IN named`;

/** The rows of each large table that belong to the lists of some names. */
const OF_NAMES: Record<string, string> = {
  lists: `id IN (${CHOSEN})`,
  files: `list_id IN (${CHOSEN})`,
  tasks: `list_id IN (${CHOSEN})`,
  versions: `file_id IN (SELECT id FROM main.files WHERE list_id IN (${CHOSEN}))`,
};

/** Tables that only a run which is carried out writes to. */
const NEVER_REHEARSED = ['runs', 'events'];

function shadowTables(archive: Archive, names?: readonly string[]): void {
  const schema = archive.all<{ type: string; table: string; sql: string }>(
    `SELECT type, tbl_name AS "table", sql FROM main.sqlite_master
       WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY type = 'table' DESC`,
  );
  for (const { type, table, sql } of schema.filter((part) => !NEVER_REHEARSED.includes(part.table))) {
    archive.run(sql.replace(/^CREATE (TABLE|INDEX|UNIQUE INDEX|TRIGGER) /, '$&temp.'));
    if (type !== 'table') continue;
    const copy = `INSERT INTO temp."${table}" SELECT * FROM main."${table}"`;
    if (names && OF_NAMES[table]) archive.run(`${copy} WHERE ${OF_NAMES[table]}`, JSON.stringify(names));
    else archive.run(copy);
  }
}

/**
 * Lets `work` change the archive and read the result, and leaves the archive as it is. It takes no write lock: `work`
 * sees temporary copies of the tables, which SQLite finds before the real ones. With `names` it sees only those lists.
 */
export function rehearse<T>(archive: Archive, work: () => T, names?: readonly string[]): T {
  if (archive.inTransaction) return work();
  return archive.withoutCommitting(() => {
    shadowTables(archive, names);
    return work();
  });
}

/** The same for all that follows, until the archive is closed. */
export function rehearseUntilClosed(archive: Archive, work: () => void): void {
  archive.run('BEGIN');
  shadowTables(archive);
  work();
}
