import fs from 'node:fs';
import path from 'node:path';
import type Database from 'better-sqlite3';
import { Failure, ignoringErrors } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { Archive, ArchiveFailure } from './archive.ts';
import { loadDriver } from './driver.ts';
import { APPLICATION_ID, MIGRATIONS } from './schema.ts';

export const archiveFile = (dataDir: string): string => path.join(dataDir, 'archive.db');

/** Makes the data directory private, unless it is somebody's folder with other things in it. */
export function makeDataDir(dataDir: string): void {
  fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  if (fs.readdirSync(dataDir).length === 0) fs.chmodSync(dataDir, 0o700);
}

/** Makes an empty private file, whose mode SQLite then gives to the files that it keeps beside it. */
export function touchPrivate(file: string): void {
  ignoringErrors(['EEXIST'], () => fs.writeFileSync(file, '', { flag: 'wx', mode: 0o600 }));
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

function upgrade(db: Database.Database, file: string): void {
  const steps = db.transaction(() => {
    for (const step of MIGRATIONS.slice(versionOf(db, file))) db.exec(step);
    db.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${MIGRATIONS.length}`);
  });
  steps.immediate();
}

export interface OpenOptions {
  file: string;
  home: string;
  /** Only a writer creates the archive. */
  write: boolean;
  /** How long to wait for another process's write lock. */
  waitMs?: number | undefined;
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
    db = new Driver(exists ? file : ':memory:', { timeout: waitMs });
    const version = versionOf(db, file);
    // On macOS only `fullfsync` reaches the platter.
    db.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
      PRAGMA cache_size = -4000; PRAGMA journal_size_limit = 4194304`);
    if (write) db.exec('PRAGMA journal_mode = WAL');
    if (version < MIGRATIONS.length) upgrade(db, file);
    return new Archive(db, file, home, exists);
  } catch (error) {
    db?.close();
    throw error instanceof Failure ? error : new ArchiveFailure(file, error);
  }
}
