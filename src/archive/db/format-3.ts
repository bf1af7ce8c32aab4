// The tables of format 3, and how those of format 2 are carried over. docs/archive.md describes them.

/** The last cell of every row, by which a row on a loose page says which table it is from. No name is a blob. */
export const tagOf = (table: string): Buffer => Buffer.from(`3:${table}`);

/** SQLite notices that the last page of a long row is lost only by this constraint. */
function tag(table: string): string {
  const literal = `x'${tagOf(table).toString('hex')}'`;
  return `row_of BLOB NOT NULL DEFAULT ${literal} CHECK (row_of = ${literal})`;
}

/** The unique indexes of `lists` and `files` have the tag too, since their entries can stand in for a lost row. */
const TABLES = `
  CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT,
    name TEXT NOT NULL,
    generation INTEGER NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT,
    projects TEXT NOT NULL DEFAULT '[]',
    sessions TEXT NOT NULL DEFAULT '[]',
    origin_details TEXT,
    machine TEXT,
    high_id INTEGER NOT NULL DEFAULT 0,
    watermark INTEGER NOT NULL DEFAULT 0,
    raised_at REAL,
    erased_tasks INTEGER NOT NULL DEFAULT 0,
    active_at REAL NOT NULL,
    dir_id TEXT,
    stamp TEXT,
    listed_at INTEGER,
    seen_tick REAL NOT NULL DEFAULT 0,
    arrived_at REAL,
    left_at REAL,
    left_by TEXT,
    purge_noticed_at REAL,
    withheld INTEGER NOT NULL DEFAULT 0,
    unvetted TEXT,
    ${tag('lists')},
    UNIQUE (name, generation, row_of)
  );
  CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    list_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    version_id INTEGER,
    outranks REAL,
    seen_mtime REAL,
    inherited INTEGER,
    gone TEXT,
    gone_at REAL,
    certainty TEXT,
    after_raise INTEGER,
    end_seen INTEGER,
    erasure_owed TEXT,
    ${tag('files')},
    UNIQUE (list_id, name, row_of)
  );
  CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    file_id INTEGER NOT NULL,
    source TEXT NOT NULL,
    mtime REAL NOT NULL,
    mode INTEGER NOT NULL,
    content BLOB NOT NULL,
    ${tag('versions')}
  );
  CREATE TABLE tasks (
    file_id INTEGER PRIMARY KEY,
    list_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    uid TEXT,
    identity TEXT,
    status TEXT NOT NULL,
    status_at REAL NOT NULL,
    changed_at REAL NOT NULL,
    moved_at REAL,
    subject TEXT NOT NULL,
    folded TEXT NOT NULL,
    ${tag('tasks')}
  );
  CREATE TABLE marks (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    value TEXT,
    at REAL NOT NULL,
    ${tag('marks')},
    PRIMARY KEY (kind, subject)
  ) WITHOUT ROWID;
  CREATE TABLE tombstones (
    hash TEXT NOT NULL,
    kind TEXT NOT NULL,
    since REAL NOT NULL,
    until REAL NOT NULL,
    pending INTEGER NOT NULL,
    ${tag('tombstones')},
    PRIMARY KEY (hash, kind, since)
  ) WITHOUT ROWID;
  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    list TEXT NOT NULL,
    project TEXT,
    seen_at REAL NOT NULL,
    process TEXT,
    follows TEXT,
    assigned_at REAL,
    ${tag('sessions')}
  ) WITHOUT ROWID;
  CREATE TABLE refreshes (
    name TEXT PRIMARY KEY,
    set_to REAL NOT NULL,
    found REAL NOT NULL,
    touched_at REAL NOT NULL,
    ${tag('refreshes')}
  ) WITHOUT ROWID;
  CREATE TABLE transcripts (
    path_hash TEXT PRIMARY KEY,
    list TEXT NOT NULL,
    size INTEGER NOT NULL,
    mtime REAL NOT NULL,
    inode REAL NOT NULL,
    read_to INTEGER NOT NULL,
    ranges TEXT NOT NULL,
    ${tag('transcripts')}
  );
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    at REAL NOT NULL,
    copied INTEGER NOT NULL,
    ${tag('runs')}
  );
  CREATE TABLE events (
    run_id INTEGER NOT NULL,
    subject TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    list_uid TEXT,
    touched_at REAL,
    ${tag('events')}
  );
  CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL, ${tag('properties')}) WITHOUT ROWID;`;

const INDEXES = `
  CREATE INDEX lists_withheld ON lists (name) WHERE withheld;
  CREATE INDEX lists_unvetted ON lists (name) WHERE unvetted IS NOT NULL;
  CREATE INDEX lists_on_disk ON lists (name) WHERE left_at IS NULL;
  CREATE INDEX files_present ON files (list_id, name) WHERE gone IS NULL;
  CREATE INDEX files_undecided ON files (list_id) WHERE certainty != 'final';
  CREATE INDEX files_owed ON files (list_id) WHERE erasure_owed IS NOT NULL;
  CREATE INDEX versions_by_file ON versions (file_id);
  CREATE INDEX tasks_by_list ON tasks (list_id, number, status);
  CREATE INDEX tasks_by_identity ON tasks (identity);
  CREATE INDEX tasks_copied ON tasks (identity) WHERE identity != uid;
  CREATE INDEX tasks_unfinished ON tasks (list_id) WHERE status != 'completed';
  CREATE INDEX tombstones_pending ON tombstones (kind) WHERE pending;
  CREATE INDEX tombstones_earlier ON tombstones (kind) WHERE kind = 'earlier';
  CREATE INDEX sessions_by_list ON sessions (list);
  CREATE INDEX sessions_by_process ON sessions (process);
  CREATE INDEX events_by_run ON events (run_id);`;

