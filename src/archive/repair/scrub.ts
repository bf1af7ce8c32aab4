// Finishes erasures, in every file of the data directory's own that may still hold their text.

import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure, messageOf } from '../../model/errors.ts';
import { isBug } from '../../system/crash.ts';
import type { Archive } from '../db/archive.ts';
import { innerBackupDirs, queryBackup } from '../db/backup-file.ts';
import { findForgotten } from '../erase/apply-tombstones.ts';
import type { Tombstones } from '../notes/tombstones.ts';
import {
  addErasureId,
  freshTombstones,
  lastEarlierTombstone,
  markScrubbed,
  pendingTombstones,
  tombstonesByHash,
} from '../notes/tombstones.ts';
import { backupsAndCopiesOfOthers, outerBackupDir, reachableFolders, visitBackupFolders } from './backup-folders.ts';
import type { BackupFolder, BackupRecord, BackupSettings } from './backup-record.ts';
import {
  backupsIn,
  dailyBackups,
  innerBackups,
  migrationBackups,
  ownerInName,
  predatesLastErasure,
  saveBackupRecord,
  unheldBackups,
} from './backup-record.ts';
import { backUpInDataDir } from './backups.ts';
import { eraseFromBackup } from './erase-from-backup.ts';
import { withOtherArchive } from './other-archive.ts';
import { dropSetAside } from './rescue.ts';

const stillHolds = (subject: string, cause: string): Problem => ({
  subject,
  message: `it still holds what was erased (${cause}). The first pass that can reach it erases that.`,
});

/** What is owed to the folders on record. */
export const erasuresOwedToBackups = (folders: readonly BackupFolder[]): Problem[] =>
  folders.flatMap(({ dir, names, owed, away, formerOwner }) => {
    if (!owed) return [];
    if (formerOwner)
      return {
        subject: dir,
        message: 'it may hold what was erased. The first pass that can reach it names those backups.',
      };
    return names.length > 0 ? stillHolds(dir, away ?? 'it could not be rewritten') : [];
  });

function eraseFromEach(archive: Archive, files: readonly string[]): Problem[] {
  return files.flatMap((file) => {
    try {
      eraseFromBackup(archive, file);
      return [];
    } catch (error) {
      if (isBug(error)) throw error;
      return stillHolds(file, messageOf(error));
    }
  });
}

/** Every format has its tombstones' hashes in this column. If the file cannot be read, the erasure meets that too, and reports it. */
const lacksErasure = (file: string, erasure: string): boolean =>
  !queryBackup(file, 'SELECT 1 FROM tombstones WHERE hash = ?', erasure)?.length;

/** Erases from each backup in reach that has missed the last erasure: one that was away, or has been put back. */
export function catchUpBackups(archive: Archive, record: BackupRecord): Problem[] {
  const catchUp = (files: readonly string[], erasure: string | undefined) => {
    // An archive that has lost an erasure's tombstones gets them back in a repair.
    if (erasure && tombstonesByHash(archive, erasure).length === 0) return undefined;
    // An earlier release, which somebody went back to, erases without a word to the record.
    const erasures = [erasure, lastEarlierTombstone(archive)].filter((one) => one !== undefined);
    const behind = files.filter((file) => erasures.some((one) => lacksErasure(file, one)));
    return eraseFromEach(archive, behind);
  };
  const outside = reachableFolders(record).flatMap((folder) => {
    const problems = catchUp(backupsIn(folder), folder.owed ?? record.lastErasure);
    if (problems) folder.owed = problems.length > 0 ? (folder.owed ?? record.lastErasure) : undefined;
    saveBackupRecord(archive, record);
    return problems ?? [];
  });
  return [...(catchUp(innerBackups(archive), record.lastErasure) ?? []), ...outside];
}

