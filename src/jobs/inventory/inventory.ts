import type { Refresh } from '../../archive/notes/refreshes.ts';
import type { IndexedList } from '../../archive/read/disk-index.ts';
import { diskIndex } from '../../archive/read/disk-index.ts';
import { listDir, pointerIn } from '../../claude/layout.ts';
import { asSpeltOnDisk, ctimeOf, isTouchedByFinder, listNames } from '../../claude/lists.ts';
import type { Problem } from '../../model/errors.ts';
import { problemWith } from '../../model/errors.ts';
import type { ListStat } from '../../model/list.ts';
import { kindOf } from '../../model/list-name.ts';
import { isRefreshTime } from '../../model/time.ts';
import { lstatIfPresent, statIfPresent } from '../../system/files.ts';
import { dirIdOf } from '../../system/system.ts';
import type { Context } from '../context.ts';
import type { Evidence } from './evidence.ts';
import { readEvidence } from './evidence.ts';

/** Some lists on disk, and what is needed to look into them. */
export interface Inventory extends Evidence {
  lists: ListStat[];
  /** What the archive knows of their directories. */
  index: ReadonlyMap<string, IndexedList>;
  problems: Problem[];
}

/** A directory's mtime, or what it was before it was refreshed. After Finder, or another taskkeeper's refresh, only its files can tell. */
export function touchedAtOf(
  ctx: Context,
  name: string,
  mtime: number,
  refresh: Refresh | undefined,
  mayHaveLitter = true,
): number {
  if (refresh && (mtime === refresh.setTo || mtime === refresh.found)) return refresh.touchedAt;
  return isRefreshTime(mtime) || (mayHaveLitter && isTouchedByFinder(ctx.sys.fs, listDir(ctx, name), mtime))
    ? (refresh?.touchedAt ?? 0)
    : mtime;
}

/** The first phase: one `lstat` for each of the names, or for all. `inspect` is the second. `areListed` says that `tasks/` spells them so. */
export function inventoryOf(ctx: Context, evidence: Evidence, names?: readonly string[], areListed = true): Inventory {
  const { fs } = ctx.sys;
  const [pins, refreshed] = [evidence.pins(), evidence.refreshes()];
  const index = diskIndex(ctx.archive, names);
  const lists: ListStat[] = [];
  const problems: Problem[] = [];
  for (const name of names ?? listNames(ctx)) {
    try {
      const path = listDir(ctx, name);
      const own = lstatIfPresent(fs, path);
      const symlink = own?.isSymbolicLink() ?? false;
      const stats = (symlink && statIfPresent(fs, path)) || own;
      if (!stats && name.includes('\uFFFD')) throw new Error(`${path} has a name that is not UTF-8`);
      if (!stats?.isDirectory() && !stats?.isSymbolicLink()) continue;
      if (!areListed && asSpeltOnDisk(ctx, name) !== name) continue;
      const [kind, dirId, dirCtime] = [kindOf(name), dirIdOf(ctx.sys, stats), ctimeOf(stats)];
      const known = index.get(name);
      if (known && known.dirId !== dirId) index.delete(name);
      lists.push({
        name,
        kind,
        pinned: pins.has(name),
        live: evidence.inUse.isLive(name),
        symlink,
        dirId,
        dirMtime: stats.mtimeMs,
        dirCtime,
        touchedAt: touchedAtOf(ctx, name, stats.mtimeMs, refreshed.get(name), known?.listedAt !== dirCtime),
        pointsTo: kind === 'team' ? pointerIn(ctx, name) : undefined,
      });
    } catch (error) {
      problems.push(problemWith(name, error));
    }
  }
  return { ...evidence, lists, index, problems };
}

/** The same on fresh evidence, for names from anywhere. */
export const takeInventory = (ctx: Context, names?: readonly string[]): Inventory =>
  inventoryOf(ctx, readEvidence(ctx), names, names === undefined);
