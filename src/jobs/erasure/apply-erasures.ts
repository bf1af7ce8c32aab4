import {
  buryListOnDisk,
  buryProject,
  eraseGeneration,
  eraseTask,
  eraseVersionsAfter,
  filesWithTask,
} from '../../archive/erase/erase.ts';
import { pinnedNames } from '../../archive/notes/marks.ts';
import { generationsById, recordsOf } from '../../archive/read/generations.ts';
import { holdsVersion } from '../../archive/rows/versions.ts';
import { listDir } from '../../claude/layout.ts';
import { greatest, unique } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import type { InspectedList, ListStat } from '../../model/list.ts';
import type { ErasureDecision, Plan } from '../../model/plan.ts';
import { goes, kept } from '../../model/plan.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { taskFileName } from '../../model/task.ts';
import type { Obstacles } from '../../policy/plan-erasures.ts';
import { fingerprintOf, isOnDisk, whyNoLongerErasable, whyNotErasable } from '../../policy/plan-erasures.ts';
import { lstatIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { takeInventory } from '../inventory/inventory.ts';
import type { GatedContext } from '../retention/gate.ts';

export const obstaclesIn = (ctx: Context, onDisk: readonly ListStat[]): Obstacles => ({
  pins: pinnedNames(ctx.archive),
  dirIds: new Map(onDisk.map(({ name, dirId }) => [name, dirId])),
});

/** The name of a task's file, or of a copy of that, which is in the very directory that a generation was copied from. */
export const taskFileOnDisk = (
  ctx: Context,
  generation: Generation,
  id: string,
  obstacles: Obstacles,
): string | undefined =>
  isOnDisk(generation, obstacles)
    ? [taskFileName(id), ...filesWithTask(ctx.archive, generation, id).map(({ name }) => name)].find((name) =>
        lstatIfPresent(ctx.sys.fs, `${listDir(ctx, generation.name)}/${name}`),
      )
    : undefined;

/**
 * Forgets a list that is being deleted, inside `archive.write`: its planned copies, whatever has been recorded of its
 * directory since, and its tasks, which may never have been copied.
 */
export function eraseWithList(
  ctx: GatedContext,
  list: InspectedList,
  snapshot: Snapshot,
  planned: ReadonlySet<number>,
) {
  const { archive, sys } = ctx;
  const upTo = sys.now();
  const uncopied = snapshot.files.filter((file) => !holdsVersion(archive, list.name, file));
  const staying = recordsOf(archive, list.name).filter((generation) => {
    const goesToo = planned.has(generation.id) || generation.dirId === list.dirId;
    if (goesToo) eraseGeneration(archive, generation, { kind: 'asked', upTo, going: planned });
    return !goesToo && generation.source !== 'todos';
  });
  const span = { since: greatest(staying, ({ activeAt }) => activeAt + 1), until: upTo };
  buryListOnDisk(archive, { ...list.origin, name: list.name, dirId: list.dirId }, uncopied, span);
}

function applyErasure(
  ctx: GatedContext,
  decision: ErasureDecision,
  obstacles: Obstacles,
  going: ReadonlySet<number>,
  upTo: number,
): ErasureDecision {
  const { archive, sys } = ctx;
  const { task } = decision;
  const [generation] = generationsById(archive, [decision.generation.id]);
  if (!generation) return kept(decision, { code: 'vanished' });
  if (decision.copiedAfter !== undefined) {
    eraseVersionsAfter(archive, generation, decision.copiedAfter);
    return decision;
  }
  const obstacle = task
    ? whyNotErasable(generation, obstacles, taskFileOnDisk(ctx, generation, task.id, obstacles) !== undefined)
    : whyNoLongerErasable(generation, { fingerprint: fingerprintOf(decision.generation), withList: false }, obstacles);
  if (task) eraseTask(archive, generation, task, sys.now(), obstacle !== undefined);
  if (obstacle) return kept(decision, obstacle);
  // What expires is forgotten as of when it left, so that a later list of its name can still be recovered.
  const expiry = decision.expired ? { kind: 'local' as const, upTo: generation.leftAt ?? sys.now() } : undefined;
  if (!task) eraseGeneration(archive, generation, { kind: 'asked', upTo, going, ...expiry });
  return { ...decision, action: 'erase', reason: goes(decision) ? decision.reason : { code: 'requested' } };
}

/** Carries out the erasures that do not go with a list, each after a last check. `scrub` must follow. */
export function applyErasures(ctx: GatedContext, plan: Plan): readonly ErasureDecision[] {
  const { erasures, erasedProject } = plan;
  const deleted = new Set(plan.lists.filter(goes).map(({ list }) => list.name));
  // A copy may have turned out to be of a deleted list only after the plan was made.
  const goesWithList = ({ withList, generation: { id, name } }: ErasureDecision) =>
    withList || (deleted.has(name) && generationsById(ctx.archive, [id]).length === 0);
  // A copy of a task that has to stay for now is buried all the same.
  const isDue = (decision: ErasureDecision) =>
    (goes(decision) || decision.task !== undefined) && !goesWithList(decision);
  const going = new Set(erasures.filter(goes).map(({ generation }) => generation.id));
  if (!erasedProject && !erasures.some(isDue)) return erasures;
  if (ctx.signal?.aborted) return erasures.map((one) => (isDue(one) ? kept(one, { code: 'interrupted' }) : one));
  const { lists } = takeInventory(ctx, unique(erasures.map(({ generation }) => generation.name)));
  return ctx.archive.write(() => {
    const obstacles = obstaclesIn(ctx, lists);
    const upTo = plan.savedAt ?? ctx.sys.now();
    if (erasedProject) buryProject(ctx.archive, erasedProject, upTo);
    return erasures.map((decision) =>
      isDue(decision) ? applyErasure(ctx, decision, obstacles, going, upTo) : decision,
    );
  });
}
