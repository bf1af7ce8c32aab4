import { generationsById, purgedByClaude } from '../../archive/generations.ts';
import { lastPass } from '../../archive/runs.ts';
import { archiveTotals, savedInAll } from '../../archive/totals.ts';
import type { Status } from '../../model/status.ts';
import { WEEK } from '../../model/time.ts';
import { forgetTime } from '../../policy/plan-erasures.ts';
import { readClock } from '../clock.ts';
import type { Context } from '../context.ts';
import { newlyPurged } from '../erasure/claude-purge.ts';
import { troubledProfiles } from '../health/other-profiles.ts';
import { checkProtection } from '../health/protection.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';
import { todoFileNames } from '../todos/todo-files.ts';
import { listBackups } from '../upkeep/backups.ts';
import { Catalog } from './list.ts';

/** The state of things, and the catalog that it was made from. It changes nothing. */
export function readStatusAndCatalog(ctx: Context): { status: Status; catalog: Catalog } {
  const { archive, sys } = ctx;
  const { policy, invalid } = policyOrKeepAll(ctx);
  const catalog = new Catalog(ctx, {}, policy, true);
  const lists = { total: 0, open: 0, finished: 0, empty: 0, pinned: 0, live: 0 };
  for (const disk of catalog.lists.flatMap((list) => list.disk ?? [])) {
    lists.total++;
    lists[disk.state]++;
    lists.pinned += Number(disk.pinned);
    lists.live += Number(disk.live);
  }
  const clock = readClock(ctx);
  const purged = [...purgedByClaude(archive), ...generationsById(archive, newlyPurged(ctx))];
  const status: Status = {
    claudeDir: ctx.claudeDir,
    protection: checkProtection(ctx, { inventory: catalog.inventory }),
    troubledProfiles: troubledProfiles(ctx),
    backups: listBackups(ctx),
    period: invalid ? undefined : policy.period,
    settingsError: invalid?.message,
    lists,
    expiring: catalog.expiringBy(sys.now() + WEEK),
    archive: archiveTotals(archive),
    saved: savedInAll(archive),
    purgedByClaude: purged.map((one) => ({
      name: one.name,
      tasks: one.total,
      forgetAt: forgetTime(one, policy.archive, clock),
    })),
    todoFiles: todoFileNames(ctx).length,
    lastPass: lastPass(archive),
  };
  return { status, catalog };
}

export const readStatus = (ctx: Context): Status => readStatusAndCatalog(ctx).status;
