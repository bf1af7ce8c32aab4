import { recordRun } from '../../archive/notes/runs.ts';
import { eventsIn } from '../../model/outcome.ts';
import { goes, type Outcome, type Plan } from '../../model/plan.ts';
import { keepDependents } from '../../policy/safeguards.ts';
import { compareWithBackups, finishErasures, refuseIfBehindBackups } from '../backup/backups.ts';
import type { Context } from '../context.ts';
import { applyErasures } from '../erasure/apply-erasures.ts';
import { linkBeforeErasure } from '../recover/link-before-erasure.ts';
import { convertTodoFiles } from '../todos/migrate.ts';
import { removeTodoFiles } from '../todos/remove-todo-files.ts';
import type { GatedContext } from './gate.ts';
import { throughGate } from './gate.ts';
import { removeLists } from './remove-lists.ts';

/** Carries out a plan, checking each entry again as it comes to it. Returns how it came out. */
export async function applyPlan(ctx: GatedContext, plan: Plan): Promise<Outcome> {
  const converted = await convertTodoFiles(ctx, plan.todoFiles);
  const removed = await removeLists(ctx, plan);
  const afterLists = keepDependents({ ...plan, lists: removed.lists });
  const erasures = applyErasures(ctx, afterLists);
  const todoFiles = await removeTodoFiles(ctx, converted);
  const unscrubbed = finishErasures(ctx);
  return {
    ...afterLists,
    erasures,
    todoFiles,
    problems: [...plan.problems, ...ctx.crashProblems, ...removed.problems, ...unscrubbed],
  };
}

const isFinalOnRequest = ({ erasesCopies, erasures }: Plan) =>
  erasesCopies || erasures.some((one) => goes(one) && one.copiedAfter === undefined);

/** Carries out a plan that the user has confirmed, and records the run. */
export function carryOut(ctx: Context, job: 'purge' | 'forget' | 'migrate', plan: Plan): Promise<Outcome> {
  return throughGate(ctx, async (gated) => {
    // A data directory that was put back whole has an old record of its backups, and no pass may have noticed yet.
    if (isFinalOnRequest(plan)) {
      compareWithBackups(gated);
      refuseIfBehindBackups(gated);
    }
    await linkBeforeErasure(gated, plan);
    const outcome = await applyPlan(gated, plan);
    recordRun(ctx.archive, { job, at: ctx.sys.now(), copied: 0, events: eventsIn(outcome) });
    return outcome;
  });
}
