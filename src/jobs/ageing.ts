import { eraseGeneration, scrub } from '../archive/erase.ts';
import { leftBefore, purgedByClaude } from '../archive/generations.ts';
import { notePurgedByClaude, pinnedNames, unremovedSessions } from '../archive/notes.ts';
import { checkIntegrity } from '../archive/upkeep.ts';
import { hasPurged, listDir, purgedAt } from '../claude/layout.ts';
import type { Generation } from '../model/list.ts';
import { count } from '../model/reasons.ts';
import type { RunEvent } from '../model/run.ts';
import { DAY, MINUTE } from '../model/time.ts';
import { lstatIfPresent } from '../system/files.ts';
import type { Context } from './context.ts';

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

/** When the archive forgets a list that `claude purge` removed. Undefined for never. */
export function forgetTime({ config, sys }: Context, generation: Generation): number | undefined {
  const days = config.archive.forgetPurgedAfterDays;
  return days === 'forever' ? undefined : (generation.purgeNoticedAt ?? sys.now()) + days * DAY;
}

/** Erases what `archive.keepDays` and `archive.forgetPurgedAfterDays` say has been kept long enough. Pins hold here too. */
export function ageArchive(ctx: Context): RunEvent[] {
  const { archive, config, sys } = ctx;
  const { keepDays } = config.archive;
  const pins = pinnedNames(archive);
  const findDue = () => {
    const due = new Map<number, [Generation, string]>();
    for (const one of purgedByClaude(archive)) {
      if ((forgetTime(ctx, one) ?? Infinity) <= sys.now()) due.set(one.id, [one, '"claude purge" removed it']);
    }
    if (typeof keepDays === 'number') {
      for (const one of leftBefore(archive, sys.now() - keepDays * DAY)) {
        due.set(one.id, [one, `off the disk for over ${count(keepDays, 'day')}`]);
      }
    }
    return [...due.values()].filter(([{ name }]) => !pins.has(name));
  };
  if (findDue().length > 0) checkIntegrity(archive);
  const events = archive.write(() =>
    findDue().map(([generation, reason]): RunEvent => {
      eraseGeneration(archive, generation, generation.leftAt ?? sys.now());
      return { subject: generation.name, action: 'forgotten', reason };
    }),
  );
  scrub(archive);
  return events;
}
