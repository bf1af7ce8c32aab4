import { generationsOf } from '../../archive/generations.ts';
import { lastVersions, tasksOf } from '../../archive/tasks.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation } from '../../model/list.ts';
import type { ErasureDecision, Plan } from '../../model/plan.ts';
import { EMPTY_PLAN, goes } from '../../model/plan.ts';
import type { Reason } from '../../model/reasons.ts';
import { listCommand } from '../../model/shell.ts';
import { taskFileName } from '../../model/task.ts';
import { erasure, planRequestedErasures, whyNotErasable } from '../../policy/plan-erasures.ts';
import type { Context } from '../context.ts';
import { takeInventory } from '../inventory/inventory.ts';
import type { Selection } from '../inventory/selection.ts';
import { chooseGenerations, chooseOne, generationNamed } from '../inventory/selection.ts';
import { isTaskOnDisk, obstaclesIn } from './apply-erasures.ts';

function refusal(name: string, { code }: Reason, what = name): Failure {
  return new Failure(
    code === 'pinned'
      ? `${name} is pinned, so nothing was erased. To let it go, first run: ${listCommand('unpin', name)}`
      : `${what} is still on disk, and would be copied again. To remove and forget the list, run: ${listCommand('purge', name, '--delete')}`,
  );
}

/** Whether an erasure was asked for, and a pin or the disk stands in its way. */
export const isBlocked = ({ reason }: ErasureDecision): boolean =>
  reason.code === 'pinned' || reason.code === 'on-disk';

/** Works out which generations a selection erases. It is refused where a pin or the disk holds all of them. */
export function planForget(ctx: Context, selection: Selection): Plan {
  const { patterns = [], project, kind, state } = selection;
  const obstacles = obstaclesIn(ctx, takeInventory(ctx));
  const named = patterns.find((pattern) => obstacles.dirIds.has(pattern));
  if (named !== undefined) throw refusal(named, { code: obstacles.pins.has(named) ? 'pinned' : 'on-disk' });
  const chosen = chooseGenerations(ctx, { ...selection, project: undefined });
  const erasures = planRequestedErasures(chosen, { project }, obstacles);
  const blocked = erasures.find(isBlocked);
  if (blocked && !erasures.some(goes)) throw refusal(blocked.generation.name, blocked.reason);
  return { ...EMPTY_PLAN, erasures, erasedProject: patterns.length === 0 && !kind && !state ? project : undefined };
}

/** Works out the erasure of one task, with its copies in the other generations of its list. */
export function planForgetTask(ctx: Context, text: string, id: string, allowPrefixes: boolean): Plan {
  const { name, generation: number } = chooseOne(ctx, text, allowPrefixes);
  const named = generationNamed(ctx, name, number);
  if (!lastVersions(ctx.archive, named.id).some((file) => file.name === taskFileName(id))) {
    throw new Failure(`The archive holds no task #${id} of ${name}.`);
  }
  const subjectIn = (generation: Generation) =>
    tasksOf(ctx.archive, generation.id).find((task) => task.id === id)?.subject;
  const subject = subjectIn(named);
  const obstacles = obstaclesIn(ctx, takeInventory(ctx, [name]));
  const erasures = generationsOf(ctx.archive, name)
    .filter((other) => other.id === named.id || (subject !== undefined && subjectIn(other) === subject))
    .map((generation) => {
      const obstacle = whyNotErasable(generation, obstacles, isTaskOnDisk(ctx, generation, id, obstacles));
      if (obstacle) throw refusal(name, obstacle, `Task #${id} of ${name}`);
      return { ...erasure(generation, { code: 'requested' }), task: { id, subject: subject ?? '' } };
    });
  return { ...EMPTY_PLAN, erasures };
}
