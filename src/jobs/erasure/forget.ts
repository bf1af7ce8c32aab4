import type { Archive } from '../../archive/db/archive.ts';
import { generationsById, generationsNamed, generationsOf } from '../../archive/read/generations.ts';
import { lastVersions, tasksOf } from '../../archive/read/tasks.ts';
import type { TaskAddress } from '../../archive/rows/identity.ts';
import { copiesOf, generationsWithCopiesOf, namesakesSharingFiles } from '../../archive/rows/identity.ts';
import { unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import type { InspectedList } from '../../model/list.ts';
import type { ErasureDecision, Plan } from '../../model/plan.ts';
import { EMPTY_PLAN, erasure, goes, kept } from '../../model/plan.ts';
import type { Reason } from '../../model/reasons.ts';
import { listCommand } from '../../model/shell.ts';
import { taskFileName } from '../../model/task.ts';
import { titleLeaksTask } from '../../model/title.ts';
import type { Obstacles } from '../../policy/plan-erasures.ts';
import { planRequestedErasures, whyNotErasable } from '../../policy/plan-erasures.ts';
import { refuseIfBehindBackups } from '../backup/backups.ts';
import type { Context } from '../context.ts';
import { takeInventory } from '../inventory/inventory.ts';
import type { Selection } from '../inventory/selection.ts';
import { chooseOne, chooseRecords, generationNamed } from '../inventory/selection.ts';
import { obstaclesIn, taskFileOnDisk } from './apply-erasures.ts';

function refusal(name: string, { code }: Reason, what = name): Failure {
  if (code === 'pinned')
    return new Failure(
      `${name} is pinned, so nothing was erased. To let it go, first run: ${listCommand('unpin', name)}`,
    );
  if (code === 'shares-tasks') {
    return new Failure(
      `${what} shares tasks with another generation, so nothing was erased. Add --task ID to erase one task. To erase every generation, run: ${listCommand('purge', name, '--delete')}`,
    );
  }
  return new Failure(
    `${what} is still on disk, and would be copied again. To remove and forget the list, run: ${listCommand('purge', name, '--delete')}`,
  );
}

/** Whether an erasure was asked for, and a pin, the disk or another generation stands in its way. */
export const isBlocked = ({ reason }: ErasureDecision): boolean =>
  ['pinned', 'on-disk', 'shares-tasks'].includes(reason.code);

/** Generations that share a file go together, or not at all. */
function keepSharers(archive: Archive, erasures: readonly ErasureDecision[]): readonly ErasureDecision[] {
  const going = new Set(erasures.filter(goes).map(({ generation }) => generation.id));
  const mustStay = ({ generation }: ErasureDecision) =>
    going.has(generation.id) &&
    generation.hasNamesakes &&
    namesakesSharingFiles(archive, generation).some((id) => !going.has(id));
  const staying = new Set(erasures.filter(mustStay));
  if (staying.size === 0) return erasures;
  return keepSharers(
    archive,
    erasures.map((one) => (staying.has(one) ? kept(one, { code: 'shares-tasks' }) : one)),
  );
}

/**
 * Completes the erasures of lists. What was recovered under the sessions of a named list is that list's, and goes too.
 * The other lists that hold carried copies are named, and stay. `deleted` are the lists that go from the disk.
 */
export function withOtherCopies(
  { archive }: Context,
  requested: readonly ErasureDecision[],
  obstacles: Obstacles,
  deleted: readonly InspectedList[] = [],
): ErasureDecision[] {
  const erasures = keepSharers(archive, requested);
  const planned = new Set(erasures.map(({ generation }) => generation.id));
  const sessions = [
    ...erasures.filter(goes).map(({ generation }) => generation),
    ...deleted.map(({ kind, origin }) => ({ kind, ...origin })),
  ].flatMap((list) => (list.kind === 'named' ? list.sessions : []));
  const recovered = generationsNamed(archive, sessions).filter(
    ({ id, source }) => source === 'transcript' && !planned.has(id),
  );
  const all = [...erasures, ...planRequestedErasures(recovered, {}, obstacles)];
  const going = all.filter(goes).map(({ generation }) => generation.id);
  const holders = generationsById(archive, generationsWithCopiesOf(archive, going));
  return [...all, ...holders.map((holder) => erasure(holder, { code: 'requested' }, { code: 'carried' }))];
}

/** Works out which generations a selection erases. It is refused where a pin or the disk holds all of them. */
export function planForget(ctx: Context, selection: Selection): Plan {
  refuseIfBehindBackups(ctx);
  const { patterns = [], project, kind, state } = selection;
  const obstacles = obstaclesIn(ctx, takeInventory(ctx).lists);
  const named = patterns.find((pattern) => obstacles.dirIds.has(pattern));
  if (named !== undefined) throw refusal(named, { code: obstacles.pins.has(named) ? 'pinned' : 'on-disk' });
  // A record with no copy cannot be chosen by name, and goes with its project.
  const chosen = chooseRecords(ctx, { ...selection, project: undefined });
  const erasures = withOtherCopies(ctx, planRequestedErasures(chosen, { project }, obstacles), obstacles);
  const blocked = erasures.find(isBlocked);
  if (blocked && !erasures.some(goes)) {
    const { name, generation } = blocked.generation;
    throw refusal(name, blocked.reason, blocked.reason.code === 'shares-tasks' ? `${name}@${generation}` : name);
  }
  return {
    ...EMPTY_PLAN,
    erasures,
    erasedProject: patterns.length === 0 && !kind && !state ? project : undefined,
  };
}

/** A session's todos are written whole with each change, so one todo can be in several of its generations. */
function sameTodos({ archive }: Context, generation: Generation, subject: string | undefined): TaskAddress[] {
  return generationsOf(archive, generation.name)
    .filter(({ id, source }) => source === 'todos' && id !== generation.id)
    .flatMap(({ id: generationId }) =>
      tasksOf(archive, generationId).flatMap((task) => (task.subject === subject ? { generationId, id: task.id } : [])),
    );
}

function taskErasure(archive: Archive, generation: Generation, id: string, obstacle?: Reason): ErasureDecision {
  const task = tasksOf(archive, generation.id).find((one) => one.id === id) ?? { subject: '', description: '' };
  const erased = { id, subject: task.subject, erasesTitle: titleLeaksTask(generation.title, task) };
  return { ...erasure(generation, { code: 'requested' }, obstacle), task: erased };
}

/** Names the tasks that this one overwrote. Unwatched, a task that is reworded throughout cannot be told from a new one. */
function earlierWordings(archive: Archive, named: Generation, id: string, erased: readonly TaskAddress[]): Problem[] {
  const earlier = generationsOf(archive, named.name).filter(({ generation }) => generation < named.generation);
  return earlier
    .slice(earlier.findLastIndex(({ leftBy }) => leftBy !== 'overwritten') + 1)
    .filter((one) => !erased.some((address) => address.generationId === one.id && address.id === id))
    .filter((one) => tasksOf(archive, one.id).some((task) => task.id === id))
    .map(({ name, generation }) => ({
      subject: `${name}@${generation}`,
      message: `its #${id} may be this task in earlier words, and stays. To erase it too, run: ${listCommand('forget', `${name}@${generation}`, '--task', id)}`,
    }));
}

/** Works out the erasure of one task, and of the copies that were carried from it or it from. The task comes first. */
export function planForgetTask(ctx: Context, text: string, id: string, allowPrefixes: boolean): Plan {
  refuseIfBehindBackups(ctx);
  const { archive } = ctx;
  const { name, generation: number } = chooseOne(ctx, text, allowPrefixes);
  const named = generationNamed(ctx, name, number);
  if (!lastVersions(archive, named.id).some((file) => file.name === taskFileName(id))) {
    throw new Failure(`The archive holds no task #${id} of ${name}.`);
  }
  const subject = tasksOf(archive, named.id).find((task) => task.id === id)?.subject;
  const own = { generationId: named.id, id };
  const related = [own, ...copiesOf(archive, own), ...sameTodos(ctx, named, subject)];
  const addresses = [...new Map(related.map((address) => [`${address.generationId}#${address.id}`, address])).values()];
  const generations = new Map(
    generationsById(
      archive,
      addresses.map(({ generationId }) => generationId),
    ).map((one) => [one.id, one]),
  );
  const obstacles = obstaclesIn(
    ctx,
    takeInventory(ctx, unique([...generations.values()].map((one) => one.name))).lists,
  );
  const erasures = addresses.map((address) => {
    const generation = generations.get(address.generationId) as Generation;
    const onDisk = taskFileOnDisk(ctx, generation, address.id, obstacles);
    const obstacle = whyNotErasable(generation, obstacles, onDisk !== undefined);
    if (obstacle && address.generationId === named.id && address.id === id)
      throw refusal(
        name,
        obstacle,
        `Task #${id} of ${name}${onDisk === taskFileName(id) ? '' : `, in the file ${onDisk},`}`,
      );
    return taskErasure(archive, generation, address.id, obstacle);
  });
  return { ...EMPTY_PLAN, erasures, problems: earlierWordings(archive, named, id, addresses) };
}
