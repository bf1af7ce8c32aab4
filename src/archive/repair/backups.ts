// Makes the daily backup, and drops those that a newer one covers.

import fs from 'node:fs';
import path from 'node:path';
import { DAY, HOUR } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { backUp, queryBackup } from '../db/backup-file.ts';
import { tombstonesByHash } from '../notes/tombstones.ts';
import {
  identityOfFolder,
  markFolder,
  otherOwnersBackups,
  outerBackupDir,
  reachableFolders,
} from './backup-folders.ts';
import type { BackupRecord, BackupSettings } from './backup-record.ts';
import {
  backupName,
  dailyBackups,
  holdMigrationBackups,
  innerBackupDir,
  innerBackups,
  predatesLastErasure,
  saveBackupRecord,
  setHeld,
  timeOfBackup,
  unheldAmong,
  unheldMigrationBackups,
} from './backup-record.ts';
import { covers } from './coverage.ts';
import { withArchiveToRead } from './other-archive.ts';

/** A pass that comes at the same hour each day must not be just too early. */
const BACKUP_EVERY = DAY - HOUR;

const isDueAmong = (files: readonly string[], now: number) =>
  !files.some((file) => Math.abs(now - timeOfBackup(file)) < BACKUP_EVERY);

function makeBackup(archive: Archive, dir: string, { owner }: BackupRecord, now: number): string {
  const name = backupName(now, owner);
  // Noted first, so that the backup knows of itself.
  setHeld(archive, [name], true);
  backUp(archive.file, path.join(dir, name));
  return name;
}

export function backUpInDataDir(archive: Archive, record: BackupRecord, now: number): void {
  if (!isDueAmong(innerBackups(archive), now)) return;
  saveBackupRecord(archive, record);
  makeBackup(archive, innerBackupDir(archive), record, now);
}

/** Says whether the folder is there. One that has never been used is made. */
function backUpOutside(archive: Archive, record: BackupRecord, dir: string, now: number): boolean {
  let folder = record.folders.find((one) => one.dir === dir);
  if (folder?.away) return false;
  if (!folder) {
    markFolder(dir, record.owner);
    folder = { dir, names: [], directory: identityOfFolder(dir), others: otherOwnersBackups(dir, record.owner).length };
    record.folders.push(folder);
    saveBackupRecord(archive, record);
  }
  if (isDueAmong(folder.names, now)) folder.names.push(makeBackup(archive, dir, record, now));
  saveBackupRecord(archive, record);
  return true;
}

/** An erasure is noted in every backup, so one that is put back with its record can still be told to be behind. */
function lacksRequestsOf(archive: Archive, file: string): boolean {
  const requests = queryBackup(file, "SELECT hash FROM tombstones WHERE kind = 'asked'") ?? [];
  return requests.some((hash) => tombstonesByHash(archive, String(hash)).length === 0);
}

/** Notes that the archive holds what its backups do, where their content shows that. */
export function noteCoveredBackups(archive: Archive, record: BackupRecord, now: number): void {
  if (predatesLastErasure(archive, record)) {
    setHeld(archive, dailyBackups(archive, record.folders, now), false);
    record.lastErasure = undefined;
    saveBackupRecord(archive, record);
  }
  const newest = dailyBackups(archive, reachableFolders(record), now).slice(0, 1);
  setHeld(
    archive,
    newest.filter((file) => lacksRequestsOf(archive, file)),
    false,
  );
  if (unheldMigrationBackups(archive).every((file) => covers(archive, file, archive))) holdMigrationBackups(archive);
  const unheld = unheldAmong(archive, record, dailyBackups(archive, reachableFolders(record), now));
  setHeld(
    archive,
    unheld.filter((file) => covers(archive, file, archive)),
    true,
  );
}

/** Drops those beyond the newest `keep` that the newest covers. With none to keep, the archive itself must cover them. */
function dropOldBackups(archive: Archive, record: BackupRecord, keep: number, now: number): void {
  const files = dailyBackups(archive, reachableFolders(record), now);
  const unheld = unheldAmong(archive, record, files);
  const old = files.slice(keep).filter((file) => !unheld.includes(file));
  if (old.length === 0) return;
  const coveredBy = (holder: Archive) => old.filter((file) => covers(holder, file, archive));
  const dropped =
    keep === 0
      ? coveredBy(archive)
      : (withArchiveToRead(files[0] as string, archive.home, ({ copy }) => coveredBy(copy)) ?? []);
  for (const file of dropped) fs.rmSync(file);
  for (const folder of record.folders)
    folder.names = folder.names.filter((name) => !dropped.includes(path.join(folder.dir, name)));
  saveBackupRecord(archive, record);
  const left = dailyBackups(archive, record.folders, now).map(timeOfBackup);
  setHeld(
    archive,
    dropped.filter((file) => !left.includes(timeOfBackup(file))),
    false,
  );
  // Where the archive lacks something that a backup has, `status` is to say so.
  setHeld(
    archive,
    old.filter((file) => !dropped.includes(file) && !covers(archive, file, archive)),
    false,
  );
}

/** Makes the day's backup, in the data directory while `backup.dir` is away or fails, and only then drops old ones. */
export function keepBackups(archive: Archive, record: BackupRecord, settings: BackupSettings, now: number): void {
  noteCoveredBackups(archive, record, now);
  const outer = outerBackupDir(archive, settings);
  let isDone = settings.keep === 0;
  try {
    isDone ||= outer !== undefined && backUpOutside(archive, record, outer, now);
  } finally {
    if (!isDone) backUpInDataDir(archive, record, now);
    // The tombstones that an absent folder is waiting for must outlive the archive.
    const isAwaited = record.folders.some(({ away, owed }) => away && owed);
    dropOldBackups(archive, record, Math.max(settings.keep, Number(isAwaited)), now);
  }
}
