import type { Clock } from '../model/clock.ts';
import type { Generation } from '../model/generation.ts';
import { type ErasureDecision, erasure, goes, type ListDecision, type Request, type SavedPlan } from '../model/plan.ts';
import type { ArchiveRetention, Rule } from '../model/policy.ts';
import type { Reason } from '../model/reasons.ts';
import { DAY } from '../model/time.ts';
import { ageOf, believableTime } from './clock.ts';
import type { Circumstances } from './plan-lists.ts';
import { mayCopy, rulesForbidding } from './rules.ts';
import { whyNotSelected } from './select.ts';

/** What stands in the way of erasures: the pinned names, and the directory of each list that is on disk. */
export interface Obstacles {
  pins: ReadonlySet<string>;
  dirIds: ReadonlyMap<string, string>;
}

/** Changes whenever a generation comes to hold something else. */
export const fingerprintOf = ({ total, activeAt }: Generation): string => `${total}/${Math.round(activeAt)}`;

/** What is on disk would only be copied again. */
export const isOnDisk = ({ name, leftAt, dirId }: Generation, { dirIds }: Obstacles): boolean =>
  dirIds.has(name) && (leftAt === undefined || dirIds.get(name) === dirId);

/** Why a generation cannot be erased, if it cannot. `staying` says that what is to be erased stays on disk. */
export function whyNotErasable(
  { name }: Generation,
  { pins }: Pick<Obstacles, 'pins'>,
  staying: boolean,
): Reason | undefined {
  if (pins.has(name)) return { code: 'pinned' };
  return staying ? { code: 'on-disk' } : undefined;
}

/** Erases the generations that a request's selectors choose. Those that it does not concern are left out of the plan. */
export function planRequestedErasures(
  generations: readonly Generation[],
  request: Request,
  obstacles: Obstacles,
): ErasureDecision[] {
  return generations.flatMap((generation) => {
    const obstacle =
      whyNotSelected(generation, request) ?? whyNotErasable(generation, obstacles, isOnDisk(generation, obstacles));
    return obstacle?.code === 'not-selected' ? [] : erasure(generation, { code: 'requested' }, obstacle);
  });
}

/** What `purge --delete` takes out of the archive: the copies of the lists that go, and the chosen lists that went before. */
export function planCopyErasures(
  generations: readonly Generation[],
  lists: readonly ListDecision[],
  { request, clock }: Circumstances,
  obstacles: Obstacles,
): ErasureDecision[] {
  const { names, olderThan, project } = request;
  const onDisk = new Map(lists.map((decision) => [decision.list.name, decision]));
  return generations.flatMap((generation) => {
    const decision = onDisk.get(generation.name);
    // An earlier list of the same name may be another project's. The folder may also be new since the last capture.
    const goesWith = (namesake: ListDecision) =>
      !project ||
      generation.dirId === namesake.list.dirId ||
      (goes(namesake) && isOnDisk(generation, obstacles) && !whyNotSelected(generation, request));
    if (decision && goesWith(decision)) {
      const obstacle = whyNotErasable(generation, obstacles, false);
      return goes(decision) ? { ...erasure(generation, { code: 'requested' }, obstacle), withList: true } : [];
    }
    const reached = olderThan === undefined ? names : olderThan === 0 || ageOf(clock, generation.activeAt) > olderThan;
    return reached ? planRequestedErasures([generation], request, obstacles) : [];
  });
}

/** The erasures of a saved plan, but for what has been pinned, has changed or is back on disk. */
export function planSavedErasures(
  generations: readonly Generation[],
  saved: SavedPlan,
  obstacles: Obstacles,
): ErasureDecision[] {
  return generations.flatMap((generation) => {
    const shown = saved.erasures.get(generation.id);
    if (!shown) return [];
    const obstacle = whyNoLongerErasable(generation, shown, obstacles);
    return {
      ...erasure(generation, { code: 'saved-plan' }, obstacle),
      withList: shown.withList,
      expired: shown.expired,
    };
  });
}

/** Why an erasure that was planned earlier cannot be made now. One that goes with its list is checked with that list. */
export function whyNoLongerErasable(
  generation: Generation,
  planned: { fingerprint: string; withList: boolean },
  obstacles: Obstacles,
): Reason | undefined {
  if (planned.withList) return whyNotErasable(generation, obstacles, false);
  const changed = fingerprintOf(generation) !== planned.fingerprint;
  return (
    whyNotErasable(generation, obstacles, isOnDisk(generation, obstacles)) ??
    (changed ? { code: 'changed' } : undefined)
  );
}

/** When each of the two settings has the archive forget a list. It cannot have left before it was last written, whatever the clock said. */
function expiryTimes(
  { leftAt, activeAt, purgeNoticedAt }: Generation,
  { keepDays, purgedDays }: ArchiveRetention,
  clock: Clock,
) {
  return {
    offDisk: believableTime(clock, Math.max(leftAt ?? clock.now, activeAt)) + keepDays * DAY,
    purged: believableTime(clock, purgeNoticedAt ?? clock.now) + purgedDays * DAY,
  };
}

/** When the archive forgets a list that `claude purge` removed. Undefined for never. */
export function forgetTime(generation: Generation, retention: ArchiveRetention, clock: Clock): number | undefined {
  const { offDisk, purged } = expiryTimes(generation, retention, clock);
  return [Math.min(offDisk, purged)].find(Number.isFinite);
}

function whyKeptLongEnough(generation: Generation, retention: ArchiveRetention, clock: Clock): Reason | undefined {
  const { offDisk, purged } = expiryTimes(generation, retention, clock);
  if (offDisk <= clock.now) return { code: 'off-disk', days: retention.keepDays };
  return generation.leftBy === 'claude-purge' && purged <= clock.now ? { code: 'claude-purge' } : undefined;
}

/** Erases what the archive has kept for as long as the config asks. */
export function planArchiveExpiry(
  generations: readonly Generation[],
  { policy, clock, request }: Circumstances,
  obstacles: Obstacles,
): ErasureDecision[] {
  return generations.flatMap((generation) => {
    const reason = whyKeptLongEnough(generation, policy.archive, clock);
    if (!reason || whyNotSelected(generation, request)) return [];
    return {
      ...erasure(generation, reason, whyNotErasable(generation, obstacles, isOnDisk(generation, obstacles))),
      expired: true,
    };
  });
}

/**
 * Erases what a rule forbade, of the generations that were copied before it could be tested. No pin holds it, as none
 * would have let it be copied. `unvetted` has, for each such rule, the mtime of the newest version from before it.
 * `formerRules` were in force then, and have been rewritten since.
 */
export function planForbiddenErasures(
  generations: readonly Generation[],
  unvetted: ReadonlyMap<number, Readonly<Record<string, number>>>,
  rules: readonly Rule[],
  formerRules: readonly Rule[] = [],
): ErasureDecision[] {
  return generations.flatMap((generation) => {
    if (mayCopy(generation.name, generation, rules)) return [];
    const forbidding = rulesForbidding(generation.name, generation, [...rules, ...formerRules]);
    const marks = forbidding.flatMap(({ key }) => unvetted.get(generation.id)?.[key] ?? []);
    return marks.length > 0 ? { ...erasure(generation, { code: 'forbidden' }), copiedAfter: Math.min(...marks) } : [];
  });
}
