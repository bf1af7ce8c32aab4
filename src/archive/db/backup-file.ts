import fs from 'node:fs';
import path from 'node:path';
import type Database from 'better-sqlite3';
import { ABSENT, ignoringErrors } from '../../model/errors.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { forFolderOwner } from '../../system/ownership.ts';
import { loadDriver } from './driver.ts';

export const PARTIAL = '.partial';

/** `backups/`, where it is a link. It then leads out of the data directory, and counts as a `backup.dir`. */
export const linkedBackupDir = (dataDir: string): string | undefined =>
  lstatIfPresent(fs, path.join(dataDir, 'backups'))?.isSymbolicLink() ? path.join(dataDir, 'backups') : undefined;

/** The folders for backups inside a data directory. New ones go into the first. */
export const innerBackupDirs = (dataDir: string): string[] =>
  ['backups', 'backups.local']
    .map((name) => path.join(dataDir, name))
    .filter((dir) => dir !== linkedBackupDir(dataDir));

export function dropPartialBackup(file: string): void {
  for (const ending of [PARTIAL, `${PARTIAL}-journal`]) ignoringErrors(ABSENT, () => fs.unlinkSync(file + ending));
}

function verify(draft: string): void {
  const db = new (loadDriver())(draft, { readonly: true });
  try {
    const verdict = db.pragma('integrity_check(1)', { simple: true });
    if (verdict !== 'ok') throw new Error(`${draft} does not read back: ${verdict}`);
  } finally {
    db.close();
  }
}

/** Writes a backup, which gets its name only once it is verified and on the disk. `fill` writes the database into an empty file. */
export function writeBackup(file: string, fill: (draft: string) => void): void {
  const draft = file + PARTIAL;
  dropPartialBackup(file);
  try {
    forFolderOwner(draft, () => {
      fs.mkdirSync(path.dirname(draft), { recursive: true, mode: 0o700 });
      fs.writeFileSync(draft, '', { mode: 0o600 });
    });
    fill(draft);
    verify(draft);
    const descriptor = fs.openSync(draft, 'r+');
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    fs.renameSync(draft, file);
  } finally {
    dropPartialBackup(file);
  }
}

/** Backs up an archive's file as it has been committed. It has a connection of its own, so a migration may be under way. */
export function backUp(archiveFile: string, file: string): void {
  const source = new (loadDriver())(archiveFile, { fileMustExist: true });
  try {
    writeBackup(file, (draft) => source.prepare('VACUUM INTO ?').run(draft));
  } finally {
    source.close();
  }
}

/** One column from a backup, read in place. Undefined where the file cannot give it, whatever is wrong. */
export function queryBackup(file: string, sql: string, ...values: unknown[]): unknown[] | undefined {
  let db: Database.Database | undefined;
  try {
    db = new (loadDriver())(file, { readonly: true });
    return db
      .prepare(sql)
      .pluck()
      .all(...values);
  } catch {
    return undefined;
  } finally {
    db?.close();
  }
}
