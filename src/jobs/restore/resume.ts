import path from 'node:path';
import { bindingOf } from '../../archive/notes/sessions.ts';
import { projectOf } from '../../claude/layout.ts';
import { repositoryOf } from '../../config/projects.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import { isInside } from '../../model/project.ts';
import type { Opening, Resumed, Stranded } from '../../model/restore.ts';
import { carriedFromOf, isOpen } from '../../model/task.ts';
import { statIfPresent } from '../../system/files.ts';
import { asIfCaptured } from '../capture/as-if-captured.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import type { Current } from '../inventory/current-list.ts';
import { Origins } from '../inventory/origins.ts';
import { chooseOne, generationNamed } from '../inventory/selection.ts';
import type { GatedContext } from '../retention/gate.ts';
import { throughGate } from '../retention/gate.ts';
import type { Carried } from './carry-tasks.ts';
import { carryTasks, generationOnDisk, tasksWherever } from './carry-tasks.ts';
import { whereToOpen } from './restore.ts';
import { leftBySessionsBefore, strandedAmong, strandedIn } from './stranded.ts';

/** The generation that a user means by a name, also where a rule forbids copying it. */
function chooseWithTasks(ctx: Context, text: string): Generation {
  const { name, generation } = chooseOne(ctx, text);
  const onDisk = generationOnDisk(ctx, name);
  return onDisk && !onDisk.copied && generation === undefined ? onDisk : generationNamed(ctx, name, generation);
}

/** The project of a folder, as lists record it. */
const projectAt = (ctx: Context, folder: string): string => repositoryOf(ctx.sys.fs, folder) ?? projectOf(folder);

/** The stranded lists that concern a folder: those of the nearest project at or above it that has any, short of the home. */
function strandedNear(ctx: Context, folder: string): Stranded[] {
  const project = projectAt(ctx, folder);
  const found = strandedIn(ctx, project);
  const parent = path.dirname(project);
  const isTop = statIfPresent(ctx.sys.fs, `${project}/.git`) || parent === project || isInside(ctx.paths.home, parent);
  return found.length > 0 || isTop ? found : strandedNear(ctx, parent);
}

/** Carries a generation's open tasks into a list. */
export async function carryOpenTasks(ctx: GatedContext, from: Generation, list: string): Promise<Carried> {
  return carryTasks(ctx, from, tasksWherever(ctx, from).filter(isOpen), list, true);
}

/** Brings open tasks into the current list: those of the list that is named, else those that the session was offered. */
export function resume(ungated: Context, { session, list }: Current, cwd: string, text?: string): Promise<Resumed> {
  return throughGate(ungated, async (ctx) => {
    await capture(ctx);
    const inList = () => {
      const generation = generationOnDisk(ctx, list);
      return generation
        ? tasksWherever(ctx, generation).filter((task) => isOpen(task) && !task.gone && carriedFromOf(task))
        : [];
    };
    const nearby = strandedNear(ctx, (session && bindingOf(ctx.archive, session)?.project) ?? cwd).filter(
      ({ generation }) => generation.name !== list,
    );
    const before = session && leftBySessionsBefore(ctx, session, new Origins(ctx).transcriptOf(session));
    // With nothing named, a second call shows what the first one brought, and does not go on to the next list.
    const offered =
      (before && before.generation.name !== list ? before : undefined) ??
      (inList().length === 0 ? nearby[0] : undefined);
    const from = text === undefined ? offered?.generation : chooseWithTasks(ctx, text);
    if (from?.name === list && from.leftAt === undefined) throw new Failure(`${list} is the current list.`, 'usage');
    const hasOpenTasks = from !== undefined && tasksWherever(ctx, from).some(isOpen);
    if (from && !hasOpenTasks && inList().length === 0) throw new Failure(`${from.name} has no open tasks.`);
    if (hasOpenTasks) await carryOpenTasks(ctx, from, list);
    return {
      list,
      from: hasOpenTasks ? from : undefined,
      tasks: inList(),
      others: nearby.filter(({ generation }) => generation.id !== from?.id),
    };
  });
}

/** With no session to carry them into: the stranded lists, each with how to open it. It changes nothing. */
export function strandedToOpen(ctx: Context, cwd: string, text?: string): (Stranded & { opening: Opening })[] {
  return asIfCaptured(ctx, {}, () => {
    const named = text === undefined ? undefined : strandedAmong(ctx, [chooseOne(ctx, text).name]);
    const nearby = named ?? strandedNear(ctx, cwd);
    const origins = new Origins(ctx);
    const lists = named ?? (nearby.length > 0 ? nearby : strandedIn(ctx, undefined));
    return lists.map((one) => ({
      ...one,
      opening: whereToOpen(ctx, origins, one.generation.name, one.generation.projects),
    }));
  });
}
