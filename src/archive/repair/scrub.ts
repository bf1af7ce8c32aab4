import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure, messageOf } from '../../model/errors.ts';
import type { Archive } from '../db/archive.ts';
import { dropPartialBackup } from '../db/backup-file.ts';
import { property, setProperty } from '../notes/properties.ts';
import { markScrubbed, pendingTombstones } from '../notes/tombstones.ts';
import { backupFiles } from './backups.ts';
import { eraseFromBackup } from './erase-from-backup.ts';
import { setAsideFolders } from './rescue.ts';

/** Returns the backups that cannot be reached now, as on a disk that is not mounted. */
function eraseFromBackups(archive: Archive): Problem[] {
  const unreached = backupFiles(archive).flatMap((backup) => {
    try {
      fs.readdirSync(path.dirname(backup));
      dropPartialBackup(backup);
      if (fs.existsSync(backup)) eraseFromBackup(archive, backup);
      return [];
    } catch (error) {
      const message = `this backup still holds what was erased (${messageOf(error)}). The first pass that can reach it removes it.`;
      return { subject: backup, message };
    }
  });
  const stale = unique(
    property(archive, 'staleBackups') ?? [],
    unreached.map(({ subject }) => subject),
  );
  if (unreached.length > 0) setProperty(archive, 'staleBackups', stale);
  return unreached;
}

/**
 * Finishes every erasure, also of a run that was cut short: in the backups, and by rewriting the file and emptying the
 * WAL. Deleted rows would otherwise linger in free pages, in the gaps of pages that were rebalanced, and in old frames.
 */
export function scrub(archive: Archive): Problem[] {
  const pending = pendingTombstones(archive);
  if (pending.length === 0) return [];
  const problems = eraseFromBackups(archive);
  // Nothing can be erased from a damaged archive either, and a repair has taken all that it could from these.
  for (const folder of setAsideFolders(path.dirname(archive.file))) fs.rmSync(folder, { recursive: true });
  archive.run('VACUUM');
  if (!archive.emptyWal()) {
    throw new Failure(
      `What was forgotten is still in the WAL of ${archive.file}, because another program is reading it. Close that program; the next pass or forget finishes the job.`,
    );
  }
  markScrubbed(archive, pending);
  return problems;
}
