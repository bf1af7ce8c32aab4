import { linkedBackupDir } from '../../archive/db/backup-file.ts';
import { archiveFile } from '../../archive/db/data-dir.ts';
import { askedTombstones } from '../../archive/notes/tombstones.ts';
import { anyOwnersBackups, reachableFolders, visitBackupFolders } from '../../archive/repair/backup-folders.ts';
import type { BackupSettings } from '../../archive/repair/backup-record.ts';
import {
  backupRecordFile,
  dailyBackups,
  markerName,
  readBackupRecord,
  timeOfBackup,
  unheldBackups,
} from '../../archive/repair/backup-record.ts';
import { keepBackups, noteCoveredBackups } from '../../archive/repair/backups.ts';
import { catchUpBackups, erasuresOwedToBackups, findInOthersBackups, scrub } from '../../archive/repair/scrub.ts';
import { absolute } from '../../config/paths.ts';
import { Failure, type Problem } from '../../model/errors.ts';
import { shellCommand } from '../../model/shell.ts';
import type { Backups } from '../../model/upkeep.ts';
import { shortHash } from '../../system/digest.ts';
import { statIfPresent } from '../../system/files.ts';
import type { Context, Surroundings } from '../context.ts';
import type { GatedContext } from '../retention/gate.ts';

export function backupSettings({ config, paths, sys }: Surroundings): BackupSettings {
  const { dir, keep } = config.backup;
  const { host, machineId = '' } = sys.processes.space();
  return {
    dir: dir === undefined ? linkedBackupDir(paths.dataDir) : absolute(dir, paths.home),
    keep,
    earlierTag: shortHash(`${machineId} ${paths.dataDir}`),
    hasMachineId: machineId !== '',
    host,
  };
}

/** The backups, as the record has them. It touches no folder outside the data directory. */
export function listBackups(ctx: Context): Backups {
  const { archive, sys } = ctx;
  const settings = backupSettings(ctx);
  const record = readBackupRecord(archive, settings);
  const files = dailyBackups(archive, record.folders, sys.now());
  return {
    keep: settings.keep,
    files: files.map((file) => ({ file, at: timeOfBackup(file) })),
    unheld: unheldBackups(archive, record, sys.now()),
    away: record.folders.flatMap(({ dir, away }) => {
      const fix = `${shellCommand('mkdir', '-p', dir)} && ${shellCommand('touch', `${dir}/${markerName(record.owner)}`)}`;
      return away ? { dir, cause: away, fix } : [];
    }),
    shared: record.folders.flatMap(({ dir, others }) => (others ? { dir, others } : [])),
    owed: erasuresOwedToBackups(record.folders),
  };
}

/** The archive was removed or replaced, and may have lost its pins and tombstones. */
export const isBehindBackups = (ctx: Context): boolean => listBackups(ctx).unheld.length > 0;

export function refuseIfBehindBackups(ctx: Context): void {
  if (isBehindBackups(ctx)) {
    throw new Failure(
      'The archive has yet to take in a backup, and may lack its pins and erasures. Nothing was changed. Run: taskkeeper doctor --fix',
    );
  }
}

/** Finds out from the backups themselves whether the archive is behind them, which a record that was put back with it hides. */
export function compareWithBackups(ctx: GatedContext): void {
  noteCoveredBackups(ctx.archive, visitBackupFolders(ctx.archive, backupSettings(ctx)), ctx.sys.now());
}

/** A pass's last step: makes the erasures that are owed to backups, then the day's backup, and drops old ones. */
export function tendBackups(ctx: GatedContext): Problem[] {
  const settings = backupSettings(ctx);
  const record = visitBackupFolders(ctx.archive, settings);
  const returned = reachableFolders(record).flatMap(({ dir, owed }) => (owed ? dir : []));
  const problems = catchUpBackups(ctx.archive, record);
  keepBackups(ctx.archive, record, settings, ctx.sys.now());
  return [...problems, ...findInOthersBackups(ctx.archive, askedTombstones(ctx.archive), returned, record.owner)];
}

/** Finishes every erasure that has been begun. Returns where erased text still is. */
export const finishErasures = (ctx: GatedContext): Problem[] => scrub(ctx.archive, backupSettings(ctx), ctx.sys.now());

/** Whether there is neither an archive nor a record of backups, while `backup.dir` holds some. */
export function hasOnlyBackupsLeft(surroundings: Surroundings): boolean {
  const { sys, paths } = surroundings;
  const { dir } = backupSettings(surroundings);
  const isBlank = [archiveFile, backupRecordFile].every((file) => !statIfPresent(sys.fs, file(paths.dataDir))?.size);
  return isBlank && dir !== undefined && anyOwnersBackups(dir).length > 0;
}
