import { buryList, buryProject, buryTasks, eraseGeneration, scrub } from '../../archive/erase.ts';
import { allGenerations, archivedNames, generationsOf } from '../../archive/generations.ts';
import { pinnedNames } from '../../archive/pins.ts';
import { recordRun } from '../../archive/runs.ts';
import { listNames } from '../../claude/lists.ts';
import type { Problem } from '../../model/errors.ts';
import type { Generation } from '../../model/list.ts';
import type { Erasure, PurgePlan } from '../../model/plan.ts';
import { type Decision, type Reason, type Request, removes } from '../../model/plan.ts';
import { eventsIn, problemsIn } from '../../model/reasons.ts';
import { errorEvents } from '../../model/run.ts';
import { parseTask } from '../../model/task.ts';
import { plan, whyNotSelected } from '../../policy/plan.ts';
import { chooseNames } from '../../policy/select.ts';
import { asRemover, type Context } from '../context.ts';
import { type DiskList, takeInventory } from '../inventory/inventory.ts';
import type { Origins } from '../inventory/origins.ts';
import { removeTodoFiles, todoFilesOf } from '../todos/todo-files.ts';
import { recoverFromCrash } from './crash-recovery.ts';
import { policyOf } from './policy-in-force.ts';
import { type Leaving, removeLists } from './remove-lists.ts';

export interface PurgeRequest extends Omit<Request, 'names'> {
  patterns?: readonly string[] | undefined;
  allowPrefixes?: boolean | undefined;
  /** From a saved plan: all that it erases from the archive. */
  savedErasure?: { generations: readonly number[]; project?: readonly string[] | undefined } | undefined;
}

export interface DiskPlan extends PurgePlan {
  decisions: Decision<DiskList>[];
  origins: Origins;
}

/** What `--delete` takes out of the archive: the copies of the lists that go, and the chosen lists that went before. */
function planErasure(ctx: Context, decisions: readonly Decision<DiskList>[], request: Request, origins: Origins) {
  const { names, olderThan, project, kind, state } = request;
  const onDisk = new Map(decisions.map((decision) => [decision.list.name, decision]));
  const pins = pinnedNames(ctx.archive);
  const obstacle = (generation: Generation): Reason | undefined => {
    const decision = onDisk.get(generation.name);
    const sameList = decision && (!project || generation.dirId === decision.list.dirId);
    if (sameList) return removes(decision) ? undefined : { code: 'not-selected' };
    const reached =
      olderThan === undefined ? names : olderThan === 0 || ctx.sys.now() - generation.activeAt > olderThan;
    if (!reached) return { code: 'not-selected' };
    return whyNotSelected(generation, request) ?? (pins.has(generation.name) ? { code: 'pinned' } : undefined);
  };
  const whole = olderThan === 0 && !names && !kind && !state ? project : undefined;
  const erasure: Erasure = { generations: [], project: whole, todoFiles: [], left: [] };
  for (const generation of allGenerations(ctx.archive)) {
    const reason = obstacle(generation);
    if (!reason) erasure.generations.push(generation);
    else if (reason.code !== 'not-selected' && generation.total > 0)
      erasure.left.push({ name: generation.name, reason });
  }
  if (whole) erasure.todoFiles = todoFilesOf(ctx, origins, whole);
  return erasure;
}

/** Works out what a purge would do. It changes nothing. */
export function planPurge(ctx: Context, asked: PurgeRequest = {}): DiskPlan {
  const { patterns = [], savedErasure } = asked;
  const policy = policyOf(ctx);
  const onDisk = listNames(ctx);
  const known = () => new Set([...onDisk, ...archivedNames(ctx.archive)]);
  const request = {
    ...asked,
    names: patterns.length > 0 ? chooseNames(patterns, known(), asked.allowPrefixes) : undefined,
  };
  const { origins, problems, ...inventory } = takeInventory(ctx, onDisk);
  const decisions = plan(inventory, policy, ctx.sys.now(), request);
  let erasure = asked.delete ? planErasure(ctx, decisions, request, origins) : undefined;
  if (savedErasure) {
    const ids = new Set(savedErasure.generations);
    const generations = allGenerations(ctx.archive).filter(({ id }) => ids.has(id));
    erasure = { generations, project: savedErasure.project, todoFiles: [], left: [] };
  }
  return { period: policy.period, decisions, erasure, problems, origins };
}

export const isEmptyPlan = ({ decisions, erasure }: PurgePlan): boolean =>
  !decisions.some(removes) && !erasure?.generations.length && !erasure?.todoFiles.length && !erasure?.project;

async function removeAndErase(ctx: Context, { decisions, origins }: DiskPlan, erasure: Erasure): Promise<Problem[]> {
  const { archive, sys } = ctx;
  const planned = new Set(erasure.generations.map(({ id }) => id));
  const erased: Generation[] = [];
  const erase = (generation: Generation) => {
    eraseGeneration(archive, generation, sys.now());
    erased.push(generation);
  };
  // Erasing comes first, so that a run which is cut short leaves the list on disk for the next run to find.
  const beforeTrash = (lists: readonly Leaving[]) => {
    for (const { decision, snapshot } of lists.filter((leaving) => leaving.decision.action === 'delete')) {
      const list = { name: snapshot.name, sessions: decision.list.origin.sessions };
      for (const generation of generationsOf(archive, list.name)) {
        if (planned.has(generation.id) || generation.dirId === snapshot.dirId) erase(generation);
      }
      buryTasks(
        archive,
        list,
        snapshot.files.flatMap((file) => parseTask(file.name, file.content) ?? []),
        sys.now(),
      );
      buryList(archive, list, sys.now());
    }
  };
  const problems = await removeLists(ctx, decisions, { origins, beforeTrash });
  if (!ctx.signal?.aborted) {
    const staying = new Map(takeInventory(ctx).lists.map((list) => [list.name, list.dirId]));
    const mayGo = ({ name, dirId }: Generation) =>
      !staying.has(name) || (erasure.project && staying.get(name) !== dirId);
    archive.write(() => {
      for (const one of allGenerations(archive)) if (planned.has(one.id) && mayGo(one)) erase(one);
      if (erasure.project) buryProject(archive, erasure.project, sys.now());
    });
    problems.push(...(await removeTodoFiles(ctx, erasure.todoFiles)));
  }
  erasure.generations = erased;
  scrub(archive);
  return problems;
}

/** Carries out a plan, updates it to what happened, and records the run. */
export async function applyPurge(ctx: Context, purge: DiskPlan): Promise<void> {
  const { decisions, origins, erasure, problems } = purge;
  await asRemover(ctx, async () => {
    problems.push(...recoverFromCrash(ctx));
    problems.push(
      ...(await (erasure ? removeAndErase(ctx, purge, erasure) : removeLists(ctx, decisions, { origins }))),
    );
  });
  const events = [...eventsIn(decisions), ...errorEvents([...problems, ...problemsIn(decisions)])];
  recordRun(ctx.archive, { job: 'purge', at: ctx.sys.now(), copied: 0, events });
}
