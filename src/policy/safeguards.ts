import {
  type ErasureDecision,
  goes,
  isRemoval,
  kept,
  type ListDecision,
  type Plan,
  type TodoDecision,
} from '../model/plan.ts';
import type { Reason } from '../model/reasons.ts';
import type { Circumstances } from './plan-lists.ts';

/** Keeps whatever a kept list points to, however long the chain. */
export function keepPointerTargets(decisions: readonly ListDecision[]): readonly ListDecision[] {
  const pointers = decisions.filter((decision) => !goes(decision) && decision.list.pointsTo !== undefined);
  if (pointers.length === 0) return decisions;
  const byName = new Map(decisions.map((decision) => [decision.list.name, decision]));
  for (const { list } of pointers) {
    const target = list.pointsTo === undefined ? undefined : byName.get(list.pointsTo);
    if (!target || !goes(target)) continue;
    const staying = kept(target, { code: 'pointer-target', from: list.name });
    byName.set(target.list.name, staying);
    pointers.push(staying);
  }
  return [...byName.values()];
}

/** Keeps the lists that are to be deleted with a copy which has to stay. */
function keepListsOfSharers({ lists, erasures }: Plan): readonly ListDecision[] {
  const sharers = erasures.filter(({ withList, reason }) => withList && reason.code === 'shares-tasks');
  if (sharers.length === 0) return lists;
  const names = new Set(sharers.map(({ generation }) => generation.name));
  return keepWhere(lists, ({ list }) => names.has(list.name), { code: 'shares-tasks' });
}

/** Keeps what depends on a list that is kept: the list that it points to, and the copies that were to go with it. */
export function keepDependents(plan: Plan): Plan {
  const lists = keepPointerTargets(keepListsOfSharers(plan));
  if (plan.erasures.length === 0) return { ...plan, lists };
  const staying = new Map(
    lists.flatMap(({ list, action, reason }) => (action === 'keep' ? [[list.name, reason]] : [])),
  );
  const erasures = plan.erasures.map((decision) => {
    const reason = decision.withList && goes(decision) ? staying.get(decision.generation.name) : undefined;
    return reason ? kept(decision, reason) : decision;
  });
  return { ...plan, lists, erasures };
}

const losesList = (decision: ListDecision) =>
  isRemoval(decision) && decision.action === 'delete' && decision.list.holdsTasks;
const losesTodos = ({ action, todo }: TodoDecision) => action === 'delete' && todo.content === 'todos';
const losesCopy = (decision: ErasureDecision) => goes(decision) && decision.generation.total > 0;

const keepWhere = <Decision extends { action: string }>(
  decisions: readonly Decision[],
  test: (decision: Decision) => boolean,
  reason: Reason,
) => decisions.map((decision) => (test(decision) ? kept(decision, reason) : decision));

/**
 * What may be done of a plan that nobody has seen. Steps that cannot be undone are all held back where there are too
 * many, or the clock has jumped. `unknownLiveList` says that a live session may be using any named list.
 */
export function withoutSupervision(whole: Plan, { policy, clock }: Circumstances, unknownLiveList: boolean): Plan {
  const mayBeLive = (decision: ListDecision) => unknownLiveList && goes(decision) && decision.list.kind === 'named';
  const plan = keepDependents({ ...whole, lists: keepWhere(whole.lists, mayBeLive, { code: 'maybe-live' }) });
  const { lists, todoFiles, erasures } = plan;
  if (clock.jumped) {
    const undeleted = keepWhere(lists, ({ action }) => action === 'delete', { code: 'clock' });
    return keepDependents(withoutTrustingClock({ ...plan, lists: undeleted }));
  }
  const losses =
    lists.filter(losesList).length + todoFiles.filter(losesTodos).length + erasures.filter(losesCopy).length;
  if (losses <= policy.maxUnattendedDeletes) return plan;
  const reason: Reason = { code: 'held', limit: policy.maxUnattendedDeletes };
  return keepDependents({
    ...plan,
    lists: keepWhere(lists, losesList, reason),
    todoFiles: keepWhere(todoFiles, losesTodos, reason),
    erasures: keepWhere(erasures, losesCopy, reason),
  });
}

/** Holds back the todo files and the copies that have expired by a clock which has just jumped. */
export const withoutTrustingClock = (plan: Plan): Plan => ({
  ...plan,
  todoFiles: keepWhere(plan.todoFiles, losesTodos, { code: 'clock' }),
  erasures: keepWhere(plan.erasures, goes, { code: 'clock' }),
});
