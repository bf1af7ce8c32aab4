import type { IndexedList } from '../../archive/disk-index.ts';
import { diskIndex, listingTimes } from '../../archive/disk-index.ts';
import { pinnedNames } from '../../archive/pins.ts';
import type { Refresh } from '../../archive/refreshes.ts';
import { refreshes } from '../../archive/refreshes.ts';
import { listDir, pointerIn } from '../../claude/layout.ts';
import { asSpeltOnDisk, ctimeOf, dirIdOf, isTouchedByFinder, listNames } from '../../claude/lists.ts';
import { once } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { problemWith } from '../../model/errors.ts';
import type { ListStat } from '../../model/list.ts';
import { isTeamList, kindOf } from '../../model/list.ts';
import { isRefreshTime } from '../../model/time.ts';
import { lstatIfPresent, statIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';
import type { ListsInUse } from './lists-in-use.ts';
import { readListsInUse } from './lists-in-use.ts';
import { Origins } from './origins.ts';
import { SessionLinker } from './session-linker.ts';

/** A subject is kept for display only, so that memory does not grow with the size of the tasks. */
export const MAX_SUBJECT = 300;

/** The lists on disk, and what is needed to look into them. */
export interface Inventory {
  lists: ListStat[];
  inUse: ListsInUse;
  origins: Origins;
  linker: SessionLinker;
  /** What the archive knows of these lists, which is read on first use. */
  index(): ReadonlyMap<string, IndexedList>;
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

/** The first phase: finds the lists, or those among `names`, with one `lstat` each. `inspect` is the second. */
export function takeInventory(ctx: Context, names?: readonly string[]): Inventory {
  const { fs } = ctx.sys;
  const inUse = readListsInUse(ctx);
  const pins = pinnedNames(ctx.archive);
  const refreshed = refreshes(ctx.archive);
  const listedAt = listingTimes(ctx.archive, names);
  const lists: ListStat[] = [];
  const problems = [...inUse.problems];
  for (const name of names ?? listNames(ctx)) {
    try {
      const path = listDir(ctx, name);
      const own = lstatIfPresent(fs, path);
      const symlink = own?.isSymbolicLink() ?? false;
      const stats = (symlink && statIfPresent(fs, path)) || own;
      if (!stats && name.includes('\uFFFD')) throw new Error(`${path} has a name that is not UTF-8`);
      if (!stats?.isDirectory() && !stats?.isSymbolicLink()) continue;
      if (names && asSpeltOnDisk(ctx, name) !== name) continue;
      lists.push({
        name,
        kind: kindOf(name),
        pinned: pins.has(name),
        live: inUse.isLive(name),
        symlink,
        dirId: dirIdOf(ctx.sys, stats),
        dirMtime: stats.mtimeMs,
        dirCtime: ctimeOf(stats),
        touchedAt: touchedAtOf(ctx, name, stats.mtimeMs, refreshed.get(name), listedAt.get(name) !== ctimeOf(stats)),
        pointsTo: isTeamList(name) ? pointerIn(ctx, name) : undefined,
      });
    } catch (error) {
      problems.push(problemWith(name, error));
    }
  }
  const origins = new Origins(ctx, inUse);
  const index = once(() => diskIndex(ctx.archive, MAX_SUBJECT, names));
  return { lists, inUse, origins, linker: new SessionLinker(ctx, origins), index, problems };
}

/** The directory of each list that capture would copy. */
export const dirIdsOf = ({ lists }: Inventory): Map<string, string> =>
  new Map(lists.map(({ name, dirId }) => [name, dirId]));
