import type { Stats } from 'node:fs';
import { listForTodoFile, todosDir } from '../../claude/todos.ts';
import { batches } from '../../model/collections.ts';
import { type Problem, problemWith } from '../../model/errors.ts';
import { relationToProject } from '../../policy/select.ts';
import { lstatIfPresent, namesIn, removeAll } from '../../system/files.ts';
import { type Context, continueAfterBatch } from '../context.ts';
import type { Origins } from '../inventory/origins.ts';

const BATCH_FILES = 1000;

export const todoFileNames = (ctx: Context): string[] =>
  namesIn(ctx.sys.fs, todosDir(ctx)).filter((name) => !name.startsWith('.'));

/** The legacy todo files of a project's sessions, but for those that are live. */
export function todoFilesOf(ctx: Context, origins: Origins, project: readonly string[]): string[] {
  return todoFileNames(ctx).filter((file) => {
    const list = listForTodoFile(file);
    const origin = list === undefined ? undefined : origins.of(list);
    return origin && relationToProject(origin, project) === 'inside' && !origin.sessions.some(origins.inUse.isLive);
  });
}

/** Removes files from `todos/`, in parallel. `unchanged` has the last word on each, just before it goes. */
export async function removeTodoFiles(
  ctx: Context,
  files: readonly string[],
  unchanged: (file: string, stats: Stats | undefined) => boolean = () => true,
): Promise<Problem[]> {
  const { fs } = ctx.sys;
  const problems: Problem[] = [];
  let done = 0;
  let previous: Promise<unknown> | undefined;
  for (const batch of batches(files, BATCH_FILES)) {
    if (!(await continueAfterBatch(ctx, 'Removing todo files', done, files.length))) break;
    done += batch.length;
    const paths = batch.flatMap((file) => {
      const path = `${todosDir(ctx)}/${file}`;
      try {
        return unchanged(file, lstatIfPresent(fs, path)) ? path : [];
      } catch (error) {
        problems.push(problemWith(path, error));
        return [];
      }
    });
    const removing = removeAll(fs, 'unlink', paths).then((failed) => {
      for (const [path, error] of failed) problems.push(problemWith(path, error));
    });
    await previous;
    previous = removing;
  }
  await previous;
  return problems;
}
