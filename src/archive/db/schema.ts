import { FORMAT_3 } from './format-3.ts';

/** "TKPR", in the file's header. */
export const APPLICATION_ID = 0x544b5052;

/** Step N takes an archive from format N to N + 1. A released step never changes: add another, and a fixture for it. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    generation INTEGER NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT,
    projects TEXT NOT NULL DEFAULT '[]',
    sessions TEXT NOT NULL DEFAULT '[]',
    high_id INTEGER NOT NULL DEFAULT 0,
    active_at REAL NOT NULL,
    dir_id TEXT,
    stamp TEXT,
    read_tick REAL NOT NULL DEFAULT 0,
    arrived_at REAL,
    left_at REAL,
    left_by TEXT,
    purge_noticed_at REAL,
    UNIQUE (name, generation)
  );
  CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    list_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    version_id INTEGER,
    gone TEXT,
    gone_at REAL,
    UNIQUE (list_id, name)
  );
  CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    file_id INTEGER NOT NULL,
    source TEXT NOT NULL,
    mtime REAL NOT NULL,
    mode INTEGER NOT NULL,
    content BLOB NOT NULL
  );
  CREATE INDEX versions_by_file ON versions (file_id);
  CREATE TABLE tasks (
    file_id INTEGER PRIMARY KEY,
    list_id INTEGER NOT NULL,
    version_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    status TEXT NOT NULL,
    changed_at REAL NOT NULL,
    subject TEXT NOT NULL,
    folded TEXT NOT NULL
  );
  CREATE INDEX tasks_by_list ON tasks (list_id, number, status);
  CREATE TABLE tombstones (hash TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
  CREATE TABLE pins (name TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE refreshes (
    name TEXT PRIMARY KEY,
    set_to REAL NOT NULL,
    found REAL NOT NULL,
    touched_at REAL NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE bindings (
    session TEXT PRIMARY KEY,
    list TEXT NOT NULL,
    project TEXT,
    seen_at REAL NOT NULL
  ) WITHOUT ROWID;
  CREATE TABLE transcripts (
    path_hash TEXT PRIMARY KEY,
    list TEXT NOT NULL,
    size INTEGER NOT NULL,
    mtime REAL NOT NULL,
    inode REAL NOT NULL,
    read_to INTEGER NOT NULL,
    ranges TEXT NOT NULL
  );
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    job TEXT NOT NULL,
    at REAL NOT NULL,
    copied INTEGER NOT NULL
  );
  CREATE TABLE events (run_id INTEGER NOT NULL, subject TEXT NOT NULL, action TEXT NOT NULL, reason TEXT NOT NULL);
  CREATE INDEX events_by_run ON events (run_id);
  CREATE TABLE flags (name TEXT PRIMARY KEY) WITHOUT ROWID;
  `,
  `
  ALTER TABLE lists ADD COLUMN uid TEXT;
  ALTER TABLE lists ADD COLUMN machine TEXT;
  ALTER TABLE lists ADD COLUMN origin_details TEXT;
  ALTER TABLE lists ADD COLUMN withheld INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE lists ADD COLUMN unvetted TEXT;
  ALTER TABLE lists ADD COLUMN watermark INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE lists ADD COLUMN raised_at REAL;
  ALTER TABLE lists ADD COLUMN closed_ids TEXT;
  ALTER TABLE lists ADD COLUMN listed_at INTEGER;
  CREATE INDEX lists_withheld ON lists (name) WHERE withheld;
  CREATE INDEX lists_unvetted ON lists (name) WHERE unvetted IS NOT NULL;
  CREATE INDEX lists_on_disk ON lists (name) WHERE left_at IS NULL;
  CREATE INDEX lists_without_uid ON lists (name) WHERE uid IS NULL;

  ALTER TABLE files ADD COLUMN seen_mtime REAL;
  ALTER TABLE files ADD COLUMN inherited INTEGER;
  ALTER TABLE files ADD COLUMN certainty TEXT;
  ALTER TABLE files ADD COLUMN after_raise INTEGER;
  ALTER TABLE files ADD COLUMN end_seen INTEGER;
  CREATE INDEX files_present ON files (list_id, name) WHERE gone IS NULL;
  CREATE INDEX files_undecided ON files (list_id) WHERE certainty != 'final';
  CREATE INDEX files_unjudged ON files (list_id) WHERE gone != 'list' AND certainty IS NULL;

  ALTER TABLE tasks ADD COLUMN uid TEXT;
  ALTER TABLE tasks ADD COLUMN carried_from TEXT;
  ALTER TABLE tasks ADD COLUMN moved_at REAL;
  ALTER TABLE tasks ADD COLUMN dismissed_at REAL;
  CREATE INDEX tasks_carried ON tasks (carried_from) WHERE carried_from IS NOT NULL;
  CREATE INDEX tasks_unfinished ON tasks (list_id) WHERE status != 'completed' AND moved_at IS NULL AND dismissed_at IS NULL;
  CREATE INDEX tasks_without_uid ON tasks (list_id) WHERE uid IS NULL;

  ALTER TABLE events ADD COLUMN list_uid TEXT;
  ALTER TABLE events ADD COLUMN touched_at REAL;
  CREATE INDEX bindings_by_list ON bindings (list);

  ALTER TABLE tombstones RENAME TO timeless_tombstones;
  CREATE TABLE tombstones (
    hash TEXT NOT NULL,
    since REAL NOT NULL,
    at REAL NOT NULL,
    deliberate INTEGER NOT NULL,
    PRIMARY KEY (hash, since)
  ) WITHOUT ROWID;
  INSERT INTO tombstones SELECT hash, 0, at, 1 FROM timeless_tombstones;
  DROP TABLE timeless_tombstones;

  CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  INSERT INTO properties SELECT 'clock', json_object('last', at, 'believed', at, 'doubted', json_array())
    FROM (SELECT coalesce((SELECT at FROM runs ORDER BY id DESC), (SELECT max(arrived_at) FROM lists)) AS at)
    WHERE at IS NOT NULL;
  INSERT INTO properties VALUES ('uid', json_quote(lower(hex(randomblob(16)))));
  INSERT INTO properties SELECT 'createdAt', coalesce(min(arrived_at), unixepoch() * 1000) FROM lists;
  INSERT INTO properties SELECT 'hookAt', max(seen_at) FROM bindings HAVING count(*) > 0;
  `,
  FORMAT_3,
];
