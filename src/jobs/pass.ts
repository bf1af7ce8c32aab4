import { ArchiveFailure } from '../archive/archive.ts';
import { pruneRuns, recordRun } from '../archive/runs.ts';
import { listNames } from '../claude/lists.ts';
import { type Failure, type Problem, problemWith } from '../model/errors.ts';
import { eventsIn, problemsIn } from '../model/reasons.ts';
import { errorEvents, type Run, type RunEvent } from '../model/run.ts';
import { DAY } from '../model/time.ts';
import { plan } from '../policy/plan.ts';
import { loggableMessage } from '../system/crash.ts';
import { capture } from './capture/capture.ts';
import { asRemover, type Context } from './context.ts';
import { expireArchive } from './erasure/archive-expiry.ts';
import { noticePurges } from './erasure/claude-purge.ts';
import { takeInventory } from './inventory/inventory.ts';
import { recoverFromCrash } from './retention/crash-recovery.ts';
import { policyOrKeepAll } from './retention/policy-in-force.ts';
import { pruneRefreshes, refresh } from './retention/refresh.ts';
import { removeLists } from './retention/remove-lists.ts';
import { applyMigration } from './todos/migrate.ts';
import { planMigration } from './todos/migration-plan.ts';

/**
 * One unattended pass: capture, migrate, expire, refresh, report. A step that fails is recorded and the next goes on,
 * unless the archive is what failed. Under invalid settings, or with `invalidConfig`, nothing is removed or forgotten.
 */
export async function pass(ctx: Context, invalidConfig?: Failure): Promise<{ run: Run; invalid: Failure | undefined }> {
  const { archive, sys } = ctx;
  const { policy, invalid = invalidConfig } = policyOrKeepAll(ctx);
  const run: Run = { job: 'pass', at: sys.now(), copied: 0, events: [] };
  const problems: Problem[] = invalid ? [problemWith('settings', invalid)] : [];
  const note = (events: readonly RunEvent[], more: readonly Problem[] = []) => {
    run.events = run.events.concat(events);
    for (const problem of more) problems.push(problem);
  };

  const steps = {
    leftovers: () => note([], recoverFromCrash(ctx)),
    async capture() {
      const captured = await capture(ctx, { settle: true });
      run.copied = captured.copied;
      note([], captured.problems);
      noticePurges(ctx);
    },
    async migrate() {
      if (invalid) return;
      const migration = planMigration(ctx, policy, true);
      note(await applyMigration(ctx, migration), migration.problems);
    },
    async removeLists() {
      if (invalid) return;
      const inventory = takeInventory(ctx);
      const decisions = plan(inventory, policy, sys.now(), { unattended: true });
      note([], [...inventory.problems, ...(await removeLists(ctx, decisions, inventory))]);
      note(eventsIn(decisions), problemsIn(decisions.filter(({ reason }) => reason.code === 'failed')));
    },
    refresh() {
      pruneRefreshes(ctx, new Set(listNames(ctx)));
      if (policy.period.ceilingDays !== undefined) return;
      const { refreshed, problems: failed } = refresh(ctx, takeInventory(ctx).lists);
      note(
        refreshed.map((subject) => ({ subject, action: 'refreshed', reason: "kept from Claude Code's sweep" })),
        failed,
      );
    },
    forget: () => note(invalid ? [] : expireArchive(ctx)),
  };

  await asRemover(ctx, async () => {
    for (const [name, step] of Object.entries(steps)) {
      try {
        if (!ctx.signal?.aborted) await step();
      } catch (error) {
        if (error instanceof ArchiveFailure) throw error;
        problems.push({ subject: name, message: loggableMessage(error) });
      }
    }
  });
  note(errorEvents(problems));
  pruneRuns(archive, sys.now() - ctx.config.reportDays * DAY);
  recordRun(archive, run);
  return { run, invalid };
}
