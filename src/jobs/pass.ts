import { ArchiveFailure } from '../archive/archive.ts';
import { pruneRuns, recordRun } from '../archive/runs.ts';
import { listNames } from '../claude/lists.ts';
import { type Failure, type Problem, problemWith } from '../model/errors.ts';
import { eventsIn, problemsIn } from '../model/reasons.ts';
import { errorEvents, type Run, type RunEvent } from '../model/run.ts';
import { DAY } from '../model/time.ts';
import { plan } from '../policy/plan.ts';
import { ageArchive, noticePurges } from './ageing.ts';
import { capture } from './capture.ts';
import { asRemover, type Context } from './context.ts';
import { expire } from './expire.ts';
import { takeInventory } from './inventory.ts';
import { clearLeftovers } from './leftovers.ts';
import { applyMigration } from './migrate.ts';
import { planMigration } from './migration-plan.ts';
import { policyOrHold } from './policy.ts';
import { pruneRefreshes, refresh } from './refresh.ts';

/**
 * One unattended pass: capture, migrate, expire, refresh, report. A step that fails is recorded and the next goes on,
 * unless the archive is what failed. Under invalid settings, or with `invalidConfig`, nothing is removed or forgotten.
 */
export async function pass(ctx: Context, invalidConfig?: Failure): Promise<{ run: Run; invalid: Failure | undefined }> {
  const { archive, sys } = ctx;
  const { policy, invalid = invalidConfig } = policyOrHold(ctx);
  const run: Run = { job: 'pass', at: sys.now(), copied: 0, events: [] };
  const problems: Problem[] = invalid ? [problemWith('settings', invalid)] : [];
  const note = (events: readonly RunEvent[], more: readonly Problem[] = []) => {
    run.events = run.events.concat(events);
    for (const problem of more) problems.push(problem);
  };

  const steps = {
    leftovers: () => note([], clearLeftovers(ctx)),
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
    async expire() {
      if (invalid) return;
      const inventory = takeInventory(ctx);
      const decisions = plan(inventory, policy, sys.now(), { unattended: true });
      note([], [...inventory.problems, ...(await expire(ctx, decisions, inventory))]);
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
    forget: () => note(invalid ? [] : ageArchive(ctx)),
  };

  await asRemover(ctx, async () => {
    for (const [name, step] of Object.entries(steps)) {
      try {
        if (!ctx.signal?.aborted) await step();
      } catch (error) {
        if (error instanceof ArchiveFailure) throw error;
        problems.push(problemWith(name, error));
      }
    }
  });
  note(errorEvents(problems));
  pruneRuns(archive, sys.now() - ctx.config.reportDays * DAY);
  recordRun(archive, run);
  return { run, invalid };
}
