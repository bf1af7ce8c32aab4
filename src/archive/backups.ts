import fs from 'node:fs';
import path from 'node:path';
import { forFolderOwner } from '../system/ownership.ts';
import { loadDriver } from './driver.ts';

const PARTIAL = '.partial';

const backupDir = (archiveFile: string) => path.join(path.dirname(archiveFile), 'backups');

function filesEndingIn(archiveFile: string, ending: string): string[] {
  const dir = backupDir(archiveFile);
  const names = fs.existsSync(dir) ? fs.readdirSync(dir) : [];
  return names.filter((name) => name.endsWith(ending)).map((name) => path.join(dir, name));
}

export const backupFiles = (archiveFile: string): string[] => filesEndingIn(archiveFile, '.db');

/** Removes what a process that was killed left of a backup. */
export function dropPartialBackups(archiveFile: string): void {
  for (const ending of [PARTIAL, `${PARTIAL}-journal`])
    for (const file of filesEndingIn(archiveFile, ending)) fs.rmSync(file, { force: true });
}

/** Writes a copy of the archive as it has been committed, which gets its name only once it is whole and on the disk. */
export function writeBackup(archiveFile: string, name: string): void {
  const file = path.join(backupDir(archiveFile), `${name}.db`);
  const draft = file + PARTIAL;
  dropPartialBackups(archiveFile);
  forFolderOwner(draft, () => {
    fs.mkdirSync(path.dirname(draft), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, '', { mode: 0o600 });
  });
  const source = new (loadDriver())(archiveFile, { fileMustExist: true });
  try {
    source.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON').prepare('VACUUM INTO ?').run(draft);
    fs.renameSync(draft, file);
  } finally {
    source.close();
    fs.rmSync(draft, { force: true });
  }
}
