import { mergeOrigins } from '../../model/origin.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Merged } from '../../model/upkeep.ts';
import type { Archive } from '../db/archive.ts';
import type { Mark } from '../notes/marks.ts';
import { mergeMark } from '../notes/marks.ts';
import { joinIdentities } from '../rows/identity.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { NEW_UID, originOfRow, rowById } from '../rows/list-rows.ts';
import { changeOrigin } from '../rows/origins.ts';
import type { StoredFile } from '../rows/versions.ts';
import { makeLast, setGone } from '../rows/versions.ts';
import { findTwins, SAME_VERSION } from './twins.ts';

// Merges the attached archive into this one. Rows that are new are copied table by table, with their ids shifted past ours.

export interface MergeOptions {
  /** The machine that it is from. Unset where it served this very Claude directory. */
  from: string | undefined;
  /** The name of this machine. */
  here: string;
  /** It is what this archive is rebuilt from, so that its notes count too, and may be fresher than ours. */
  repairing: boolean;
  now: number;
}

/** What their ids are shifted by, in each table. */
type Shifts = Record<'lists' | 'files' | 'versions' | 'runs', number>;

const shiftsIn = (archive: Archive) =>
  archive.get<Shifts>(
    `SELECT max((SELECT coalesce(max(id), 0) FROM lists), (SELECT coalesce(max(seq), 0) FROM main.sqlite_sequence)) AS lists,
       (SELECT coalesce(max(id), 0) FROM files) AS files, (SELECT coalesce(max(id), 0) FROM versions) AS versions,
       (SELECT coalesce(max(id), 0) FROM runs) AS runs`,
  ) as Shifts;

/** Copies their rows of a table, as `theirs`. `changed` has the expressions for the columns that do not stay as they are. */
function copyRows(
  archive: Archive,
  table: string,
  changed: Record<string, string>,
  rest: string,
  values: object = {},
): number {
  const columns = archive.column<string>("SELECT name FROM pragma_table_info(?, 'main')", table);
  const cells = columns.map((column) => changed[column] ?? `theirs.${column}`);
  const sql = `INSERT INTO ${table} (${columns}) SELECT ${cells} FROM other.${table} AS theirs ${rest}`;
  return archive.call(sql, (statement) => statement.run(values)).changes;
}

const MACHINE = 'nullif(coalesce(theirs.machine, @from), @here)';

function copyLists(archive: Archive, shifts: Shifts, { from, here, now }: MergeOptions): number {
  const ofName = 'FROM lists WHERE name = theirs.name';
  // Capture takes it from there, and finds out what has become of it.
  const staysOnDisk = `(theirs.left_at IS NULL AND @from IS NULL AND NOT EXISTS (SELECT 1 ${ofName} AND left_at IS NULL))`;
  const changed = {
    id: `theirs.id + ${shifts.lists}`,
    uid: `iif(EXISTS (SELECT 1 ${ofName} AND uid = theirs.uid), ${NEW_UID}, theirs.uid)`,
    generation: `coalesce((SELECT max(generation) ${ofName})
      + row_number() OVER (PARTITION BY theirs.name ORDER BY theirs.generation), theirs.generation)`,
    machine: MACHINE,
    left_at: `iif(${staysOnDisk}, NULL, coalesce(theirs.left_at, @now))`,
    stamp: 'iif(theirs.withheld, theirs.stamp, NULL)',
    seen_tick: '0',
  };
  return copyRows(archive, 'lists', changed, 'WHERE theirs.id NOT IN (SELECT their_id FROM twin_lists)', {
    from: from ?? null,
    here,
    now,
  });
}

