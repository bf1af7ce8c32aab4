// While the archive is damaged, capture goes into a fresh file beside it, whose being there says so to every process.

import fs from 'node:fs';
import path from 'node:path';
import { moveSync } from 'fs-extra/esm';
import { ignoringErrors } from '../../model/errors.ts';
import { timeInName } from '../../model/time.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { forFolderOwner } from '../../system/ownership.ts';
import { damageIn } from '../db/archive.ts';
import { archiveFile, filesIn, touchPrivate } from '../db/data-dir.ts';

export const rescueFile = (dataDir: string): string => path.join(dataDir, 'archive.rescue.db');

export const isRescuing = (dataDir: string): boolean => fs.existsSync(rescueFile(dataDir));

export const startRescue = (dataDir: string): void => touchPrivate(rescueFile(dataDir));

/** Throws where the archive is known to be damaged. */
export function refuseIfRescuing(dataDir: string): void {
  if (isRescuing(dataDir)) throw damageIn(archiveFile(dataDir), 'new tasks go into a fresh file meanwhile');
}

/** The database itself comes last, so that a kill never leaves its WAL beside the next one. */
const PARTS = ['-wal', '-shm', '-journal', ''];

export function endRescue(dataDir: string): void {
  // Here it comes first: what a WAL holds without its database is never replayed.
  for (const part of PARTS.toReversed()) fs.rmSync(rescueFile(dataDir) + part, { force: true });
}

const UNREAD = 'unread-';
const damagedDir = (dataDir: string) => path.join(dataDir, 'damaged');

/** The folders in which damaged archives have been set aside. */
const setAsideFolders = (dataDir: string): string[] =>
  filesIn(damagedDir(dataDir), /^(unread-)?\d{4}-\d\d-\d\dT\d{9}Z$/);

/** Removes the damaged archives that have been set aside, and nothing that somebody has put beside them. */
export function dropSetAside(dataDir: string): void {
  for (const folder of setAsideFolders(dataDir)) {
    for (const part of PARTS) fs.rmSync(archiveFile(folder) + part, { force: true });
    ignoringErrors(['ENOTEMPTY'], () => fs.rmdirSync(folder));
  }
}

/** Those that no repair has finished with. */
export const unreadFolders = (dataDir: string): string[] =>
  setAsideFolders(dataDir).filter((folder) => path.basename(folder).startsWith(UNREAD));

/** Moves the archive's files, whole, into a folder of their own. It finishes such a move that was cut short. */
export function setAside(dataDir: string, at: number): void {
  const folder =
    unreadFolders(dataDir).find((begun) => !fs.existsSync(archiveFile(begun))) ??
    path.join(damagedDir(dataDir), UNREAD + timeInName(at));
  forFolderOwner(folder, () => fs.mkdirSync(folder, { recursive: true, mode: 0o700 }));
  const file = archiveFile(dataDir);
  // Where the archive is a link, the text is in the files that it leads to.
  const real = ignoringErrors(['ENOENT'], () => fs.realpathSync(file)) ?? file;
  for (const part of PARTS)
    ignoringErrors(['ENOENT'], () => moveSync(real + part, archiveFile(folder) + part, { overwrite: true }));
  if (lstatIfPresent(fs, file)?.isSymbolicLink()) fs.unlinkSync(file);
}

/** Returns the folder's new path. */
export function markRead(folder: string): string {
  const read = path.join(path.dirname(folder), path.basename(folder).slice(UNREAD.length));
  fs.renameSync(folder, read);
  return read;
}
