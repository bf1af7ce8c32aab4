import { eraseGeneration, scrub } from '../../archive/erase.ts';
import { leftBefore, purgedByClaude } from '../../archive/generations.ts';
import { checkIntegrity } from '../../archive/integrity.ts';
import { pinnedNames } from '../../archive/pins.ts';
import type { Generation } from '../../model/list.ts';
import { count } from '../../model/numbers.ts';
import type { RunEvent } from '../../model/run.ts';
import { DAY } from '../../model/time.ts';
import type { Context } from '../context.ts';

/** When the archive forgets a list that `claude purge` removed. Undefined for never. */
export function forgetTime({ config, sys }: Context, generation: Generation): number | undefined {
  const days = config.archive.forgetPurgedAfterDays;
  return days === 'forever' ? undefined : (generation.purgeNoticedAt ?? sys.now()) + days * DAY;
}

/** Erases what `archive.keepDays` and `archive.forgetPurgedAfterDays` say has been kept long enough. Pins hold here too. */
export function expireArchive(ctx: Context): RunEvent[] {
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
