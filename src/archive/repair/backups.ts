import { unique } from '../../model/collections.ts';
import type { Archive } from '../db/archive.ts';
import { defaultBackupDir } from '../db/backup-file.ts';
import { filesIn } from '../db/data-dir.ts';
import { property } from '../notes/properties.ts';

/** Every backup that an erasure must reach, and what a killed process may have left of one. */
export const backupFiles = (archive: Archive): string[] =>
  unique(
    filesIn(defaultBackupDir(archive.file), /\.db(\.partial)?$/).map((file) => file.replace(/\.partial$/, '')),
    property(archive, 'backups') ?? [],
  );
