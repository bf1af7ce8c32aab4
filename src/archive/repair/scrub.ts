import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure, messageOf } from '../../model/errors.ts';
import { AMONG, type Archive, isDamage } from '../db/archive.ts';
import { dropPartialBackup } from '../db/backup-file.ts';
import { loadDriver } from '../db/driver.ts';
import { FLAG, pendingFlags } from '../notes/flags.ts';
import { property, setProperty } from '../notes/properties.ts';
import { backupFiles } from './backups.ts';
import { setAsideFolders } from './rescue.ts';

/** Of the lists in `erased`, a backup keeps only what the archive still has. These columns are the same in every format. */
const ERASE_FROM_BACKUP = `
  CREATE TEMP TABLE chosen AS SELECT id, name FROM main.lists WHERE name IN erased;
  DELETE FROM main.versions WHERE id IN (
    SELECT old.id FROM chosen JOIN main.files AS file ON file.list_id = chosen.id JOIN main.versions AS old ON old.file_id = file.id
    WHERE NOT EXISTS (
      SELECT 1 FROM live.lists JOIN live.files ON files.list_id = lists.id JOIN live.versions ON versions.file_id = files.id
      WHERE lists.name = chosen.name AND files.name = file.name AND versions.content = old.content));
  DELETE FROM main.tasks WHERE list_id IN (SELECT id FROM chosen) AND version_id NOT IN (SELECT id FROM main.versions);
  UPDATE main.files SET version_id = (SELECT max(id) FROM main.versions WHERE file_id = files.id)
    WHERE list_id IN (SELECT id FROM chosen) AND version_id NOT IN (SELECT id FROM main.versions);
  DELETE FROM main.files WHERE version_id IS NULL;
  DELETE FROM main.lists AS old WHERE id IN (SELECT id FROM chosen) AND NOT EXISTS (SELECT 1 FROM main.files WHERE list_id = old.id)
    AND NOT EXISTS (SELECT 1 FROM live.lists WHERE name = old.name AND generation = old.generation);
  UPDATE main.lists AS old SET title = '' WHERE id IN (SELECT id FROM chosen)
    AND NOT EXISTS (SELECT 1 FROM live.lists WHERE name = old.name AND title = old.title);`;

function eraseFromBackup(archive: Archive, backup: string, names: readonly string[]): void {
  const db = new (loadDriver())(backup, { fileMustExist: true });
  try {
    db.prepare('ATTACH ? AS live').run(archive.file);
    db.exec('CREATE TEMP TABLE erased (name TEXT PRIMARY KEY)');
    db.prepare('INSERT INTO erased SELECT value FROM json_each(?)').run(JSON.stringify(names));
    // So that what is forgotten stays so in an archive that is rebuilt from this backup.
    const tombstones =
      db.pragma('main.user_version', { simple: true }) !== 3
        ? ''
        : 'INSERT OR REPLACE INTO main.tombstones SELECT * FROM live.tombstones; DELETE FROM main.sessions WHERE id NOT IN (SELECT id FROM live.sessions);';
    db.exec(`BEGIN; ${ERASE_FROM_BACKUP} ${tombstones} COMMIT; DETACH live; VACUUM`);
  } catch (error) {
    if (!isDamage(error)) throw error;
    // Nothing can be erased from a damaged backup, and nobody can rely on it.
    fs.rmSync(backup);
  } finally {
    db.close();
  }
}

/** Returns the backups that cannot be reached now, as on a disk that is not mounted. */
function eraseFromBackups(archive: Archive, names: readonly string[]): Problem[] {
  const unreached = backupFiles(archive).flatMap((backup) => {
    try {
      fs.readdirSync(path.dirname(backup));
      dropPartialBackup(backup);
      if (fs.existsSync(backup)) eraseFromBackup(archive, backup, names);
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
  const flags = pendingFlags(archive);
  if (flags.length === 0) return [];
  const problems = eraseFromBackups(
    archive,
    flags.map((flag) => flag.slice(FLAG.length + 1)),
  );
  // Nothing can be erased from a damaged archive either, and a repair has taken all that it could from these.
  for (const folder of setAsideFolders(path.dirname(archive.file))) fs.rmSync(folder, { recursive: true });
  archive.run('VACUUM');
  if (!archive.emptyWal()) {
    throw new Failure(
      `What was forgotten is still in the WAL of ${archive.file}, because another program is reading it. Close that program; the next pass or forget finishes the job.`,
    );
  }
  archive.run(`DELETE FROM flags WHERE name ${AMONG}`, JSON.stringify(flags));
  return problems;
}
