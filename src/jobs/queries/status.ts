import { generationsAround, purgedByClaude } from '../../archive/generations.ts';
import { lastPass } from '../../archive/runs.ts';
import { archiveTotals, savedSince } from '../../archive/totals.ts';
import type { ListEntry } from '../../model/list-entry.ts';
import type { Expiring, Status } from '../../model/status.ts';
import { WEEK } from '../../model/time.ts';
import { expiryOf } from '../../policy/plan.ts';
import type { Context } from '../context.ts';
import { forgetTime } from '../erasure/archive-expiry.ts';
import { newlyPurged } from '../erasure/claude-purge.ts';
import { captureHealth } from '../health/capture-health.ts';
import { catalog, type Fates, type KnownList, releasingEach } from '../inventory/catalog.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';
import { todoFileNames } from '../todos/todo-files.ts';

/** The list's entry, if the policy as it stands takes it off the disk by a time. */
export function expiringBy(list: KnownList, fates: Fates, time: number): Expiring | undefined {
  const { disk } = list;
  if (!disk || disk.live || (expiryOf(disk, fates.policy) ?? Infinity) > time) return undefined;
  return Object.assign(list.entry(fates), { unfinished: disk.unfinished });
}

/** Unfinished work first, then the soonest. */
export function urgentFirst<Entry extends ListEntry>(entries: Entry[]): Entry[] {
  const rank = ({ state }: Entry) => Number(state === 'open');
  return entries.sort((a, b) => rank(b) - rank(a) || Number(a.fate?.expiresAt) - Number(b.fate?.expiresAt));
}

/** The state of things. `visit` sees each list while its facts are at hand. It changes nothing. */
export function readStatus(ctx: Context, visit?: (list: KnownList, fates: Fates) => void): Status {
  const { archive, sys } = ctx;
  const { policy, invalid } = policyOrKeepAll(ctx);
  const { lists: known, fates } = catalog(ctx, {}, policy);
  const lists = { total: 0, open: 0, finished: 0, empty: 0, pinned: 0, live: 0 };
  const expiring: Expiring[] = [];
  const nextWeek = sys.now() + WEEK;
  for (const list of releasingEach(known)) {
    visit?.(list, fates);
    const { disk } = list;
    if (!disk) continue;
    lists.total++;
    lists[disk.state]++;
    lists.pinned += Number(disk.pinned);
    lists.live += Number(disk.live);
    const entry = expiringBy(list, fates, nextWeek);
    if (entry) expiring.push(entry);
  }
  const fresh = new Set(newlyPurged(ctx));
  const purged = [...purgedByClaude(archive), ...generationsAround(archive, fresh).filter(({ id }) => fresh.has(id))];
  return {
    claudeDir: ctx.claudeDir,
    capture: captureHealth(ctx),
    period: invalid ? undefined : policy.period,
    settingsError: invalid?.message,
    lists,
    expiring: urgentFirst(expiring),
    archive: archiveTotals(archive),
    saved: savedSince(archive, 0),
    purgedByClaude: purged.map((one) => ({ name: one.name, tasks: one.total, forgetAt: forgetTime(ctx, one) })),
    todoFiles: todoFileNames(ctx).length,
    lastPass: lastPass(archive),
  };
}
