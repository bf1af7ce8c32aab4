import { recordRun } from '../../archive/notes/runs.ts';
import { eventsIn } from '../../model/outcome.ts';
import type { Outcome, Plan } from '../../model/plan.ts';
import { keepDependents } from '../../policy/safeguards.ts';
import { finishErasures } from '../backup/backups.ts';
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

/** Carries out a plan that the user has confirmed, and records the run. */
export function carryOut(ctx: Context, job: 'purge' | 'forget' | 'migrate', plan: Plan): Promise<Outcome> {
  return throughGate(ctx, async (gated) => {
    await linkBeforeErasure(gated, plan);
    const outcome = await applyPlan(gated, plan);
    recordRun(ctx.archive, { job, at: ctx.sys.now(), copied: 0, events: eventsIn(outcome) });
    return outcome;
  });
}
