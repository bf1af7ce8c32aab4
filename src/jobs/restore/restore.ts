import { ArchiveFailure } from '../../archive/db/archive.ts';
import { generationsOf } from '../../archive/read/generations.ts';
import { bestVersions, tasksOf } from '../../archive/read/tasks.ts';
import { isFinishedElsewhere } from '../../archive/rows/identity.ts';
import { listDir, WATERMARK } from '../../claude/layout.ts';
import { highestId } from '../../claude/snapshot.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure, problemWith } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import { count } from '../../model/numbers.ts';
import type { Origin } from '../../model/origin.ts';
import { mergeOrigins } from '../../model/origin.ts';
import type { Opening, Restored } from '../../model/restore.ts';
import type { ShownTask, Task } from '../../model/task.ts';
import { isFinished, isInternal, parseTask, taskBytes, taskIdOf, tasksIn } from '../../model/task.ts';
import { unclaimed, withEdges } from '../../policy/carry.ts';
import { lstatIfPresent, statIfVisible } from '../../system/files.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { continueAfterBatch } from '../context.ts';
import { inspectAll } from '../inventory/inspect.ts';
import { takeInventory } from '../inventory/inventory.ts';
import type { Origins } from '../inventory/origins.ts';
import type { ChosenList, Selection } from '../inventory/selection.ts';
import { chooseGenerations, chooseOne, generationNamed } from '../inventory/selection.ts';
import type { GatedContext } from '../retention/gate.ts';
import { throughGate } from '../retention/gate.ts';
import type { Carried } from './carry-tasks.ts';
import { carryTasks, generationOnDisk, markMoved } from './carry-tasks.ts';
import type { NewFile } from './write-lists.ts';
import { addFiles, installLists, watermarkFile } from './write-lists.ts';

export interface RestoreOptions {
  as?: string | undefined;
  into?: string | undefined;
  open?: boolean | undefined;
  /** Also what was deleted from the list. */
  deleted?: boolean | undefined;
}

/** The files to bring back. A task is rewritten only where it loses an edge or, with `open`, its owner. */
function filesToRestore(
  ctx: Context,
  generation: Generation,
  tasks: readonly Task[],
  { open, deleted }: RestoreOptions,
): NewFile[] {
  const ids = new Set(tasks.map(({ id }) => id));
  const all = bestVersions(ctx.archive, generation.id).map((file) => ({
    ...file,
    task: parseTask(file.name, file.content),
  }));
  const wanted = all.filter(({ name, gone, source, task }) => {
    if (task && !isInternal(task)) return ids.has(task.id);
    return name === WATERMARK || (!open && (gone !== 'deleted' || deleted) && source !== 'todos');
  });
  const leftOut = new Set(all.map(({ name }) => taskIdOf(name)));
  for (const { name } of wanted) leftOut.delete(taskIdOf(name));
  return wanted.map(({ name, content, mode, task }) => {
    if (!task) return { name, content, mode };
    const bytes = taskBytes(withEdges(open ? unclaimed(task) : task, (id) => (leftOut.has(id) ? undefined : id)));
    return { name, content: bytes.equals(taskBytes(task)) ? content : bytes, mode };
  });
}

/** The files, with a watermark that keeps every id that was ever issued from being issued again. */
const withWatermark = (files: readonly NewFile[], highId: number): readonly NewFile[] =>
  highestId(files) >= highId ? files : [watermarkFile(highId), ...files.filter(({ name }) => name !== WATERMARK)];

const taken = (name: string) =>
  new Failure(
    `Another list is named ${name}, and a restore never overwrites. Use --as NAME for a new list, or --into ${name} to add the tasks to it.`,
  );

/** Puts a generation back under a name, or completes it where it is still there. Returns the files that it wrote. */
async function restoreUnder(ctx: GatedContext, generation: Generation, name: string, files: readonly NewFile[]) {
  const own = name === generation.name;
  if (own && generation.leftAt === undefined) {
    return addFiles(ctx, name, (list) => {
      if (list.dirId !== generation.dirId) throw taken(name);
      const present = new Set(list.files.map((file) => file.name));
      const missing = files.filter((file) => !present.has(file.name) && file.name !== WATERMARK);
      return list.highId >= generation.highId ? missing : withWatermark(missing, generation.highId);
    });
  }
  const list = { name, files: withWatermark(files, generation.highId), generationId: own ? generation.id : undefined };
  if (lstatIfPresent(ctx.sys.fs, listDir(ctx, name)) || (await installLists(ctx, [list])).length === 0)
    throw taken(name);
  return files;
}

