import { recordsOf } from '../../archive/read/generations.ts';
import { tasksOf } from '../../archive/read/tasks.ts';
import { markTasksCarried } from '../../archive/rows/identity.ts';
import { rowById } from '../../archive/rows/list-rows.ts';
import { closedWithoutCopy, uncopiedIdentity } from '../../archive/rows/open-tasks.ts';
import { listDir } from '../../claude/layout.ts';
import { scanNamed } from '../../claude/lists.ts';
import { readList } from '../../claude/snapshot.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import type { ShownTask, Task } from '../../model/task.ts';
import { asWritten, carriedFromOf, identityOf, isInternal, newTaskFile, tasksIn } from '../../model/task.ts';
import { carry } from '../../policy/carry.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import type { GatedContext } from '../retention/gate.ts';
import { addFiles, watermarkFile } from './write-lists.ts';

export const generationOnDisk = ({ archive }: Context, name: string): Generation | undefined =>
  recordsOf(archive, name).find(({ leftAt }) => leftAt === undefined);

/** A generation's tasks. Those of a list that a rule forbids copying are read from the disk, since any copy is from before the rule. */
export function tasksWherever(ctx: Context, { id, uid, name, leftAt }: Generation): ShownTask[] {
  const copies = tasksOf(ctx.archive, id);
  const scan = leftAt === undefined && rowById(ctx.archive, id)?.withheld ? scanNamed(ctx, name) : undefined;
  if (!scan) return copies;
  const closed = closedWithoutCopy(ctx.archive, id);
  const copyById = new Map(copies.map((copy) => [copy.id, copy]));
  const tasks = tasksIn(readList(ctx.sys.fs, name, scan).files).filter((task) => !isInternal(task));
  return tasks.map((task) => {
    const copy = copyById.get(task.id);
    return {
      ...task,
      uid: copy ? identityOf(copy) : uncopiedIdentity(uid, task.id),
      changedAt: scan.newestFile,
      closed: copy ? copy.closed : closed[task.id],
    };
  });
}

export interface Carried {
  /** Each task that was written, with the id that it had. */
  added: { from: string; task: Task }[];
  alreadyThere: number;
}

/** Adds tasks to another list, and marks them as moved. */
export async function carryTasks(
  ctx: GatedContext,
  generation: Generation,
  tasks: readonly ShownTask[],
  name: string,
  mayKeepIds = false,
): Promise<Carried> {
  const here = lstatIfPresent(ctx.sys.fs, listDir(ctx, name));
  if (here && !here.isDirectory()) throw new Failure(`${listDir(ctx, name)} is not a plain folder. Nothing was added.`);
  if (name === generation.name && generation.leftAt === undefined) {
    throw new Failure(`These tasks belong to ${name} already. Leave out --into to put back the missing ones.`, 'usage');
  }
  const before = generationOnDisk(ctx, name);
  const identities = new Map(
    before
      ? tasksWherever(ctx, before).map((task) => [task.id, task.carriedFrom ?? carriedFromOf(task) ?? task.uid])
      : [],
  );
  const { highId } = generation;
  const source = {
    label: `${generation.name}@${generation.generation}`,
    // Of all its tasks: those that a run which was cut short has carried already are no longer open.
    identities: new Map(tasksWherever(ctx, generation).map((task) => [task.id, identityOf(task)])),
    highId,
    mayKeepIds,
  };
  let carried: ReturnType<typeof carry> | undefined;
  if (!here) ctx.sys.fs.mkdirSync(listDir(ctx, name), { recursive: true });
  await addFiles(ctx, name, (list) => {
    carried = carry(tasks.map(asWritten), source, { tasks: tasksIn(list.files), highId: list.highId, identities });
    const files = carried.added.map(({ task }) => newTaskFile(task));
    // A model that remembers the old list must not find a new task under one of its ids.
    // The watermark follows the first task, which shows a run that was cut short that the list is its own.
    return carried.keepsIds ? files.toSpliced(1, 0, watermarkFile(highId)) : files;
  });
  await capture(ctx, { names: [name] });
  const { added = [], ids = [] } = carried ?? {};
  markMoved(
    ctx,
    generation,
    name,
    [...ids].map(([from, id]) => ({ from, id })),
  );
  return { added, alreadyThere: tasks.length - added.length };
}

/** Notes that tasks go on in the list that is on disk under a name, once that has been captured. */
export function markMoved(
  ctx: Context,
  from: Generation,
  name: string,
  pairs: readonly { from: string; id: string }[],
): void {
  const target = generationOnDisk(ctx, name);
  if (target && target.id !== from.id)
    ctx.archive.write(() => markTasksCarried(ctx.archive, { from, to: target }, pairs, ctx.sys.now()));
}
