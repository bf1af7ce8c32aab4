import { scanAt } from '../../claude/lists.ts';
import { readList } from '../../claude/snapshot.ts';
import { commitToTrash, moveIntoTasks, stagingDir, stagingFolders } from '../../claude/staging.ts';
import { type Problem, problemWith } from '../../model/errors.ts';
import { UNKNOWN_ORIGIN } from '../../model/origin.ts';
import { lstatIfPresent, namesIn } from '../../system/files.ts';
import { commit } from '../capture/capture.ts';
import type { Context } from '../context.ts';

/**
 * Returns a staged list to `tasks/`. Where its name has been taken meanwhile, it is archived whole instead, and the
 * answer is false: it may then go out with the trash. Throws where neither can be done.
 */
export function putBack(ctx: Context, staged: string, name: string): boolean {
  const path = `${staged}/${name}`;
  if (moveIntoTasks(ctx, path, name)) return true;
  const scan = scanAt(ctx.sys, path);
  const snapshot = scan && readList(ctx.sys.fs, name, scan);
  if (!snapshot || snapshot.partial) {
    throw new Error(`its name is taken and it cannot be read whole, so it stays in ${path}: ${scan?.problem}`);
  }
  const [recorded] = commit(ctx, [{ snapshot, origin: UNKNOWN_ORIGIN, displaced: true }]);
  if (recorded?.copied === false)
    throw new Error(`its name is taken and a rule forbids copying it, so it stays in ${path}`);
  return false;
}

/** Puts back every list in a staging folder. The folder becomes trash unless one of them has to stay in it. */
export function putAllBack(ctx: Context, staged: string): Problem[] {
  const problems = namesIn(ctx.sys.fs, staged).flatMap((name) => {
    try {
      putBack(ctx, staged, name);
      return [];
    } catch (error) {
      return problemWith(name, error);
    }
  });
  if (problems.length === 0) commitToTrash(ctx, staged);
  return problems;
}

/** Finishes what an interrupted run left: staged lists go back, and trash goes. */
export function recoverFromCrash(ctx: Context): Problem[] {
  const problems = stagingFolders(ctx, 'staged').flatMap((staged) => putAllBack(ctx, staged));
  for (const folder of stagingFolders(ctx, 'trash', 'new')) {
    try {
      ctx.sys.fs.rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      problems.push(problemWith(folder, error));
    }
  }
  return problems;
}

export const hasInterruptedWork = (ctx: Context): boolean => lstatIfPresent(ctx.sys.fs, stagingDir(ctx)) !== undefined;
