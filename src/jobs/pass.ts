import { ArchiveFailure } from '../archive/archive.ts';
import { pruneRuns, recordRun } from '../archive/runs.ts';
import { type Failure, problemWith } from '../model/errors.ts';
import { eventsIn } from '../model/outcome.ts';
import type { Plan, TodoDecision } from '../model/plan.ts';
import { EMPTY_PLAN } from '../model/plan.ts';
import type { Run, RunEvent } from '../model/run.ts';
import { errorEvents } from '../model/run.ts';
import { DAY } from '../model/time.ts';
import type { Circumstances } from '../policy/plan-lists.ts';
import { planTodoFiles } from '../policy/plan-todos.ts';
import { withoutSupervision } from '../policy/safeguards.ts';
import { loggableMessage } from '../system/crash.ts';
import { captureAndSettle } from './capture/catch-up.ts';
import { readClock } from './clock.ts';
import type { Context } from './context.ts';
import { expiredInArchive } from './erasure/archive-expiry.ts';
import { forbiddenCopies } from './erasure/forbidden-copies.ts';
import { takeInventory } from './inventory/inventory.ts';
import { applyPlan } from './retention/apply-plan.ts';
import { throughGate } from './retention/gate.ts';
import { policyOrKeepAll, rulesOf } from './retention/policy-in-force.ts';
import { decideOnLists } from './retention/purge.ts';
import { refreshAll } from './retention/refresh.ts';
import { readTodoFiles } from './todos/todo-files.ts';

/** All that the policy says is due, as far as it may be done with nobody there to see it. */
function planPass(ctx: Context, circumstances: Circumstances): Plan {
  const inventory = takeInventory(ctx);
  const problems = [...inventory.problems];
  let todoFiles: TodoDecision[] = [];
  try {
    const { todos, problems: notUnderstood } = readTodoFiles(ctx, inventory);
    todoFiles = planTodoFiles(todos, circumstances, false);
    for (const problem of notUnderstood) problems.push(problem);
  } catch (error) {
    if (error instanceof ArchiveFailure) throw error;
    problems.push(problemWith('todos', error));
  }
  const lists = decideOnLists(ctx, inventory, circumstances);
  const erasures = expiredInArchive(ctx, inventory, circumstances);
  const plan = { ...EMPTY_PLAN, lists, todoFiles, erasures, problems };
  return withoutSupervision(plan, circumstances, inventory.inUse.unknownLiveList);
}

/** A list that cannot be read is a problem for capture and for the plan alike. */
function withEachErrorOnce(events: readonly RunEvent[]): RunEvent[] {
  const troubled = new Set<string>();
  return events.filter(
    ({ action, subject }) => action !== 'error' || (!troubled.has(subject) && troubled.add(subject)),
  );
}

/**
 * One unattended pass: capture, apply the policy, refresh, record. A step that fails is recorded and the next goes on,
 * unless the archive is what failed. Under invalid settings, or with `invalidConfig`, nothing is removed or forgotten.
 */
export function pass(ungated: Context, invalidConfig?: Failure): Promise<{ run: Run; invalid: Failure | undefined }> {
  return throughGate(ungated, async (ctx) => {
    const { policy, invalid = invalidConfig } = policyOrKeepAll(ctx);
    const clock = readClock(ctx);
    let copied = 0;
    const steps: Record<string, () => Promise<RunEvent[]> | RunEvent[]> = {
      async capture() {
        const captured = await captureAndSettle(ctx);
        copied = captured.copied;
        return errorEvents(captured.problems);
      },
      // Apart from the rest of the plan: these copies were never to be made, so neither a limit nor a clock holds them.
      async forbidden() {
        const erasures = invalidConfig ? [] : forbiddenCopies(ctx, rulesOf(ctx));
        return erasures.length > 0 ? eventsIn(await applyPlan(ctx, { ...EMPTY_PLAN, erasures })) : [];
      },
      async expire() {
        if (invalid) return errorEvents([problemWith('settings', invalid), ...ctx.crashProblems]);
        return eventsIn(await applyPlan(ctx, planPass(ctx, { policy, clock, request: {} })));
      },
      refresh() {
        const { refreshed, problems } = refreshAll(ctx, policy.period);
        const reason = "kept from Claude Code's sweep";
        return [
          ...refreshed.map((subject): RunEvent => ({ subject, action: 'refreshed', reason })),
          ...errorEvents(problems),
        ];
      },
    };
    const events: RunEvent[][] = [];
    for (const [name, step] of Object.entries(steps)) {
      try {
        if (!ctx.signal?.aborted) events.push(await step());
      } catch (error) {
        if (error instanceof ArchiveFailure) throw error;
        events.push(errorEvents([{ subject: name, message: loggableMessage(error) }]));
      }
    }
    const run: Run = { job: 'pass', at: clock.now, copied, events: withEachErrorOnce(events.flat()) };
    if (!clock.jumped) pruneRuns(ctx.archive, clock.now - ctx.config.reportDays * DAY);
    recordRun(ctx.archive, run);
    return { run, invalid };
  });
}
