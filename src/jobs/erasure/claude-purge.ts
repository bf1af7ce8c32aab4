import { notePurgedByClaude, unremovedSessions } from '../../archive/capture/claude-purges.ts';
import { hasPurged, listDir, purgedAt } from '../../claude/layout.ts';
import { MINUTE } from '../../model/time.ts';
import { lstatIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';

/** The kernel stamps files from a coarser clock than ours. */
const MTIME_LAG = 50;

/**
 * The generations that `claude purge` has removed, and that are not yet noted so. Its marker must date from the list's
 * time on disk: a list that was swept before it, or restored after it, did not go by it.
 */
export function newlyPurged(ctx: Context): number[] {
  if (!hasPurged(ctx)) return [];
  return unremovedSessions(ctx.archive).flatMap(({ id, name, from, to }) => {
    const at = purgedAt(ctx, name);
    const within = at !== undefined && at >= from - MTIME_LAG && at <= (to ?? Infinity) + MINUTE;
    return within && !lstatIfPresent(ctx.sys.fs, listDir(ctx, name)) ? id : [];
  });
}

export function noticePurges(ctx: Context): void {
  const ids = newlyPurged(ctx);
  if (ids.length > 0) ctx.archive.write(() => ids.map((id) => notePurgedByClaude(ctx.archive, id, ctx.sys.now())));
}