/** Names the backups of other owners that hold what some tombstones stand for. They are not ours to change. */
export function findInOthersBackups(
  archive: Archive,
  tombstones: Tombstones,
  dirs: readonly string[],
  owner: string,
): Problem[] {
  const inDataDir = [...innerBackups(archive), ...migrationBackups(archive)];
  const isOwn = (file: string) => inDataDir.includes(file) || ownerInName(path.basename(file)) === owner;
  const holdsErased = (file: string) =>
    withOtherArchive(file, archive.home, ({ copy }) => findForgotten(copy, tombstones).length > 0);
  const ifReadable = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (isBug(error)) throw error;
      return undefined;
    }
  };
  return dirs
    .flatMap((dir) => ifReadable(() => backupsAndCopiesOfOthers(dir, isOwn)) ?? [])
    .filter((file) => ifReadable(() => holdsErased(file)))
    .map((subject) => ({
      subject,
      message:
        'this backup holds what was erased, and is a copy or belongs to another data directory. Forget it there too, or remove the file.',
    }));
}

/** Names the backups that may still hold what a person has just had erased. `named` are the folders that are reported already. */
function whereRequestMayFallShort(
  archive: Archive,
  record: BackupRecord,
  settings: BackupSettings,
  named: readonly Problem[],
  now: number,
): Problem[] {
  const dirs = unique(
    record.folders.map(({ dir }) => dir),
    [outerBackupDir(archive, settings) ?? []].flat(),
  );
  const unsearched = dirs.filter((dir) => !fs.existsSync(dir) && !named.some(({ subject }) => subject === dir));
  const unheld = unheldBackups(archive, record, now);
  const searched = unique(dirs, innerBackupDirs(path.dirname(archive.file)));
  return [
    ...findInOthersBackups(archive, freshTombstones(archive), searched, record.owner),
    ...unsearched.map((subject) => ({
      subject,
      message: "it is not there, so any other data directory's backups in it were not searched for what was erased.",
    })),
    ...unheld.map((subject) => ({
      subject,
      message:
        'the archive lacks some of this backup, so not all may have been erased. Run "taskkeeper doctor --fix", and erase again.',
    })),
  ];
}

/**
 * Finishes every erasure, also of a run that was cut short: in the backups, and by rewriting the archive's file and
 * emptying its WAL. Deleted rows would otherwise linger in the gaps of pages that were rebalanced, and in old frames.
 */
export function scrub(archive: Archive, settings: BackupSettings, now: number): Problem[] {
  const pending = pendingTombstones(archive);
  if (pending.length === 0) return [];
  const record = visitBackupFolders(archive, settings);
  const erasure = addErasureId(archive);
  for (const folder of record.folders) folder.owed = erasure;
  const isAsked = pending.some(({ kind }) => kind === 'asked');
  if (!predatesLastErasure(archive, record)) record.lastErasure = erasure;
  if (dailyBackups(archive, record.folders, now).length > 0 || record.folders.length > 0 || settings.dir !== undefined)
    saveBackupRecord(archive, record);
  const inDataDir = eraseFromEach(archive, [...innerBackups(archive), ...migrationBackups(archive)]);
  const outside = catchUpBackups(archive, record);
  const away = erasuresOwedToBackups(record.folders.filter((folder) => folder.away));
  const beyondReach = isAsked ? whereRequestMayFallShort(archive, record, settings, away, now) : [];
  // The tombstones that an absent folder is waiting for must outlive the archive.
  if (away.length > 0) backUpInDataDir(archive, record, now);
  // Nothing can be erased from a damaged archive, and a repair has taken all that it could from these.
  dropSetAside(path.dirname(archive.file));
  archive.run('VACUUM');
  if (!archive.emptyWal()) {
    throw new Failure(
      `What was forgotten is still in ${archive.file} or its WAL, because another program is reading it. Close that program; the next pass or forget finishes the job.`,
    );
  }
  if (inDataDir.length === 0) markScrubbed(archive, pending);
  return [
    ...inDataDir,
    ...outside.filter(({ subject }) => !inDataDir.some((one) => one.subject === subject)),
    ...away,
    ...beyondReach,
  ];
}
