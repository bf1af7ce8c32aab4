// Visits the folders outside the data directory that hold its backups. Only a pass, or a command that needs a backup, does.

import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../model/errors.ts';
import { isBug } from '../../system/crash.ts';
import { forFolderOwner } from '../../system/ownership.ts';
import { dirIdOf, realSystem } from '../../system/system.ts';
import type { Archive } from '../db/archive.ts';
import { dropPartialBackup, linkedBackupDir, PARTIAL } from '../db/backup-file.ts';
import { filesIn } from '../db/data-dir.ts';
import { property } from '../notes/properties.ts';
import type { BackupFolder, BackupRecord, BackupSettings } from './backup-record.ts';
import {
  backupName,
  innerBackupDir,
  innerBackups,
  markerName,
  ownerInName,
  readBackupRecord,
  saveBackupRecord,
  timeOfBackup,
} from './backup-record.ts';
import { withArchiveToRead } from './other-archive.ts';

/** Where a folder cannot be resolved, it is no other folder. */
function resolved(dir: string): string {
  try {
    return fs.realpathSync.native(dir);
  } catch {
    return dir;
  }
}

export const isSameFolder = (one: string, other: string): boolean => one === other || resolved(one) === resolved(other);

export const identityOfFolder = (dir: string): string => dirIdOf(realSystem, fs.statSync(dir));

/** Makes a folder this owner's to back up to. */
export function markFolder(dir: string, owner: string): void {
  const marker = path.join(dir, markerName(owner));
  forFolderOwner(marker, () => {
    fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
    fs.writeFileSync(marker, 'taskkeeper backs up to this folder only while this file is in it.\n', { mode: 0o600 });
  });
}

/**
 * Whether a backup with this data directory's earlier tag is its own. Another machine can have that tag too, and an
 * archive that came from here. Release 0.2.0 lost its record of a backup whose disk was away.
 */
function isEarlierBackup(archive: Archive, file: string, isListed: boolean, settings: BackupSettings): boolean {
  const goesByTagAlone = settings.hasMachineId && !property(archive, 'backups')?.length;
  const isOwn = (copy: Archive) =>
    (property(copy, 'machine') ?? settings.host) === settings.host &&
    (isListed || goesByTagAlone || property(copy, 'createdAt') === property(archive, 'createdAt'));
  return withArchiveToRead(file, archive.home, ({ copy }) => isOwn(copy)) ?? isListed;
}

/** Gives the backups that release 0.2.0 made of this archive the owner's name, and drops those that it did not finish. */
function adoptEarlierBackups(archive: Archive, folder: BackupFolder, owner: string, settings: BackupSettings): void {
  for (const entry of fs.readdirSync(folder.dir)) {
    const name = path.basename(entry, PARTIAL);
    const file = path.join(folder.dir, name);
    if (ownerInName(name) !== settings.earlierTag) continue;
    if (name !== entry) {
      if (settings.hasMachineId) dropPartialBackup(file);
    } else if (isEarlierBackup(archive, file, folder.names.includes(name), settings))
      fs.renameSync(file, path.join(folder.dir, backupName(timeOfBackup(name), owner)));
  }
}

function visit(archive: Archive, folder: BackupFolder, owner: string, settings: BackupSettings): BackupFolder {
  const { dir } = folder;
  try {
    adoptEarlierBackups(archive, folder, owner, settings);
    const entries = fs.readdirSync(dir).sort();
    const names = entries.filter((name) => ownerInName(name) === owner);
    const others = entries.filter(ownerInName).length - names.length;
    if (!entries.includes(markerName(owner))) {
      const isInherited = [markerName(folder.formerOwner ?? owner), ...folder.names].some((one) =>
        entries.includes(one),
      );
      if (names.length === 0 && !isInherited)
        return { ...folder, others, away: `it lacks the file ${markerName(owner)}` };
      markFolder(dir, owner);
    }
    for (const whole of entries.map((name) => name.replace(/\.partial$/, '')))
      if (ownerInName(whole) === owner) dropPartialBackup(path.join(dir, whole));
    return { dir, names, directory: identityOfFolder(dir), others, owed: folder.owed };
  } catch (error) {
    if (isBug(error)) throw error;
    return { ...folder, away: codeOf(error) === 'ENOENT' ? 'it is not there' : codeOf(error) };
  }
}