const OLD_TABLES =
  'lists files versions tasks tombstones pins refreshes bindings transcripts runs events flags properties'.split(' ');

/** Copies the rows of a table. `changed` has the expressions for the columns that format 2 does not have as they are. */
const copy = (table: string, same: string, changed: Record<string, string> = {}) =>
  `INSERT INTO ${table} (${[same, ...Object.keys(changed)]})
     SELECT ${[same, ...Object.values(changed)]} FROM old_${table} AS old;`;

const VERSIONS_OF_OLD_FILE = 'FROM old_versions WHERE file_id = old.id';

// Every write of an earlier release names `read_tick`. With that column renamed, such a write fails and harms nothing.
const LISTS_AND_FILES = `
  ${copy(
    'lists',
    `id, uid, name, generation, source, kind, title, projects, sessions, machine, high_id, watermark, raised_at, active_at,
     dir_id, stamp, listed_at, arrived_at, left_at, left_by, purge_noticed_at, withheld`,
    {
      seen_tick: 'read_tick',
      origin_details: `replace(origin_details, '"assigned":true', '"assignedAt":1')`,
      erased_tasks: 'iif(withheld, 0, (SELECT count(*) FROM json_each(closed_ids)))',
      unvetted: `iif(unvetted IS NULL, NULL, (SELECT json_group_object(key,
        coalesce((SELECT max(mtime) FROM old_files JOIN old_versions ON file_id = old_files.id
          WHERE list_id = old.id AND old_versions.id <= rule.value), 0)) FROM json_each(unvetted) AS rule))`,
    },
  )}
  DELETE FROM sqlite_sequence WHERE name = 'lists';
  UPDATE sqlite_sequence SET name = 'lists' WHERE name = 'old_lists';
  ${copy(
    'files',
    'id, list_id, name, version_id, seen_mtime, inherited, gone, gone_at, certainty, after_raise, end_seen',
    {
      outranks: `(SELECT max(mtime + iif(instr(content, '"completed"'), 3600000, 0)) + 1 ${VERSIONS_OF_OLD_FILE} AND id != old.version_id)`,
    },
  )}
  ${copy('versions', 'id, file_id, source, mtime, mode, content')}`;

/** A task's identity is the uid at the head of its chain of copies. */
const TASKS = `
  ${copy('tasks', 'file_id, list_id, version_id, number, uid, status, changed_at, moved_at, subject, folded', {
    identity: 'uid',
    status_at: 'iif(moved_at IS NULL, changed_at, 0)',
  })}
  WITH RECURSIVE links AS MATERIALIZED (SELECT uid, carried_from FROM old_tasks WHERE carried_from IS NOT NULL),
    ancestors (uid, ancestor) AS (
      SELECT * FROM links UNION SELECT ancestors.uid, carried_from FROM ancestors JOIN links ON links.uid = ancestor)
  UPDATE tasks SET identity = heads.identity FROM (
    SELECT uid, coalesce(min(ancestor) FILTER (WHERE ancestor NOT IN (SELECT uid FROM links)), min(ancestor)) AS identity
    FROM ancestors GROUP BY uid) AS heads
  WHERE tasks.uid = heads.uid;`;

const NOTES = `
  INSERT INTO marks (kind, subject, at) SELECT 'migration', '', ifnull(max(at), 0) FROM old_runs;
  INSERT INTO marks (kind, subject, value, at) SELECT 'pin', name, 'pinned', 0 FROM old_pins;
  INSERT INTO marks (kind, subject, value, at)
    SELECT 'closed', identity, 'dismissed', max(max(dismissed_at, old.changed_at)) FROM old_tasks AS old JOIN tasks USING (file_id)
    WHERE dismissed_at IS NOT NULL AND old.moved_at IS NULL AND identity IS NOT NULL GROUP BY identity;
  INSERT OR IGNORE INTO marks (kind, subject, value, at)
    SELECT 'closed', uid || '-' || key, value, 0 FROM old_lists, json_each(closed_ids) WHERE withheld;
  ${copy('tombstones', 'hash, since', {
    until: 'at',
    kind: "iif(deliberate, 'earlier', 'local')",
    pending:
      "EXISTS (SELECT 1 FROM old_flags UNION SELECT 1 FROM old_properties WHERE name = 'staleBackups' AND value != '[]')",
  })}
  INSERT INTO sessions (id, list, project, seen_at) SELECT * FROM old_bindings;
  UPDATE sessions SET process = recent.value ->> 'process', follows = recent.value ->> 'previous'
    FROM json_each((SELECT value FROM old_properties WHERE name = 'recentSessions')) AS recent
    WHERE sessions.id = recent.value ->> 'session';
  ${copy('refreshes', 'name, set_to, found, touched_at')}
  ${copy('transcripts', 'path_hash, list, size, mtime, inode, read_to, ranges')}
  ${copy('runs', 'id, job, at, copied')}
  ${copy('events', 'run_id, subject, action, reason, list_uid, touched_at')}
  ${copy('properties', 'name, value')}
  DELETE FROM properties WHERE name IN ('recentSessions', 'uid');`;

/** A new archive, which has no need of the earlier steps. */
export const NEW_ARCHIVE = `${TABLES} ${INDEXES} INSERT INTO properties (name, value) VALUES ('createdAt', unixepoch() * 1000);`;

export const FORMAT_3 = [
  ...OLD_TABLES.map((table) => `ALTER TABLE ${table} RENAME TO old_${table};`),
  TABLES,
  LISTS_AND_FILES,
  TASKS,
  NOTES,
  ...OLD_TABLES.map((table) => `DROP TABLE old_${table};`),
  INDEXES,
].join('\n');
