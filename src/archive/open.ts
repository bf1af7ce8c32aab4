import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type Database from 'better-sqlite3';
import { codeOf, Failure, ignoringErrors } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { forFolderOwner } from '../system/ownership.ts';
import { Archive, ArchiveFailure } from './archive.ts';
import { writeBackup } from './backups.ts';
import { loadDriver } from './driver.ts';
import { mendFormat1, needsMending } from './mend-format-1.ts';
import { APPLICATION_ID, MIGRATIONS } from './schema.ts';

export const archiveFile = (dataDir: string): string => path.join(dataDir, 'archive.db');

/** Makes the data directory private, unless it is somebody's folder with other things in it. */
export function makeDataDir(dataDir: string): void {
  forFolderOwner(dataDir, () => fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 }));
  if (fs.readdirSync(dataDir).length === 0) fs.chmodSync(dataDir, 0o700);
}

/** Makes an empty private file, whose mode SQLite then gives to the files that it keeps beside it. */
export function touchPrivate(file: string): void {
  ignoringErrors(['EEXIST'], () => forFolderOwner(file, () => fs.writeFileSync(file, '', { flag: 'wx', mode: 0o600 })));
  if (fs.statSync(file).mode & 0o077) fs.chmodSync(file, 0o600);
}

function versionOf(db: Database.Database, file: string): number {
  const { version, id, tables } = db
    .prepare(
      `SELECT user_version AS version, application_id AS id, (SELECT count(*) FROM sqlite_master) AS tables
       FROM pragma_user_version, pragma_application_id`,
    )
    .get() as { version: number; id: number; tables: number };
  if (version > MIGRATIONS.length) {
    throw new Failure(`The archive ${file} has format ${version}, from a newer taskkeeper. It is untouched: upgrade.`);
  }
  if (tables > 0 && id !== APPLICATION_ID) throw new Failure(`${file} is not a taskkeeper archive. It is untouched.`);
  return version;
}

/** Brings an archive to the current format in one transaction, so that a kill leaves it as it was. */
function upgrade(db: Database.Database, archive: Archive, backUp: boolean): void {
  archive.write(() => {
    // Asked again under the lock: another process may have done it.
    const version = versionOf(db, archive.file);
    if (backUp && version > 0 && version < MIGRATIONS.length) writeBackup(archive.file, `format-${version}`);
    for (const step of MIGRATIONS.slice(version)) db.exec(step);
    db.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
    if (version > 0) mendFormat1(archive, Date.now());
  });
}

export interface OpenOptions {
  file: string;
  home: string;
  /** Only a writer creates the archive, or brings it to the current format. */
  write: boolean;
  /** How long to wait for another process's write lock. */
  waitMs?: number | undefined;
}

/** Opens a private copy that `write` makes, whose files are unlinked at once, so that it goes with the process. */
function openDisposableCopy(write: (copy: string) => void): Database.Database {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'taskkeeper-'));
  try {
    write(archiveFile(folder));
    return new (loadDriver())(archiveFile(folder)).exec('PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF');
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** SQLite cannot read a database in WAL mode from a folder where it cannot make its own files. */
function openWithoutWriting(file: string, timeout: number): Database.Database {
  const db = new (loadDriver())(file, { timeout });
  try {
    db.pragma('user_version');
    return db;
  } catch (error) {
    db.close();
    if (!/^SQLITE_(CANTOPEN|READONLY)/.test(codeOf(error))) throw error;
    return openDisposableCopy((copy) => {
      for (const suffix of ['', '-wal'].filter((ending) => fs.existsSync(file + ending))) {
        fs.writeFileSync(copy + suffix, fs.readFileSync(file + suffix));
      }
    });
  }
}

export function openArchive({ file, home, write, waitMs = 30 * SECOND }: OpenOptions): Archive {
  const Driver = loadDriver();
  let db: Database.Database | undefined;
  try {
    if (write) {
      makeDataDir(path.dirname(file));
      touchPrivate(file);
    }
    const exists = write || (fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > 0;
    if (write) db = new Driver(file, { timeout: waitMs });
    else db = exists ? openWithoutWriting(file, waitMs) : new Driver(':memory:');
    const outdated = versionOf(db, file) < MIGRATIONS.length;
    if (write) {
      // On macOS only `fullfsync` reaches the platter.
      db.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
        PRAGMA journal_size_limit = 4194304; PRAGMA journal_mode = WAL`);
    } else if (outdated && exists) {
      const original = db;
      db = openDisposableCopy((copy) => original.prepare('VACUUM INTO ?').run(copy));
      original.close();
    }
    db.exec('PRAGMA cache_size = -4000');
    const archive = new Archive(db, file, home, exists);
    if (outdated || (write && needsMending(archive))) upgrade(db, archive, write);
    return archive;
  } catch (error) {
    db?.close();
    throw error instanceof Failure ? error : new ArchiveFailure(file, error);
  }
}
