import { pinnedNames } from '../../archive/notes/marks.ts';
import { todosDir } from '../../claude/todos.ts';
import { batches } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import type { TodoDecision } from '../../model/plan.ts';
import { goes, kept } from '../../model/plan.ts';
import type { Reason } from '../../model/reasons.ts';
import type { TodoFile } from '../../model/todo-file.ts';
import { lstatIfPresent, removeAll } from '../../system/files.ts';
import { continueAfterBatch } from '../context.ts';
import type { GatedContext } from '../retention/gate.ts';
import { todoFingerprint } from './todo-files.ts';

const BATCH_FILES = 1000;

/** Removes the files that a plan says go, in parallel, each after a last check. Returns how that came out. */
export async function removeTodoFiles(ctx: GatedContext, planned: readonly TodoDecision[]): Promise<TodoDecision[]> {
  const { fs } = ctx.sys;
  const pathOf = ({ file }: TodoFile) => `${todosDir(ctx)}/${file}`;
  const due = planned.filter(goes).map(({ todo }) => todo);
  const obstacles = new Map<string, Reason>();
  const noteFailure = (path: string, error: unknown) =>
    obstacles.set(path, { code: 'failed', cause: messageOf(error) });
  let done = 0;
  let previous: Promise<void> | undefined;
  for (const batch of batches(due, BATCH_FILES)) {
    const stopped = !(await continueAfterBatch(ctx, 'Removing todo files', done, due.length));
    const pins = pinnedNames(ctx.archive);
    for (const todo of batch) {
      try {
        const stats = lstatIfPresent(fs, pathOf(todo));
        if (stopped) obstacles.set(pathOf(todo), { code: 'interrupted' });
        else if (pins.has(todo.name)) obstacles.set(pathOf(todo), { code: 'pinned' });
        else if (stats && todoFingerprint(stats) !== todo.fingerprint) obstacles.set(pathOf(todo), { code: 'changed' });
      } catch (error) {
        noteFailure(pathOf(todo), error);
      }
    }
    const paths = batch.map(pathOf).filter((path) => !obstacles.has(path));
    const removing = removeAll(fs, 'unlink', paths).then((failed) => {
      for (const [path, error] of failed) noteFailure(path, error);
    });
    await previous;
    previous = removing;
    done += batch.length;
  }
  await previous;
  return planned.map((decision) => {
    const obstacle = obstacles.get(pathOf(decision.todo));
    return obstacle ? kept(decision, obstacle) : decision;
  });
}