/** Copies the files that we lack, with their versions and tasks, and the versions that we lack of the others. */
function copyFiles(archive: Archive, shifts: Shifts): Pick<Merged, 'tasks' | 'versions'> {
  const listId = `coalesce((SELECT our_id FROM twin_lists WHERE their_id = theirs.list_id), theirs.list_id + ${shifts.lists})`;
  const versionId = `theirs.version_id + ${shifts.versions}`;
  const isNew = (column: string) => `theirs.${column} NOT IN (SELECT their_id FROM twin_files)`;
  // What they last saw on disk is not there, as far as we know, unless the whole list is new and stays on disk.
  const wentUnseen = `theirs.gone IS NULL AND (list.left_at IS NOT NULL OR list.id <= ${shifts.lists})`;
  const wasWiped = 'list.left_at IS NULL AND CAST(theirs.name AS INTEGER) BETWEEN 1 AND list.watermark';
  const files = {
    id: `theirs.id + ${shifts.files}`,
    list_id: 'list.id',
    version_id: versionId,
    gone: `iif(${wentUnseen}, iif(${wasWiped}, 'wiped', 'list'), theirs.gone)`,
    gone_at: `iif(${wentUnseen}, coalesce(list.left_at, list.active_at), theirs.gone_at)`,
    certainty: `iif(theirs.gone IS NOT NULL OR (${wentUnseen}), 'final', NULL)`,
  };
  copyRows(archive, 'files', files, `CROSS JOIN lists AS list ON list.id = ${listId} WHERE ${isNew('id')}`);
  const fileId = `theirs.file_id + ${shifts.files}`;
  const tasks = copyRows(
    archive,
    'tasks',
    { file_id: fileId, list_id: listId, version_id: versionId },
    `WHERE ${isNew('file_id')}`,
  );
  const id = `theirs.id + ${shifts.versions}`;
  const ofOurFiles = copyRows(
    archive,
    'versions',
    { id, file_id: 'our_id' },
    `JOIN twin_files ON their_id = theirs.file_id WHERE NOT EXISTS (
       SELECT 1 FROM versions AS our_version WHERE file_id = our_id AND ${SAME_VERSION.replaceAll('their_version', 'theirs')})`,
  );
  return {
    tasks,
    versions: ofOurFiles + copyRows(archive, 'versions', { id, file_id: fileId }, `WHERE ${isNew('file_id')}`),
  };
}

/** The better we know how a file went, the higher. */
const certaintyOf = (file: string) =>
  `CASE ${file}.gone WHEN 'deleted' THEN 4 WHEN 'wiped' THEN 2 + (${file}.end_seen IS 1) ELSE 1 END`;

/** Gives each file that both have the later of their two states. What is on disk here stays as it is, but in a repair. */
function takeLaterStates(archive: Archive, { repairing, now }: MergeOptions): void {
  const later = archive.all<FileCopy & Pick<StoredFile, 'id' | 'gone' | 'goneAt' | 'endSeen'> & { listId: number }>(
    `SELECT ours.id, ours.list_id AS listId, ours.name, their_version.content, their_version.mtime, their_version.mode,
       theirs.gone, theirs.gone_at AS goneAt, theirs.end_seen AS endSeen
     FROM twin_files CROSS JOIN files AS ours ON ours.id = our_id CROSS JOIN other.files AS theirs ON theirs.id = their_id
     CROSS JOIN versions AS our_version ON our_version.id = ours.version_id
     CROSS JOIN other.versions AS their_version ON their_version.id = theirs.version_id
     WHERE (? OR ours.gone IS NOT NULL) AND iif(our_version.content = their_version.content,
       ${certaintyOf('theirs')} > ${certaintyOf('ours')},
       (their_version.mtime, their_version.content) > (our_version.mtime, our_version.content))`,
    Number(repairing),
  );
  for (const file of later) {
    const sql = 'SELECT id FROM versions WHERE file_id = ? AND content = ? ORDER BY mtime DESC';
    const [versionId = 0] = archive.column<number>(sql, file.id, file.content);
    makeLast(archive, [file.id, file.listId, versionId], file);
    setGone(archive, file.id, file.gone ?? 'list', file.goneAt ?? now, Boolean(file.endSeen));
  }
}

