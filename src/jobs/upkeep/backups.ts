import path from 'node:path';
import { backUp, dropPartialBackup, ownBackupDir } from '../../archive/db/backup-file.ts';
import { filesIn } from '../../archive/db/data-dir.ts';
import { property, setProperty } from '../../archive/notes/properties.ts';
import { dropBackup } from '../../archive/repair/backups.ts';
import { absolute } from '../../config/paths.ts';
import { unique } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import { DAY, HOUR, timeFromName, timeInName } from '../../model/time.ts';
import type { Backups } from '../../model/upkeep.ts';
import { shortHash } from '../../system/digest.ts';
import { statIfPresent } from '../../system/files.ts';
import type { Context, Surroundings } from '../context.ts';
import type { GatedContext } from '../retention/gate.ts';

/** A pass that comes at the same hour each day must not be just too early. */
const BACKUP_EVERY = DAY - HOUR;

/** Tells this archive's backups from others in a folder that profiles or machines share. */
const ownerTag = ({ sys, paths }: Surroundings) =>
  shortHash(`${sys.processes.space().machineId ?? ''} ${paths.dataDir}`);

export function listBackups(ctx: Surroundings): Backups {
  const { config, paths } = ctx;
  const ownDir = ownBackupDir(paths.dataDir);
  const dir = config.backup.dir === undefined ? ownDir : absolute(config.backup.dir, paths.home);
  const found = [
    ...filesIn(ownDir, /^archive-.*\.db$/),
    ...(ignoringErrors(['EACCES'], () => filesIn(dir, new RegExp(`^archive-.*-${ownerTag(ctx)}\\.db$`))) ?? []),
  ];
  // An erasure rewrites a backup, so its mtime does not say how old it is.
  const files = unique(found).map((file) => ({ file, at: timeFromName(path.basename(file)) }));
  return { dir, keep: config.backup.keep, files: files.sort((a, b) => b.at - a.at) };
}

/** The backups that the archive knows nothing of, as when it has been removed, or replaced by an older one. */
export function unknownBackups(ctx: Context): string[] {
  const known = property(ctx.archive, 'backups') ?? [];
  return listBackups(ctx).files.flatMap(({ file }) =>
    known.some((one) => path.basename(one) === path.basename(file)) ? [] : file,
  );
}

/** Notes that the archive holds what a backup does, and so what the backups before it do. Any other file is ignored. */
export function acknowledgeBackup(ctx: Context, file: string): void {
  const files = listBackups(ctx).files.map((backup) => backup.file);
  const covered = files.includes(file) ? files.slice(files.indexOf(file)).reverse() : [];
  if (covered.length > 0) setProperty(ctx.archive, 'backups', unique(covered, property(ctx.archive, 'backups') ?? []));
}

const isReachable = ({ sys }: Context, file: string) => statIfPresent(sys.fs, path.dirname(file)) !== undefined;

/** Makes the day's backup, and only then drops the oldest. While the archive lacks what one holds, they all stay. */
export function keepBackups(ctx: GatedContext): string | undefined {
  const { archive, sys } = ctx;
  if (unknownBackups(ctx).length > 0) return undefined;
  const stale = property(archive, 'staleBackups') ?? [];
  for (const file of stale) dropBackup(file);
  if (stale.length > 0)
    setProperty(
      archive,
      'staleBackups',
      stale.filter((file) => !isReachable(ctx, file)),
    );

  const { dir, keep, files } = listBackups(ctx);
  const isFresh = files.some(({ file, at }) => path.dirname(file) === dir && Math.abs(sys.now() - at) < BACKUP_EVERY);
  const made = keep > 0 && !isFresh ? `${dir}/archive-${timeInName(sys.now())}-${ownerTag(ctx)}.db` : undefined;
  const before = property(archive, 'backups') ?? [];
  const known = unique(
    before.filter((file) => !isReachable(ctx, file) || statIfPresent(sys.fs, file)),
    files.map(({ file }) => file).reverse(),
  );
  for (const file of before) dropPartialBackup(file);
  if (made) {
    // Noted first, so that an erasure finds it whenever this is killed, and so that the backup knows of itself.
    setProperty(archive, 'backups', [...known, made]);
    backUp(archive.file, made);
  }
  for (const file of known.toReversed().slice(made ? keep - 1 : keep)) dropBackup(file);
  return made;
}
