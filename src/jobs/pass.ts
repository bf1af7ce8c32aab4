import { ArchiveFailure, isDamage } from '../archive/db/archive.ts';
import { recordRun } from '../archive/notes/runs.ts';
import { type Failure, messageOf, problemWith } from '../model/errors.ts';
import { eventsIn } from '../model/outcome.ts';
import type { Plan, TodoDecision } from '../model/plan.ts';
import { EMPTY_PLAN } from '../model/plan.ts';
import type { Action, Run, RunEvent } from '../model/run.ts';
import { errorEvents } from '../model/run.ts';
import type { Circumstances } from '../policy/plan-lists.ts';
import { planTodoFiles } from '../policy/plan-todos.ts';
import { withoutSupervision } from '../policy/safeguards.ts';
import { loggableMessage } from '../system/crash.ts';
import { compareWithBackups, finishErasures, isBehindBackups, tendBackups } from './backup/backups.ts';
import { captureAndSettle } from './capture/catch-up.ts';
import { readClock } from './clock.ts';
import type { Context, Surroundings } from './context.ts';
import { expiredInArchive } from './erasure/archive-expiry.ts';
import { eraseOwed } from './erasure/erase-forgotten.ts';
import { forbiddenCopies } from './erasure/forbidden-copies.ts';
import { Catalog } from './inventory/catalog.ts';
import { despiteDamage } from './open-archive.ts';
import { recoverMissed } from './recover/recover.ts';
import { applyPlan } from './retention/apply-plan.ts';
import { throughGate } from './retention/gate.ts';
import { policyOrKeepAll, rulesOf } from './retention/policy-in-force.ts';
import { pruneNotes } from './retention/prune-notes.ts';
import { decideOnLists } from './retention/purge.ts';
import { refreshAll } from './retention/refresh.ts';
import { readTodoFiles } from './todos/todo-files.ts';

/** All that the policy says is due, as far as it may be done with nobody there to see it. */
function planPass(ctx: Context, circumstances: Circumstances): Plan {
  const catalog = new Catalog(ctx);
  const { evidence, problems } = catalog;
  let todoFiles: TodoDecision[] = [];
  try {
    const { todos, problems: notUnderstood } = readTodoFiles(ctx, evidence);
    todoFiles = planTodoFiles(todos, circumstances, false);
    for (const problem of notUnderstood) problems.push(problem);
  } catch (error) {
    if (error instanceof ArchiveFailure) throw error;
    problems.push(problemWith('todos', error));
  }
  const lists = decideOnLists(ctx, catalog.inventories(), circumstances);
  const erasures = expiredInArchive(
    ctx,
    lists.map(({ list }) => list),
    circumstances,
  );
  const plan = { ...EMPTY_PLAN, lists, todoFiles, erasures, problems };
  return withoutSupervision(plan, circumstances, evidence.inUse.unknownLiveList);
}

/** A list that cannot be read is a problem for capture and for the plan alike. */
function withEachErrorOnce(events: readonly RunEvent[]): RunEvent[] {
  const troubled = new Set<string>();
  return events.filter(
    ({ action, subject }) => action !== 'error' || (!troubled.has(subject) && troubled.add(subject)),
  );
}

export interface PassOptions {
  /** The config in force is the last good one, so nothing is removed or forgotten. */
  invalidConfig?: Failure | undefined;
  /** Leaves expiry to the schedule. */
  upkeepOnly?: boolean | undefined;
}

const eventsOn = (subjects: readonly string[], action: Action, reason: string): RunEvent[] =>
  subjects.map((subject) => ({ subject, action, reason }));

/**
 * One unattended pass: capture, recover, apply the policy, refresh, back up, record. A step that fails is recorded and
 * the next goes on, unless the archive is what failed. Under invalid settings nothing is removed or forgotten.
 */
