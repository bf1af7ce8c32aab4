import fs from 'node:fs';
import path from 'node:path';
import { ABSENT, codeOf, ignoringErrors } from '../../model/errors.ts';
import { forFolderOwner } from '../../system/ownership.ts';

/** What every SQLite file starts with. */
export const SQLITE_HEADER = 'SQLite format 3\0';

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

/** Whether a file or folder is there, and this user cannot write it. */
export function isReadOnly(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}

/** The paths in a folder whose names match, in order. */
export function filesIn(dir: string, pattern: RegExp): string[] {
  const names = ignoringErrors(ABSENT, () => fs.readdirSync(dir)) ?? [];
  return names.sort().flatMap((name) => (pattern.test(name) ? path.join(dir, name) : []));
}
