import { dropRefresh, noteRefresh, refreshes } from '../../archive/refreshes.ts';
import { listDir } from '../../claude/layout.ts';
import { ignoringErrors, type Problem, problemWith } from '../../model/errors.ts';
import { HOUR, SECOND } from '../../model/time.ts';
import { lstatIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { type DiskList, takeInventory } from '../inventory/inventory.ts';

/** Half of the shortest period that any project can set. */
const REFRESH_AGE = 12 * HOUR;

const worthKeeping = (list: DiskList) => !list.symlink && (list.pinned || list.holdsTasks);

/** The names of the lists that passes refresh: pinned ones first, then the oldest. */
export const keptFromSweep = (ctx: Context): string[] =>
  takeInventory(ctx)
    .lists.filter(worthKeeping)
    .sort((a, b) => Number(b.pinned) - Number(a.pinned) || a.activeAt - b.activeAt)
    .map(({ name }) => name);

/**
 * Keeps lists from Claude Code's sweep, which tests only the directory's mtime. Each refresh is noted first, so that it
 * never counts as activity.
 */
export function refresh(ctx: Context, kept: readonly DiskList[]): { refreshed: string[]; problems: Problem[] } {
  const { archive, sys } = ctx;
  // A whole, even second, which every file system stores exactly.
  const setTo = Math.floor(sys.now() / (2 * SECOND)) * 2 * SECOND;
  const due = kept.filter((list) => setTo - list.dirMtime >= REFRESH_AGE && worthKeeping(list));
  if (due.length > 0) {
    archive.write(() => {
      for (const { name, dirMtime, touchedAt } of due)
        noteRefresh(archive, { name, setTo, found: dirMtime, touchedAt });
    });
  }
  const problems: Problem[] = [];
  const refreshed = due.flatMap(({ name, dirMtime }) => {
    try {
      if (lstatIfPresent(sys.fs, listDir(ctx, name))?.mtimeMs !== dirMtime) return [];
      ignoringErrors(['ENOENT'], () => sys.fs.utimesSync(listDir(ctx, name), setTo / SECOND, setTo / SECOND));
      return name;
    } catch (error) {
      problems.push(problemWith(name, error));
      return [];
    }
  });
  return { refreshed, problems };
}

/** Drops the notes on lists that are no longer there. */
export function pruneRefreshes({ archive }: Context, present: ReadonlySet<string>): void {
  const gone = [...refreshes(archive).keys()].filter((name) => !present.has(name));
  if (gone.length > 0) archive.write(() => gone.map((name) => dropRefresh(archive, name)));
}