export function pass(
  ungated: Context,
  { invalidConfig, upkeepOnly }: PassOptions = {},
): Promise<{ run: Run; invalid: Failure | undefined; isBehindBackups: boolean }> {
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
      'compare with backups'() {
        compareWithBackups(ctx);
        return [];
      },
      async recover() {
        const recovery =
          ctx.config.autoRecover && !invalidConfig && !isBehindBackups(ctx) ? await recoverMissed(ctx) : undefined;
        const names = recovery?.lists.map(({ name }) => name) ?? [];
        return [
          ...eventsOn(names, 'recovered', 'capture had missed tasks that a transcript has'),
          ...errorEvents(recovery?.problems ?? []),
        ];
      },
      // Apart from the rest of the plan: these copies were never to be made, so neither a limit nor a clock holds them.
      async forbidden() {
        const erasures = invalidConfig ? [] : forbiddenCopies(ctx, rulesOf(ctx));
        return erasures.length > 0 ? eventsIn(await applyPlan(ctx, { ...EMPTY_PLAN, erasures })) : [];
      },
      async expire() {
        if (invalid) return errorEvents([problemWith('settings', invalid), ...ctx.crashProblems]);
        if (upkeepOnly || isBehindBackups(ctx)) return errorEvents(ctx.crashProblems);
        return eventsIn(await applyPlan(ctx, planPass(ctx, { policy, clock, request: {} })));
      },
      owed: () => eventsIn({ ...EMPTY_PLAN, erasures: invalid ? [] : eraseOwed(ctx), problems: finishErasures(ctx) }),
      refresh() {
        const { refreshed, problems } = refreshAll(ctx, policy.period);
        return [...eventsOn(refreshed, 'refreshed', "kept from Claude Code's sweep"), ...errorEvents(problems)];
      },
      prune() {
        if (!clock.jumped) pruneNotes(ctx, clock.now, policy.period.days);
        return [];
      },
      backup: () => errorEvents(tendBackups(ctx)),
    };
    const events: RunEvent[][] = [];
    for (const [name, step] of Object.entries(steps)) {
      try {
        if (!ctx.signal?.aborted) events.push(await step());
      } catch (error) {
        if (error instanceof ArchiveFailure) throw error;
        events.push(eventsOn([name], 'failed', loggableMessage(error)));
      }
    }
    const run: Run = {
      job: upkeepOnly ? 'upkeep' : 'pass',
      at: clock.now,
      copied,
      events: withEachErrorOnce(events.flat()),
    };
    recordRun(ctx.archive, run);
    return { run, invalid, isBehindBackups: isBehindBackups(ctx) };
  });
}

/** Records a pass that did not come to its end, if the archive can take that. If not, it is unsound, which shows too. */
export function recordFailedPass(ctx: Context, reason: string): void {
  try {
    recordRun(ctx.archive, {
      job: 'pass',
      at: ctx.sys.now(),
      copied: 0,
      events: eventsOn(['pass'], 'failed', reason),
    });
  } catch (error) {
    if (!(error instanceof ArchiveFailure)) throw error;
  }
}

/** A pass that still captures where the archive is damaged, and whose failure is recorded like any other run. */
export function passDespiteDamage(surroundings: Surroundings, options: PassOptions): ReturnType<typeof pass> {
  const attempt = (ctx: Context) =>
    pass(ctx, options).catch((error) => {
      if (!isDamage(error) && !ctx.signal?.aborted) recordFailedPass(ctx, loggableMessage(error));
      throw error;
    });
  return despiteDamage(surroundings, attempt, {
    async rescue(ctx, damage) {
      await captureAndSettle(ctx);
      // The pins may be what is damaged, so all that holds a task is kept from the sweep.
      refreshAll(ctx, policyOrKeepAll(ctx).policy.period);
      recordRun(ctx.archive, {
        job: 'rescue',
        at: ctx.sys.now(),
        copied: 0,
        events: eventsOn(['pass'], 'failed', messageOf(damage)),
      });
      throw damage;
    },
  });
}
