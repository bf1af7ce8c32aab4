import { markTasksCarried } from '../../archive/carried.ts';
import { generationsOf, recordsOf } from '../../archive/generations.ts';
import { bestVersions, tasksOf } from '../../archive/tasks.ts';
import { listDir, WATERMARK } from '../../claude/layout.ts';
import { scanAt } from '../../claude/lists.ts';
import { underLock } from '../../claude/locks.ts';
import { highestId, readList } from '../../claude/snapshot.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation, Snapshot } from '../../model/list.ts';
import { count } from '../../model/numbers.ts';
import type { Origin } from '../../model/origin.ts';
import { mergeOrigins } from '../../model/origin.ts';
import type { Restored } from '../../model/restore.ts';
import {
  byId,
  isFinished,
  isInternal,
  parseTask,
  type Task,
  taskBytes,
  taskFileName,
  taskIdOf,
} from '../../model/task.ts';
import { carry, unclaimed, withEdges } from '../../policy/carry.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { inspectAll } from '../inventory/inspect.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { chooseOne, generationNamed } from '../inventory/selection.ts';
import type { GatedContext } from '../retention/gate.ts';
import { throughGate } from '../retention/gate.ts';
import { installLists, type NewFile, withBuildFolder, writeFolder } from './write-lists.ts';

export interface RestoreOptions {
  as?: string | undefined;
  into?: string | undefined;
  open?: boolean | undefined;
  /** Also what was deleted from the list. */
  deleted?: boolean | undefined;
}

const FILE_MODE = 0o644;
const tasksIn = (files: readonly NewFile[]) =>
  files.flatMap(({ name, content }) => parseTask(name, content) ?? []).sort(byId);
const watermark = (id: number): NewFile => ({ name: WATERMARK, content: Buffer.from(String(id)), mode: FILE_MODE });

