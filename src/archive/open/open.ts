import fs from 'node:fs';
import path from 'node:path';
import type Database from 'better-sqlite3';
import { codeOf, Failure } from '../../model/errors.ts';
import { SECOND, timeInName } from '../../model/time.ts';
import { Archive, ArchiveFailure, damageIn } from '../db/archive.ts';
import { backUp, innerBackupDirs } from '../db/backup-file.ts';
import { archiveFile, makeDataDir, touchPrivate } from '../db/data-dir.ts';
import { loadDriver } from '../db/driver.ts';
import { NEW_ARCHIVE } from '../db/format-3.ts';
import { APPLICATION_ID, MIGRATIONS } from '../db/schema.ts';
import { bytesWithWal, walOf } from '../db/wal.ts';
import { upgradeRows } from './upgrade-rows.ts';

export class NewerFormat extends Failure {}

export function refuseIfNewer(file: string, version: number): void {
  if (version <= MIGRATIONS.length) return;
  throw new NewerFormat(
    `The archive ${file} has format ${version}, from a newer taskkeeper. It is untouched: upgrade.`,
  );
}

function versionOf(db: Database.Database, file: string): number {
  const { version, id, tables } = db
    .prepare(
      `SELECT user_version AS version, application_id AS id, (SELECT count(*) FROM sqlite_master) AS tables
       FROM pragma_user_version, pragma_application_id`,
    )
    .get() as { version: number; id: number; tables: number };
  if (tables > 0 && id !== APPLICATION_ID) throw damageIn(file, 'it is not a taskkeeper archive');
  refuseIfNewer(file, version);
  return version;
}

const headerOfFormat = (format: number) =>
  `PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${format};`;

/** The copy from an earlier migration may hold what this archive lacks, so it stays, under a dated name. */
function backUpBeforeMigration(file: string, format: number): void {
  const stem = `${innerBackupDirs(path.dirname(file))[0]}/format-${format}`;
  const [copy, earlier] = [`${stem}.db`, `${stem}-${timeInName(Date.now())}.db`];
  const hasEarlier = fs.existsSync(copy);
  if (hasEarlier) fs.renameSync(copy, earlier);
  backUp(file, copy);
  // A migration that was cut short has left the same bytes.
  if (hasEarlier && fs.readFileSync(earlier).equals(fs.readFileSync(copy))) fs.rmSync(earlier);
}

/** Brings an archive to the current format in one transaction, so that a kill leaves it as it was. */
function upgrade(db: Database.Database, archive: Archive, withBackup: boolean): void {
  archive.write(() => {
    // Asked again under the lock: another process may have done it.
    const version = versionOf(db, archive.file);
    archive.wasMigratedOnOpening = version > 0 && version < MIGRATIONS.length;
    if (withBackup && archive.wasMigratedOnOpening) backUpBeforeMigration(archive.file, version);
    for (const step of version === 0 ? [NEW_ARCHIVE] : MIGRATIONS.slice(version)) db.exec(step);
    db.exec(headerOfFormat(MIGRATIONS.length));
    if (!archive.wasMigratedOnOpening) return;
    upgradeRows(archive, Date.now());
    // Earlier formats gave a pin no time. In the archive itself it holds now, so no unpin from before takes it away.
    if (withBackup) archive.run("UPDATE marks SET at = ? WHERE kind = 'pin'", Date.now());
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

export type ArchiveName = Pick<OpenOptions, 'file' | 'home'>;

/** Where a file's header says whether it uses a WAL, which a database in memory cannot. */
const [WAL_FLAGS_START, WAL_FLAGS_END] = [18, 20];

/** A private copy lives in memory, so that it goes with the process however that ends. */
function openInMemory(bytes: Buffer): Database.Database {
  const Driver = loadDriver();
  return bytes.length < WAL_FLAGS_END
    ? new Driver(':memory:')
    : new Driver(bytes.fill(1, WAL_FLAGS_START, WAL_FLAGS_END));
}

/** A private archive of the current format, from the bytes of one of any format, or empty. `file` is what messages call it. */
export function openPrivateArchive({ file, home }: ArchiveName, bytes: Buffer = Buffer.alloc(0)): Archive {
  let db: Database.Database | undefined;
  try {
    db = openInMemory(bytes);
    const archive = new Archive(db, file, home, true);
    if (versionOf(db, file) < MIGRATIONS.length) upgrade(db, archive, false);
    return archive;
  } catch (error) {
    db?.close();
    throw error instanceof Failure ? error : new ArchiveFailure(file, error);
  }
}

/** The empty tables of a format, in memory, for salvage to fill. */
export function emptyArchiveOfFormat({ file, home }: ArchiveName, format: number): Archive {
  const tables = format === MIGRATIONS.length ? NEW_ARCHIVE : MIGRATIONS.slice(0, format).join('');
  return new Archive(new (loadDriver())(':memory:').exec(tables + headerOfFormat(format)), file, home, true);
}

/** NFS, SMB, CIFS, SMB2 and 9P, as Linux numbers them. A WAL needs all its users on one machine. */
const NETWORK_FILE_SYSTEMS = [0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x01021997];

const journalModeFor = (file: string) =>
  NETWORK_FILE_SYSTEMS.includes(fs.statfsSync(file).type >>> 0) ? 'DELETE' : 'WAL';

/** SQLite cannot read a database in WAL mode from a folder where it cannot make its own files. */
function openWithoutWriting(file: string, options: Database.Options): Database.Database {
  let db: Database.Database | undefined;
  try {
    db = new (loadDriver())(file, options);
    db.pragma('user_version');
    return db;
  } catch (error) {
    db?.close();
    if (!/^SQLITE_(CANTOPEN|READONLY)/.test(codeOf(error))) throw error;
    return openInMemory(bytesWithWal(file));
  }
}

/** The bytes of a database that may be in use, as of its last commit. Its files stay as they are. */
export function snapshotOf(file: string): Buffer {
  if (!fs.existsSync(walOf(file))) return fs.readFileSync(file);
  const db = openWithoutWriting(file, { readonly: true });
  try {
    return db.serialize();
  } finally {
    db.close();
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
    else db = exists ? openWithoutWriting(file, { timeout: waitMs }) : new Driver(':memory:');
    const outdated = versionOf(db, file) < MIGRATIONS.length;
    if (write) {
      // On macOS only `fullfsync` reaches the platter. Free pages are zeroed, so that salvage finds no old rows in them.
      db.exec(`PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
        PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4194304; PRAGMA journal_mode = ${journalModeFor(file)}`);
    } else if (outdated && exists) {
      const original = db;
      db = openInMemory(original.serialize());
      original.close();
    }
    db.exec('PRAGMA cache_size = -4000');
    const archive = new Archive(db, file, home, exists);
    if (outdated) upgrade(db, archive, write && file === archiveFile(path.dirname(file)));
    return archive;
  } catch (error) {
    db?.close();
    throw error instanceof Failure ? error : new ArchiveFailure(file, error);
  }
}
