import { buryProject, eraseGeneration, eraseTask, scrub } from '../../archive/erase.ts';
import { generationsOf } from '../../archive/generations.ts';
import { checkIntegrity } from '../../archive/integrity.ts';
import { recordRun } from '../../archive/runs.ts';
import { lastVersions, tasksOf } from '../../archive/tasks.ts';
import { listDir } from '../../claude/layout.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation } from '../../model/list.ts';
import type { Erasure } from '../../model/plan.ts';
import type { RunEvent } from '../../model/run.ts';
import { taskFileName } from '../../model/task.ts';
import { whyNotSelected } from '../../policy/plan.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { asRemover, type Context } from '../context.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { chooseGenerations, chooseOne, generationNamed, type Selection } from '../inventory/selection.ts';
import { recoverFromCrash } from '../retention/crash-recovery.ts';

export interface ForgetPlan extends Erasure {
  /** Set where only this task goes from each generation. */
  task?: { id: string; subject: string };
}

const stillOnDisk = (what: string, name: string) =>
  new Failure(
    `${what} is still on disk, and would be copied again. "taskkeeper purge ${name} --delete" removes and forgets the list.`,
  );

/** Works out which generations a selection erases. A list that is named and still on disk is refused. */
export function planForget(ctx: Context, selection: Selection): ForgetPlan {
  const { patterns = [], project, kind, state } = selection;
  const onDisk = new Map(
    takeInventory(ctx).lists.flatMap((list) => (list.symlink ? [] : [[list.name, list.dirId] as const])),
  );
  const named = patterns.find((pattern) => onDisk.has(pattern));
  if (named !== undefined) throw stillOnDisk(named, named);
  const whole = patterns.length === 0 && !kind && !state ? project : undefined;
  const plan: ForgetPlan = { generations: [], project: whole, todoFiles: [], left: [] };
  for (const generation of chooseGenerations(ctx, { ...selection, project: undefined })) {
    const here =
      onDisk.has(generation.name) &&
      (generation.leftAt === undefined || onDisk.get(generation.name) === generation.dirId);
    const reason = whyNotSelected(generation, { project }) ?? (here ? ({ code: 'on-disk' } as const) : undefined);
    if (!reason) plan.generations.push(generation);
    else if (reason.code !== 'not-selected') plan.left.push({ name: generation.name, reason });
  }
  const stuck = plan.left.find(({ reason }) => reason.code === 'on-disk');
  if (stuck && plan.generations.length === 0) throw stillOnDisk(stuck.name, stuck.name);
  return plan;
}

/** Works out the erasure of one task, with its copies in the other generations of its list. */
export function planForgetTask(ctx: Context, text: string, id: string, allowPrefixes: boolean): ForgetPlan {
  const { name, generation: number } = chooseOne(ctx, text, allowPrefixes);
  const generation = generationNamed(ctx, name, number);
  const subjectIn = ({ id: listId }: Generation) =>
    tasksOf(ctx.archive, listId).find((task) => task.id === id)?.subject;
  if (!lastVersions(ctx.archive, generation.id).some((file) => file.name === taskFileName(id))) {
    throw new Failure(`The archive holds no task #${id} of ${name}.`);
  }
  const subject = subjectIn(generation);
  const generations = generationsOf(ctx.archive, name).filter(
    (other) => other.id === generation.id || (subject !== undefined && subjectIn(other) === subject),
  );
  const dirId = takeInventory(ctx, [name]).lists[0]?.dirId;
  if (
    generations.some((one) => dirId && one.dirId === dirId) &&
    lstatIfPresent(ctx.sys.fs, `${listDir(ctx, name)}/${taskFileName(id)}`)
  ) {
    throw stillOnDisk(`Task #${id} of ${name}`, name);
  }
  return { generations, task: { id, subject: subject ?? '' }, todoFiles: [], left: [] };
}

/** Erases what was planned, unless it has come back to the disk meanwhile, and leaves no byte of it behind. */
export async function applyForget(ctx: Context, plan: ForgetPlan): Promise<void> {
  const { archive, sys } = ctx;
  const { task } = plan;
  await asRemover(ctx, () => {
    recoverFromCrash(ctx);
    checkIntegrity(archive);
    const dirIds = new Set(takeInventory(ctx).lists.map((list) => list.dirId));
    archive.write(() => {
      for (const planned of plan.generations) {
        const generation = generationsOf(archive, planned.name).find(({ id }) => id === planned.id);
        if (!generation) continue;
        if (task) eraseTask(archive, generation, task.id, sys.now());
        else if (dirIds.has(generation.dirId ?? '')) throw stillOnDisk(generation.name, generation.name);
        else eraseGeneration(archive, generation, sys.now());
      }
      if (plan.project) buryProject(archive, plan.project, sys.now());
      const reason = task ? `task #${task.id}, on request` : 'on request';
      const events = plan.generations.map(({ name }): RunEvent => ({ subject: name, action: 'forgotten', reason }));
      recordRun(archive, { job: 'forget', at: sys.now(), copied: 0, events });
    });
    scrub(archive);
  });
}
