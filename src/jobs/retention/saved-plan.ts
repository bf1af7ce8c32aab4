import * as z from 'zod/mini';
import { recordsOf } from '../../archive/read/generations.ts';
import { tasksOf } from '../../archive/read/tasks.ts';
import { isListName, listDir } from '../../claude/layout.ts';
import { realPath } from '../../config/paths.ts';
import { sum } from '../../model/collections.ts';
import { Failure, messageOf } from '../../model/errors.ts';
import { parseJson } from '../../model/json.ts';
import type { Plan, SavedPlan } from '../../model/plan.ts';
import { goes, isRemoval } from '../../model/plan.ts';
import { RULE_ACTIONS } from '../../model/policy.ts';
import { explain } from '../../model/reasons.ts';
import { taskFileName } from '../../model/task.ts';
import { fingerprintOf } from '../../policy/plan-erasures.ts';
import { lstatIfPresent, MIB, readSmall } from '../../system/files.ts';
import { writeFile } from '../../system/write-files.ts';
import type { Context } from '../context.ts';

const FORMAT = 2;

const plainName = z.string().check(z.refine(isListName));

const planFile = z.object({
  format: z.literal(FORMAT),
  claudeDir: z.string(),
  archive: z.string(),
  lists: z.array(
    z.object({
      name: plainName,
      action: z.enum(RULE_ACTIONS),
      fingerprint: z.string(),
      tasksOffDisk: z.optional(z.int()),
    }),
  ),
  todoFiles: z.array(z.object({ file: plainName, fingerprint: z.string() })),
  erasures: z.array(
    z.object({
      id: z.int(),
      name: z.string(),
      withList: z.boolean(),
      expired: z.optional(z.boolean()),
      fingerprint: z.string(),
    }),
  ),
  erasesCopies: z.boolean(),
  erasedProject: z.optional(z.array(z.string())),
  savedAt: z.optional(z.number()),
});

const realPathsOf = ({ sys, claudeDir, archive }: Context) => ({
  claudeDir: realPath(sys.fs, claudeDir),
  archive: realPath(sys.fs, archive.file),
});

/** How many tasks of a name only the archive has. Capture does not change that while the list stays as it is. */
function tasksOffDisk(ctx: Context, name: string): number {
  const isOnDisk = (id: string) =>
    lstatIfPresent(ctx.sys.fs, `${listDir(ctx, name)}/${taskFileName(id)}`) !== undefined;
  return sum(
    recordsOf(ctx.archive, name),
    ({ id, leftAt }) => tasksOf(ctx.archive, id).filter((task) => leftAt !== undefined || !isOnDisk(task.id)).length,
  );
}

/** Matches no list or generation, so that it is kept as changed. */
const OUTDATED = { fingerprint: '' };

/** Writes a plan for `purge --plan`. It holds names, and no task text. */
export function savePlan(ctx: Context, plan: Plan, file: string): void {
  const { lists, todoFiles, erasures, erasesCopies, erasedProject } = plan;
  const content = {
    format: FORMAT,
    ...realPathsOf(ctx),
    lists: lists.filter(isRemoval).map(({ list: { name, fingerprint }, action, reason }) => ({
      name,
      action,
      reason: explain(reason),
      fingerprint,
      tasksOffDisk: erasesCopies ? tasksOffDisk(ctx, name) : undefined,
    })),
    todoFiles: todoFiles.filter(goes).map(({ todo: { file, fingerprint } }) => ({ file, fingerprint })),
    erasures: erasures.filter(goes).map(({ generation, withList, expired }) => ({
      id: generation.id,
      name: generation.name,
      withList,
      expired,
      fingerprint: fingerprintOf(generation),
    })),
    erasesCopies,
    erasedProject,
    savedAt: plan.savedAt ?? ctx.sys.now(),
  };
  writeFile(file, `${JSON.stringify(content, null, 1)}\n`, { mode: 0o600 });
}

/** A repair gives generations new ids, and the old one may then be another list's. Empty where the generation has gone. */
function currentIdOf(
  { archive }: Context,
  { id, name, fingerprint }: z.infer<typeof planFile>['erasures'][number],
): number[] {
  const lives = recordsOf(archive, name);
  const unchanged = lives.filter((life) => fingerprintOf(life) === fingerprint);
  const found = (unchanged.length > 0 ? unchanged : lives).find((life) => life.id === id) ?? unchanged[0];
  return found ? [found.id] : [];
}

export function loadPlan(ctx: Context, file: string): SavedPlan {
  const refuse = (cause: string) =>
    new Failure(`The plan in ${file} cannot be used: ${cause}. Nothing was removed.`, 'usage');
  let bytes: Buffer | undefined;
  try {
    bytes = readSmall(ctx.sys.fs, file, 256 * MIB);
  } catch (error) {
    throw refuse(messageOf(error));
  }
  if (!bytes) throw refuse('there is no such file');
  const { data, error } = planFile.safeParse(parseJson(bytes));
  if (!data)
    throw refuse(`${error.issues[0]?.path.join('.') || 'it'} is not as this release's "purge --save" writes it`);
  const here = realPathsOf(ctx);
  if (data.claudeDir !== here.claudeDir) throw refuse(`it was made for ${data.claudeDir}`);
  const erases = data.erasesCopies || data.erasures.length > 0;
  if (erases && data.archive !== here.archive) throw refuse(`it was made for the archive ${data.archive}`);
  const wasAssigned = (name: string) =>
    recordsOf(ctx.archive, name).some(({ assignedAt = 0 }) => assignedAt > (data.savedAt ?? Infinity));
  const lists = data.lists.map((list) => {
    const hasGrown = list.tasksOffDisk !== undefined && tasksOffDisk(ctx, list.name) > list.tasksOffDisk;
    return hasGrown || wasAssigned(list.name) ? { ...list, ...OUTDATED } : list;
  });
  const erasures = data.erasures.flatMap((erasure) =>
    currentIdOf(ctx, erasure).map(
      (id) => [id, wasAssigned(erasure.name) ? { ...erasure, ...OUTDATED } : erasure] as const,
    ),
  );
  return {
    ...data,
    lists: new Map(lists.map((list) => [list.name, list])),
    todoFiles: new Map(data.todoFiles.map((todo) => [todo.file, todo])),
    erasures: new Map(erasures),
  };
}