/** The files to bring back. A task is rewritten only where it loses an edge or, with `open`, its owner. */
function filesToRestore(ctx: Context, generation: Generation, { open, deleted }: RestoreOptions): NewFile[] {
  const all = bestVersions(ctx.archive, generation.id).map((file) => ({
    ...file,
    task: parseTask(file.name, file.content),
  }));
  const wanted = all.filter(({ name, gone, source, task }) => {
    if ((gone === 'deleted' && !deleted && name !== WATERMARK) || (source === 'todos' && !task)) return false;
    return !open || name === WATERMARK || (task && !isFinished(task));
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
  highestId(files) >= highId ? files : [watermark(highId), ...files.filter(({ name }) => name !== WATERMARK)];

/** Adds files to a list on disk, under its lock. `choose` sees the list as it is then; each file arrives by a rename. */
function addFiles(ctx: GatedContext, name: string, choose: (list: Snapshot) => readonly NewFile[]) {
  const { fs } = ctx.sys;
  return withBuildFolder(ctx, (buildFolder) =>
    underLock(ctx, name, undefined, () => {
      const scan = scanAt(ctx.sys, listDir(ctx, name));
      const list = scan && readList(fs, name, scan);
      if (!list || scan.problem)
        throw new Failure(`${name} cannot be read whole: ${scan?.problem}. Nothing was added.`);
      const files = choose(list);
      const built = writeFolder(fs, buildFolder, name, files);
      for (const file of files) {
        const target = `${scan.path}/${file.name}`;
        if (file.name.includes('/')) fs.mkdirSync(target.slice(0, target.lastIndexOf('/')), { recursive: true });
        if (file.name === WATERMARK || !lstatIfPresent(fs, target)) fs.renameSync(`${built}/${file.name}`, target);
      }
      return files;
    }),
  );
}

const generationOnDisk = ({ archive }: Context, name: string) =>
  recordsOf(archive, name).find(({ leftAt }) => leftAt === undefined);

const taken = (name: string) =>
  new Failure(
    `Another list is named ${name}, and a restore never overwrites. Use --as NAME for a new list, or --into ${name} to add the tasks to it.`,
  );

/** Puts a generation back under a name, or completes it where it is still there. Returns the files that it wrote. */
async function putBack(ctx: GatedContext, generation: Generation, name: string, files: readonly NewFile[]) {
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

/** Adds tasks to another list, under new ids. Returns each with the id that it had. */
async function carryInto(ctx: GatedContext, generation: Generation, name: string, tasks: readonly Task[]) {
  const here = lstatIfPresent(ctx.sys.fs, listDir(ctx, name));
  if (here && !here.isDirectory()) throw new Failure(`${listDir(ctx, name)} is not a plain folder. Nothing was added.`);
  if (name === generation.name && generation.leftAt === undefined) {
    throw new Failure(`These tasks belong to ${name} already. Leave out --into to put back the missing ones.`, 'usage');
  }
  if (!here) ctx.sys.fs.mkdirSync(listDir(ctx, name), { recursive: true });
  const uids = new Map(tasksOf(ctx.archive, generation.id).map(({ id, uid }) => [id, uid]));
  const source = { label: `${generation.name}@${generation.generation}`, uids };
  const target = generationOnDisk(ctx, name);
  const carriedFrom = new Map(target ? tasksOf(ctx.archive, target.id).map((task) => [task.id, task.carriedFrom]) : []);
  let carried: ReturnType<typeof carry> = [];
  await addFiles(ctx, name, (list) => {
    carried = carry(tasks, source, { tasks: tasksIn(list.files), highId: list.highId, carriedFrom });
    return carried.map(({ task }) => ({ name: taskFileName(task.id), content: taskBytes(task), mode: FILE_MODE }));
  });
  return carried;
}

/** Brings a list back from the archive. It never overwrites, and every file that it writes has a fresh mtime. */
export function restore(ungated: Context, text: string, options: RestoreOptions = {}): Promise<Restored> {
  return throughGate(ungated, async (ctx) => {
    const chosen = chooseOne(ctx, text);
    const name = options.into ?? options.as ?? chosen.name;
    await capture(ctx, { names: [chosen.name, name] });
    const generation = generationNamed(ctx, chosen.name, chosen.generation);
    const files = filesToRestore(ctx, generation, options);
    const archived = tasksOf(ctx.archive, generation.id);
    const skipped = archived.filter(
      (task) => task.gone === 'deleted' && !options.deleted && !(options.open && isFinished(task)),
    );
    const tasks = tasksIn(files).filter((task) => !isInternal(task));
    if (tasks.length === 0 && (options.open || options.into)) {
      const butDeleted = skipped.length > 0 ? ` Add --deleted for the ${count(skipped.length, 'deleted one')}.` : '';
      throw new Failure(`${generation.name} has no ${options.open ? 'unfinished ' : ''}tasks to restore.${butDeleted}`);
    }
    const written = options.into
      ? await carryInto(ctx, generation, name, tasks)
      : tasksIn(await putBack(ctx, generation, name, files)).flatMap((task) =>
          isInternal(task) ? [] : { from: task.id, task },
        );

    const isCopy = options.as !== undefined && name !== generation.name;
    const withOrigin = (origin: Origin) => (isCopy ? mergeOrigins(origin, { ...generation, sessions: [] }) : origin);
    await capture(ctx, { names: [name], withOrigin });
    const target = generationOnDisk(ctx, name);
    const pairs = written.map(({ from, task }) => ({ from, id: task.id }));
    if (target && target.id !== generation.id) {
      ctx.archive.write(() =>
        markTasksCarried(ctx.archive, { from: generation.id, to: target.id }, pairs, ctx.sys.now()),
      );
    }
    const inventory = takeInventory(ctx, [name]);
    const lists = inspectAll(ctx, inventory);
    return {
      name,
      from: `${generation.name}@${generation.generation}`,
      tasks: written.map(({ from, task }) => ({ from, id: task.id, subject: task.subject })),
      alreadyThere: tasks.length - written.length,
      skipped: skipped.map(({ id, subject }) => ({ id, subject })),
      notArchived: Math.max(
        0,
        generation.highId - bestVersions(ctx.archive, generation.id).filter((file) => taskIdOf(file.name)).length,
      ),
      otherGenerations: generationsOf(ctx.archive, generation.name).flatMap((other) =>
        other.total > 0 && other.id !== generation.id && other.id !== target?.id ? other.generation : [],
      ),
      finished: lists.some((list) => list.holdsTasks && list.state === 'finished'),
      project: lists[0]?.projects[0] ?? generation.projects[0],
      live: inventory.inUse.isLive(name),
      resumable: inventory.origins.transcriptOf(name) !== undefined,
    };
  });
}