async function writeOut(
  ctx: GatedContext,
  generation: Generation,
  tasks: readonly ShownTask[],
  name: string,
  options: RestoreOptions,
): Promise<Carried> {
  if (options.into) return carryTasks(ctx, generation, tasks, name);
  const files = await restoreUnder(ctx, generation, name, filesToRestore(ctx, generation, tasks, options));
  const added = tasksIn(files).flatMap((task) => (isInternal(task) ? [] : { from: task.id, task }));
  const isCopy = name !== generation.name;
  const withOrigin = (origin: Origin) => (isCopy ? mergeOrigins(origin, { ...generation, sessions: [] }) : origin);
  await capture(ctx, { names: [name], withOrigin });
  markMoved(
    ctx,
    generation,
    name,
    added.map(({ from }) => ({ from, id: from })),
  );
  return { added, alreadyThere: tasks.length - added.length };
}

/** How a list can be opened in Claude Code. */
export function whereToOpen(ctx: Context, origins: Origins, name: string, projects: readonly string[]): Opening {
  const project = projects.find((folder) => statIfVisible(ctx.sys.fs, folder));
  return { name, project, resumable: origins.transcriptOf(name) !== undefined };
}

async function restoreOne(ctx: GatedContext, chosen: ChosenList, options: RestoreOptions): Promise<Restored> {
  const name = options.into ?? options.as ?? chosen.name;
  await capture(ctx, { names: [chosen.name, name] });
  const generation = generationNamed(ctx, chosen.name, chosen.generation);
  const isDoneWith = ({ id, closed }: ShownTask) =>
    closed === 'dismissed' ||
    (closed === 'moved' && isFinishedElsewhere(ctx.archive, { generationId: generation.id, id }));
  const wanted = tasksOf(ctx.archive, generation.id).filter(
    (task) => !options.open || !(isFinished(task) || isDoneWith(task)),
  );
  const isSkipped = ({ gone }: ShownTask) => gone === 'deleted' && !options.deleted;
  const skipped = wanted.filter(isSkipped);
  const tasks = wanted.filter((task) => !isSkipped(task));
  if (tasks.length === 0 && (options.open || options.into)) {
    const butDeleted = skipped.length > 0 ? ` Add --deleted for the ${count(skipped.length, 'deleted one')}.` : '';
    throw new Failure(`${generation.name} has no ${options.open ? 'unfinished ' : ''}tasks to restore.${butDeleted}`);
  }
  const { added, alreadyThere } = await writeOut(ctx, generation, tasks, name, options);
  const target = generationOnDisk(ctx, name);
  const inventory = takeInventory(ctx, [name]);
  const [list] = inspectAll(ctx, inventory);
  const held = bestVersions(ctx.archive, generation.id).filter((file) => taskIdOf(file.name)).length;
  return {
    ...whereToOpen(ctx, inventory.origins, name, [...(list?.projects ?? []), ...generation.projects]),
    from: `${generation.name}@${generation.generation}`,
    tasks: added.map(({ from, task }) => ({ from, id: task.id, subject: task.subject })),
    alreadyThere,
    skipped: skipped.map(({ id, subject }) => ({ id, subject })),
    notArchived: Math.max(0, generation.highId - held),
    otherGenerations: generationsOf(ctx.archive, generation.name).flatMap((other) =>
      other.total > 0 && other.id !== generation.id && other.id !== target?.id ? other.generation : [],
    ),
    finished: list?.holdsTasks === true && list.progress.completed === list.progress.total,
    live: inventory.inUse.isLive(name),
  };
}

/** Brings a list back from the archive. It never overwrites, and every file that it writes has a fresh mtime. */
export const restore = (ungated: Context, text: string, options: RestoreOptions = {}): Promise<Restored> =>
  throughGate(ungated, (ctx) => restoreOne(ctx, chooseOne(ctx, text), options));

/** The same for each list that a selection chooses, and that has a task to restore. One that fails does not stop the others. */
export function restoreAll(
  ungated: Context,
  selection: Selection,
  options: RestoreOptions,
): Promise<{ lists: Restored[]; problems: Problem[] }> {
  return throughGate(ungated, async (ctx) => {
    await capture(ctx);
    const isMeant = ({ name, label }: { name: string; label: string }) =>
      label === name || selection.patterns?.some((pattern) => pattern.endsWith(label.slice(name.length)));
    const chosen = chooseGenerations(ctx, selection).filter(
      (one) => isMeant(one) && one.name !== options.into && (options.open ? one.open : one.total) > 0,
    );
    const lists: Restored[] = [];
    const problems: Problem[] = [];
    for (const [done, one] of chosen.entries()) {
      if (!(await continueAfterBatch(ctx, 'Restoring', done, chosen.length)))
        problems.push({ subject: one.label, message: 'interrupted' });
      else
        await restoreOne(ctx, one, options).then(
          (restored) => lists.push(restored),
          (error) =>
            error instanceof ArchiveFailure ? Promise.reject(error) : problems.push(problemWith(one.label, error)),
        );
    }
    return { lists, problems };
  });
}