/** The folder that backups are to go to, where that is outside the data directory. */
export const outerBackupDir = (archive: Archive, { dir }: BackupSettings): string | undefined =>
  dir === undefined || isSameFolder(dir, innerBackupDir(archive)) ? undefined : dir;

/** Looks into every folder on record and the one in the config, and brings the record up to date. */
export function visitBackupFolders(archive: Archive, settings: BackupSettings): BackupRecord {
  const record = readBackupRecord(archive, settings);
  const { owner } = record;
  const wanted = outerBackupDir(archive, settings);
  const linked = linkedBackupDir(path.dirname(archive.file));
  // Backups may have been moved out with the folder, though new ones go elsewhere.
  if (linked && wanted && ![wanted, ...record.folders.map(({ dir }) => dir)].some((dir) => isSameFolder(dir, linked)))
    record.folders.push({ dir: linked, names: [] });
  const recorded = record.folders.map((folder) =>
    wanted && isSameFolder(folder.dir, wanted) ? { ...folder, dir: wanted } : folder,
  );
  // Adopted backups bear the owner's name from here on.
  if (wanted || recorded.length > 0) saveBackupRecord(archive, record);
  const visited = recorded.map((folder) => visit(archive, folder, owner, settings));
  // The folder in the config may be one on record, after a move or under another spelling.
  const unrecorded =
    wanted &&
    !recorded.some(({ dir }) => dir === wanted) &&
    visit(archive, { dir: wanted, names: [] }, owner, settings);
  if (unrecorded && !unrecorded.away) {
    const isElsewhere = ({ away, names, directory = unrecorded.directory }: BackupFolder) =>
      away && directory === unrecorded.directory && names.some((name) => unrecorded.names.includes(name));
    const owed = visited.find((folder) => folder.owed)?.owed;
    record.folders = [...visited.filter((folder) => !isElsewhere(folder)), { ...unrecorded, owed }];
  } else record.folders = visited;

  const isGivenUp = ({ dir, names }: BackupFolder) => dir !== wanted && names.length === 0;
  for (const { dir, away } of record.folders.filter(isGivenUp)) if (!away) fs.rmSync(path.join(dir, markerName(owner)));
  record.folders = record.folders.filter((folder) => !isGivenUp(folder));
  for (const partial of innerBackups(archive, PARTIAL)) dropPartialBackup(partial.slice(0, -PARTIAL.length));
  if (wanted || recorded.length > 0) saveBackupRecord(archive, record);
  return record;
}

export const reachableFolders = ({ folders }: BackupRecord): BackupFolder[] => folders.filter(({ away }) => !away);

/** The daily backups in a folder, whoever made them. */
export const anyOwnersBackups = (dir: string): string[] =>
  filesIn(dir, /\.db$/).filter((file) => ownerInName(path.basename(file)));

/** The backups of other data directories in a folder. */
export const otherOwnersBackups = (dir: string, owner: string): string[] =>
  anyOwnersBackups(dir).filter((file) => ownerInName(path.basename(file)) !== owner);

/** The same, with the copies that sync tools make: under a longer name, or in Syncthing's folder of old versions. */
export const backupsAndCopiesOfOthers = (dir: string, isOwn: (file: string) => boolean): string[] =>
  [dir, path.join(dir, '.stversions')]
    .flatMap((folder) => filesIn(folder, /archive-\d{4}-\d\d-\d\dT\d{9}Z|^format-\d.*\.db$/))
    .filter((file) => path.dirname(file) !== dir || !isOwn(file));