function joinTwins(archive: Archive, copy: Archive, { from, here }: MergeOptions): void {
  const renamed = archive.rows<[string, string]>(
    'theirs.identity, ours.identity',
    `twin_files JOIN other.tasks AS theirs ON theirs.file_id = their_id JOIN tasks AS ours ON ours.file_id = our_id`,
  );
  for (const [theirs, ours] of renamed) joinIdentities(archive, theirs, ours);
  archive.run(
    `UPDATE lists SET high_id = max(lists.high_id, theirs.high_id), active_at = max(lists.active_at, theirs.active_at),
       stamp = iif(lists.withheld, lists.stamp, NULL), machine = min(lists.machine, ${MACHINE}),
       left_by = iif(lists.left_at IS NULL, NULL, coalesce(lists.left_by, theirs.left_by)), dir_id = coalesce(lists.dir_id, theirs.dir_id)
     FROM twin_lists JOIN other.lists AS theirs ON theirs.id = their_id WHERE lists.id = our_id`,
    { from: from ?? null, here },
  );
  const differing = archive.all<{ ourId: number; theirId: number }>(
    `SELECT our_id AS ourId, their_id AS theirId FROM twin_lists JOIN lists AS ours ON ours.id = our_id JOIN other.lists AS theirs ON theirs.id = their_id
     WHERE (ours.title, ours.projects, ours.sessions) IS NOT (theirs.title, theirs.projects, theirs.sessions)`,
  );
  for (const { ourId, theirId } of differing) {
    const theirs = originOfRow(copy, rowById(copy, theirId) as ListRow);
    changeOrigin(archive, ourId, (ours) => mergeOrigins(ours, { ...theirs, title: ours.title || theirs.title }));
  }
}

/** Pins and deliberate tombstones always come along. Bookmarks never do, so that transcripts are read again. */
function copyNotes(archive: Archive, shifts: Shifts, { repairing }: MergeOptions): void {
  for (const mark of archive.all<Mark>('SELECT kind, subject, value, at FROM other.marks')) mergeMark(archive, mark);
  archive.run(
    `INSERT INTO tombstones SELECT * FROM other.tombstones WHERE kind != 'local' OR ?
     ON CONFLICT DO UPDATE SET until = max(until, excluded.until)`,
    Number(repairing),
  );
  if (!repairing) return;
  for (const table of ['refreshes', 'sessions', 'flags'])
    archive.run(`INSERT OR IGNORE INTO ${table} SELECT * FROM other.${table}`);
  archive.run(`INSERT OR ${shifts.lists === 0 ? 'REPLACE' : 'IGNORE'} INTO properties SELECT * FROM other.properties`);
  copyRows(archive, 'runs', { id: `theirs.id + ${shifts.runs}` }, 'WHERE at > (SELECT coalesce(max(at), 0) FROM runs)');
  copyRows(
    archive,
    'events',
    { run_id: `run_id + ${shifts.runs}` },
    `WHERE run_id + ${shifts.runs} IN (SELECT id FROM runs)`,
  );
}

/** Runs inside a transaction. `copy` is the attached archive. */
export function merge(archive: Archive, copy: Archive, options: MergeOptions): Merged {
  const twins = findTwins(archive);
  const shifts = shiftsIn(archive);
  for (const table of ['twin_lists', 'twin_files'])
    archive.run(`CREATE TEMP TABLE ${table} (their_id INTEGER PRIMARY KEY, our_id INTEGER UNIQUE)`);
  archive.run('INSERT INTO twin_lists SELECT value ->> 0, value ->> 1 FROM json_each(?)', JSON.stringify([...twins]));
  archive.run(
    `INSERT INTO twin_files SELECT theirs.id, ours.id FROM twin_lists CROSS JOIN other.files AS theirs ON theirs.list_id = their_id
     CROSS JOIN files AS ours ON ours.list_id = our_id AND ours.name = theirs.name`,
  );
  const lists = copyLists(archive, shifts, options);
  const { tasks, versions } = copyFiles(archive, shifts);
  takeLaterStates(archive, options);
  joinTwins(archive, copy, options);
  copyNotes(archive, shifts, options);
  for (const table of ['twin_lists', 'twin_files']) archive.run(`DROP TABLE ${table}`);
  return { lists, known: twins.size, tasks, versions };
}
