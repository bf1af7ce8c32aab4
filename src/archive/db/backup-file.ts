import fs from 'node:fs';
import path from 'node:path';
import { ABSENT, ignoringErrors } from '../../model/errors.ts';
import { forFolderOwner } from '../../system/ownership.ts';
import { loadDriver } from './driver.ts';

const PARTIAL = '.partial';

export const defaultBackupDir = (archiveFile: string): string => path.join(path.dirname(archiveFile), 'backups');

export function dropPartialBackup(file: string): void {
  for (const ending of [PARTIAL, `${PARTIAL}-journal`]) ignoringErrors(ABSENT, () => fs.unlinkSync(file + ending));
}

export function dropBackup(file: string): void {
  dropPartialBackup(file);
  ignoringErrors(ABSENT, () => fs.unlinkSync(file));
}

/** Writes a copy of the archive as it has been committed, which gets its name only once it is verified and on the disk. */
export function writeBackup(archiveFile: string, file: string): void {
  const draft = file + PARTIAL;
  dropPartialBackup(file);
  forFolderOwner(draft, () => {
    fs.mkdirSync(path.dirname(draft), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, '', { mode: 0o600 });
  });
  const source = new (loadDriver())(archiveFile, { fileMustExist: true });
  try {
    source.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON').prepare('VACUUM INTO ?').run(draft);
    source.prepare('ATTACH ? AS backup').run(draft);
    const verdict = source.pragma('backup.integrity_check(1)', { simple: true });
    if (verdict !== 'ok') throw new Error(`${draft} does not read back: ${verdict}`);
    fs.renameSync(draft, file);
  } finally {
    source.close();
    dropPartialBackup(file);
  }
}
