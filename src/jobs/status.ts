import { generationsAround, purgedByClaude } from '../archive/generations.ts';
import { lastPass } from '../archive/runs.ts';
import { savedSince, totals } from '../archive/totals.ts';
import type { Expiring, Status } from '../model/results.ts';
import { WEEK } from '../model/time.ts';
import { expiryOf } from '../policy/plan.ts';
import { forgetTime, newlyPurged } from './ageing.ts';
import { catalog, type Fates, type KnownList } from './catalog.ts';
import type { Context } from './context.ts';
import { captureHealth } from './health.ts';
import { policyOrHold } from './policy.ts';
import { todoFileNames } from './todo-files.ts';

/** The lists that the policy, as it stands, takes off the disk by a time: unfinished work first, then the soonest. */
export function expiringBy(lists: readonly KnownList[], fates: Fates, time: number): Expiring[] {
  const rank = ({ state }: Expiring) => Number(state === 'open');
  return lists
    .filter(({ disk }) => disk && !disk.live && (expiryOf(disk, fates.policy) ?? Infinity) <= time)
    .map((list) => Object.assign(list.entry(fates), { unfinished: list.disk?.unfinished ?? [] }))
    .sort((a, b) => rank(b) - rank(a) || Number(a.fate?.expiresAt) - Number(b.fate?.expiresAt));
}

/** The state of things, and the lists that it was worked out from. It changes nothing. */
export function survey(ctx: Context) {
  const { archive, sys } = ctx;
  const { policy, invalid } = policyOrHold(ctx);
  const { lists: known, fates } = catalog(ctx, {}, policy);
  const lists = { total: 0, open: 0, finished: 0, empty: 0, pinned: 0, live: 0 };
  for (const disk of known.flatMap((list) => list.disk ?? [])) {
    lists.total++;
    lists[disk.state]++;
    lists.pinned += Number(disk.pinned);
    lists.live += Number(disk.live);
  }
  const fresh = new Set(newlyPurged(ctx));
  const purged = [...purgedByClaude(archive), ...generationsAround(archive, fresh).filter(({ id }) => fresh.has(id))];
  const status: Status = {
    claudeDir: ctx.claudeDir,
    capture: captureHealth(ctx),
    period: invalid ? undefined : policy.period,
    settingsError: invalid?.message,
    lists,
    expiring: expiringBy(known, fates, sys.now() + WEEK),
    archive: totals(archive),
    saved: savedSince(archive, 0),
    purgedByClaude: purged.map((one) => ({ name: one.name, tasks: one.total, forgetAt: forgetTime(ctx, one) })),
    todoFiles: todoFileNames(ctx).length,
    lastPass: lastPass(archive),
  };
  return { status, known, fates };
}
