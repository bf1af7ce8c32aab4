// Which backups are this data directory's. The record is a file of its own, so that it outlives the archive and is in no
// export. Nothing here touches a folder outside the data directory, which may stall or fail.

import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../model/collections.ts';
import { HOUR, timeFromName, timeInName } from '../../model/time.ts';
import { sha256 } from '../../system/digest.ts';
import { fieldsIn, readIfPossible } from '../../system/files.ts';
import { replaceFile } from '../../system/replace-file.ts';
import { dirIdOf, realSystem } from '../../system/system.ts';
import type { Archive } from '../db/archive.ts';
import { innerBackupDirs } from '../db/backup-file.ts';
import { filesIn } from '../db/data-dir.ts';
import { markOn, setMark } from '../notes/marks.ts';
import { property, setProperty } from '../notes/properties.ts';
import { allTombstones, lastEarlierTombstone, tombstonesByHash } from '../notes/tombstones.ts';

export interface BackupSettings {
  /** Unset for the folder in the data directory. */
  dir: string | undefined;
  keep: number;
  /** What release 0.2.0 ended this data directory's backups in. Without a machine id, other machines had the same. */
  earlierTag: string;
  hasMachineId: boolean;
  host: string;
}

/** A folder outside the data directory, as it was when last visited. */
export interface BackupFolder {
  dir: string;
  /** Those of this owner's backups. */
  names: string[];
  /** Its identity, which tells the folder under another path from a copy of it. */
  directory?: string;
  /** How many backups of other owners it holds. */
  others?: number;
  /** Why it could not be reached. */
  away?: string | undefined;
  /** Set while an erasure has yet to reach it: that erasure's id among the tombstones. */
  owed?: string | undefined;
  /** Until a copy of a data directory first reaches the folder: the original, whose marker shows that it is there. */
  formerOwner?: string | undefined;
}

export interface BackupRecord {
  /** Random. It ends the names of backups, and of the marker in each folder. */
  owner: string;
  /** The identity of the data directory. A copy has another, and so is a new owner. */
  directory: string;
  folders: BackupFolder[];
  /** The id of the last erasure. An archive that lacks it is older than they are. */
  lastErasure?: string | undefined;
}

const OWNER_LENGTH = 12;
const DAILY = /^archive-\d{4}-\d\d-\d\dT\d{9}Z-([0-9a-f]{8,12})\.db$/;
const FROM_MIGRATION = /^format-\d+(-[\dTZ-]+)?\.db$/;

export const backupName = (at: number, owner: string): string => `archive-${timeInName(at)}-${owner}.db`;

/** Undefined for a name that is not a daily backup's. */
export const ownerInName = (name: string): string | undefined => DAILY.exec(name)?.[1];

/** While this file is in a folder, the folder is the one that was backed up to, and not an empty mount point. */
export const markerName = (owner: string): string => `.taskkeeper-${owner}`;

const dataDirOf = (archive: Archive) => path.dirname(archive.file);
export const backupRecordFile = (dataDir: string): string => path.join(dataDir, 'backup-record.json');
const recordFile = (archive: Archive) => backupRecordFile(dataDirOf(archive));

export const innerBackupDir = (archive: Archive): string => innerBackupDirs(dataDirOf(archive))[0] as string;

/** Release 0.2.0 kept the paths of its backups in the archive. */
function foldersOfEarlierRelease(archive: Archive, { earlierTag }: BackupSettings): BackupFolder[] {
  const stale = property(archive, 'staleBackups') ?? [];
  const files = unique(property(archive, 'backups') ?? [], stale).filter(
    (file) =>
      path.isAbsolute(file) &&
      ownerInName(path.basename(file)) === earlierTag &&
      path.dirname(file) !== innerBackupDir(archive),
  );
  return [...Map.groupBy(files, path.dirname)].map(([dir, inDir]) => ({
    dir,
    names: inDir.map((file) => path.basename(file)),
    owed: inDir.some((file) => stale.includes(file)) ? allTombstones(archive)[0]?.hash : undefined,
  }));
}

