import { dropRefresh, noteRefresh } from '../../archive/notes/refreshes.ts';
import { listDir } from '../../claude/layout.ts';
import { ignoringErrors, type Problem, problemWith } from '../../model/errors.ts';
import type { InspectedList } from '../../model/list.ts';
import type { Period } from '../../model/policy.ts';
import { HOUR, refreshTimeBefore, SECOND } from '../../model/time.ts';
import { lstatIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { Catalog } from '../inventory/catalog.ts';
import { inspect, inspectAll } from '../inventory/inspect.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { takeInventory } from '../inventory/inventory.ts';

/** Half of the shortest period that any project can set. */
const REFRESH_AGE = 12 * HOUR;

const worthKeeping = (list: InspectedList) => !list.symlink && (list.pinned || list.holdsTasks);

/** The names of the lists that passes refresh: pinned ones first, then the oldest. */
export const keptFromSweep = (ctx: Context): string[] =>
  inspectAll(ctx, takeInventory(ctx))
    .filter(worthKeeping)
    .sort((a, b) => Number(b.pinned) - Number(a.pinned) || a.activeAt - b.activeAt)
    .map(({ name }) => name);

/**
 * Keeps lists from Claude Code's sweep, which tests only the directory's mtime. Each refresh is noted first, so that it
 * never counts as activity. Under an administrator's period there is none.
 */
export function refresh(
  ctx: Context,
  inventory: Inventory,
  { ceilingDays }: Period,
): { refreshed: string[]; problems: Problem[] } {
  if (ceilingDays !== undefined) return { refreshed: [], problems: [] };
  const { archive, sys } = ctx;
  const setTo = refreshTimeBefore(sys.now());
  const due = inventory.lists.filter(
    (list) => sys.now() - list.dirMtime >= REFRESH_AGE && worthKeeping(inspect(ctx, inventory, list)),
  );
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

/** Refreshes every list, and drops the notes on those that are no longer there. */
export function refreshAll(ctx: Context, period: Period): ReturnType<typeof refresh> {
  const { archive } = ctx;
  const catalog = new Catalog(ctx);
  const names = new Set(catalog.namesOnDisk);
  const gone = [...catalog.evidence.refreshes().keys()].filter((name) => !names.has(name));
  if (gone.length > 0) archive.write(() => gone.map((name) => dropRefresh(archive, name)));
  const parts = Array.from(catalog.inventories(), (inventory) => refresh(ctx, inventory, period));
  return {
    refreshed: parts.flatMap(({ refreshed }) => refreshed),
    problems: parts.flatMap(({ problems }) => problems),
  };
}
