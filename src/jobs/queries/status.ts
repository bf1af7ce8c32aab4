import { lastPass } from '../../archive/notes/runs.ts';
import { generationsById, purgedByClaude } from '../../archive/read/generations.ts';
import { archiveTotals, savedInAll } from '../../archive/read/totals.ts';
import type { InspectedList } from '../../model/list.ts';
import type { Expiring, Status } from '../../model/status.ts';
import { WEEK } from '../../model/time.ts';
import { forgetTime } from '../../policy/plan-erasures.ts';
import { listBackups } from '../backup/backups.ts';
import { readClock } from '../clock.ts';
import type { Context } from '../context.ts';
import { newlyPurged } from '../erasure/claude-purge.ts';
import { erasuresOwedToArchive } from '../erasure/erase-forgotten.ts';
import { troubledProfiles } from '../health/other-profiles.ts';
import { checkProtection } from '../health/protection.ts';
import { Catalog } from '../inventory/catalog.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';
import { todoFileNames } from '../todos/todo-files.ts';
import { Fates } from './fates.ts';
import { expiringEntryOf, mostPressingFirst } from './list.ts';

/** The state of things. It changes nothing. `visit` is shown each list on disk. */
export function readStatus(ctx: Context, visit?: (list: InspectedList, fates: Fates) => void): Status {
  const { archive, sys } = ctx;
  const { policy, invalid } = policyOrKeepAll(ctx);
  const catalog = new Catalog(ctx);
  const fates = new Fates(ctx, catalog, policy);
  const inAWeek = sys.now() + WEEK;
  const lists = { total: 0, open: 0, finished: 0, empty: 0, pinned: 0, live: 0 };
  const expiring: Expiring[] = [];
  const suspects: string[] = [];
  for (const part of catalog.onDisk()) {
    for (const list of part) {
      lists.total++;
      lists[list.state]++;
      lists.pinned += Number(list.pinned);
      lists.live += Number(list.live);
      if (list.pinned || !list.captured) suspects.push(list.name);
      visit?.(list, fates);
    }
    const due = catalog.withCopies(part.filter((list) => fates.expiresBy(list, inAWeek)));
    expiring.push(...due.map((list) => expiringEntryOf(list, catalog, fates)));
  }
  const clock = readClock(ctx);
  const backups = listBackups(ctx);
  const purged = [...purgedByClaude(archive), ...generationsById(archive, newlyPurged(ctx))];
  return {
    claudeDir: ctx.claudeDir,
    protection: checkProtection(ctx, { suspects, evidence: catalog.evidence }),
    troubledProfiles: troubledProfiles(ctx),
    backups,
    erasuresOwed: [...erasuresOwedToArchive(ctx), ...backups.owed],
    period: invalid ? undefined : policy.period,
    settingsError: invalid?.message,
    lists,
    expiring: mostPressingFirst(expiring),
    archive: archiveTotals(archive),
    saved: savedInAll(archive),
    purgedByClaude: purged.map((one) => ({
      name: one.name,
      tasks: one.total,
      forgetAt: catalog.evidence.pins().has(one.name) ? undefined : forgetTime(one, policy.archive, clock),
    })),
    todoFiles: todoFileNames(ctx).length,
    lastPass: lastPass(archive),
  };
}