export function readBackupRecord(archive: Archive, settings: BackupSettings): BackupRecord {
  const stored: Partial<BackupRecord> = fieldsIn(fs, recordFile(archive));
  const stats = fs.statSync(dataDirOf(archive), { throwIfNoEntry: false });
  const directory = stats ? dirIdOf(realSystem, stats) : '';
  if (stored.directory === directory) return stored as BackupRecord;
  const inherited = (stored.folders ?? [])
    .filter(({ dir }) => dir === settings.dir)
    .map(({ dir, owed, away, formerOwner = stored.owner }) => ({ dir, names: [], owed, away, formerOwner }));
  const folders = stored.owner ? inherited : foldersOfEarlierRelease(archive, settings);
  // A copy is told its marker's name before any pass has saved its record.
  const uid = stored.owner ? sha256(`${stored.owner} ${directory} ${settings.host}`) : archive.newUid();
  const owner = uid.slice(0, OWNER_LENGTH);
  return { owner, directory, folders, lastErasure: lastEarlierTombstone(archive) };
}

/** Only the holder of the remover's lock writes it. */
export function saveBackupRecord(archive: Archive, record: BackupRecord): void {
  const text = `${JSON.stringify(record, null, 2)}\n`;
  if (readIfPossible(fs, recordFile(archive))?.toString() !== text)
    replaceFile(recordFile(archive), text, { mode: 0o600 });
}

const filesInInnerDirs = (archive: Archive, pattern: RegExp) =>
  innerBackupDirs(dataDirOf(archive)).flatMap((dir) => filesIn(dir, pattern));

/** The daily backups in the data directory, wherever that came from. Only those that another owner puts there are not its own. */
export function innerBackups(archive: Archive, ending = ''): string[] {
  const files = filesInInnerDirs(archive, /./);
  return files.filter((file) => {
    const owner = file.endsWith(ending) && ownerInName(path.basename(file, ending));
    return owner && !files.includes(path.join(path.dirname(file), markerName(owner)));
  });
}

/** The copies that migrations made, the newest format first. */
export const migrationBackups = (archive: Archive): string[] => filesInInnerDirs(archive, FROM_MIGRATION).reverse();

export const backupsIn = ({ dir, names }: BackupFolder): string[] => names.map((name) => path.join(dir, name));

/** An erasure rewrites a backup, so its name says how old it is, and its mtime does not. */
export const timeOfBackup = (file: string): number => timeFromName(path.basename(file));

/** The daily backups, the newest first. One that is dated in the future was made by a wrong clock, and counts as old. */
export function dailyBackups(archive: Archive, folders: readonly BackupFolder[], now: number): string[] {
  const order = (file: string) => timeOfBackup(file) - (timeOfBackup(file) > now + HOUR ? Number.MAX_SAFE_INTEGER : 0);
  return [...innerBackups(archive), ...folders.flatMap(backupsIn)].sort((a, b) => order(b) - order(a));
}

export const predatesLastErasure = (archive: Archive, { lastErasure }: BackupRecord): boolean =>
  lastErasure !== undefined && tombstonesByHash(archive, lastErasure).length === 0;

/** Those of some backups of which the archive is not known to hold everything, as after it was removed or replaced. */
export function unheldAmong(archive: Archive, record: BackupRecord, files: readonly string[]): string[] {
  if (predatesLastErasure(archive, record)) return [...files];
  const held = new Set(property(archive, 'backups')?.map(timeOfBackup));
  return files.filter((file) => !held.has(timeOfBackup(file)));
}

/** An archive that was migrated, or has taken in a migration's copy, has a mark of that. */
export const unheldMigrationBackups = (archive: Archive): string[] =>
  markOn(archive, 'migration', '') ? [] : migrationBackups(archive);

export function holdMigrationBackups(archive: Archive): void {
  if (unheldMigrationBackups(archive).length > 0)
    setMark(archive, { kind: 'migration', subject: '', value: null, at: 0 });
}

/** Every backup on record of which the archive may lack something. */
export const unheldBackups = (archive: Archive, record: BackupRecord, now: number): string[] => [
  ...unheldAmong(archive, record, dailyBackups(archive, record.folders, now)),
  ...unheldMigrationBackups(archive),
];

/** Notes whether the archive holds all that some backups do. */
export function setHeld(archive: Archive, files: readonly string[], held: boolean): void {
  if (files.length === 0) return;
  const times = new Set(files.map(timeOfBackup));
  const others = (property(archive, 'backups') ?? []).filter((name) => !times.has(timeOfBackup(name)));
  setProperty(archive, 'backups', held ? [...others, ...Array.from(times, timeInName)] : others);
}
