import { markOn } from '../../archive/notes/marks.ts';
import { setDismissed } from '../../archive/rows/open-tasks.ts';
import { Failure } from '../../model/errors.ts';
import type { ShownTask } from '../../model/task.ts';
import { identityOf, isOpen } from '../../model/task.ts';
import { refuseIfBehindBackups } from '../backup/backups.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import type { Selection } from '../inventory/selection.ts';
import { chooseRecords, listsNamedBy } from '../inventory/selection.ts';
import { tasksWherever } from './carry-tasks.ts';

/** Stops counting the open tasks of lists as open, or only one of them; `undo` counts them again. It changes no list. */
export async function dismiss(
  ctx: Context,
  selection: Selection,
  { task: only, undo }: { task?: string | undefined; undo?: boolean | undefined },
) {
  if (undo) refuseIfBehindBackups(ctx);
  await capture(ctx, { names: listsNamedBy(ctx, selection)?.map(({ name }) => name) });
  const chosen = chooseRecords(ctx, selection);
  if (only && new Set(chosen.map(({ name }) => name)).size !== 1) throw new Failure('--task takes one list.', 'usage');
  const generations = only && chosen.length > 1 ? chosen.filter(({ name, label }) => label === name) : chosen;
  return ctx.archive.write(() =>
    generations.flatMap((generation) => {
      const all = tasksWherever(ctx, generation).filter(({ id }) => only === undefined || id === only);
      if (only && all.length === 0) throw new Failure(`${generation.name} has no task #${only}.`);
      // A dismissal is the task's, and shows only in the copy that it has moved to.
      const isDismissed = (task: ShownTask) =>
        task.closed && markOn(ctx.archive, 'closed', identityOf(task))?.value === 'dismissed';
      const tasks = all.filter(undo ? isDismissed : isOpen);
      for (const task of tasks) setDismissed(ctx.archive, identityOf(task), !undo, ctx.sys.now());
      return tasks.map(({ id, subject }) => ({ list: generation.label, id, subject }));
    }),
  );
}
