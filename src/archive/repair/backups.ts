import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../model/collections.ts';
import type { Archive } from '../db/archive.ts';
import { dropPartialBackup, ownBackupDir } from '../db/backup-file.ts';
import { filesIn } from '../db/data-dir.ts';
import { property } from '../notes/properties.ts';

/** Every backup that an erasure must reach, and what a killed process may have left of one. */
export const backupFiles = (archive: Archive): string[] =>
  unique(
    filesIn(ownBackupDir(path.dirname(archive.file)), /\.db(\.partial)?$/).map((file) =>
      file.replace(/\.partial$/, ''),
    ),
    property(archive, 'backups') ?? [],
  );

export function dropBackup(file: string): void {
  dropPartialBackup(file);
  fs.rmSync(file, { force: true });
}
