import { checkIntegrity } from '../../archive/integrity.ts';
import { recordRun } from '../../archive/runs.ts';
import { batches } from '../../model/collections.ts';
import { count } from '../../model/numbers.ts';
import { errorEvents, type RunEvent } from '../../model/run.ts';
import { BATCH_LISTS, capture } from '../capture/capture.ts';
import { asRemover, type Context, continueAfterBatch } from '../context.ts';
import { installLists, type NewList } from '../restore/write-lists.ts';
import { recoverFromCrash } from '../retention/crash-recovery.ts';
import { changesAnything, holderOf, type MigrationPlan, stampOf, type TodoFile } from './migration-plan.ts';
import { removeTodoFiles } from './todo-files.ts';
import { storeTodoList, taskFile } from './todo-lists.ts';

/** Archives, then writes the lists, then removes the files, as the remover. The plan is updated to what happened. */
export async function applyMigration(ctx: Context, plan: MigrationPlan): Promise<RunEvent[]> {
  const { archive, sys } = ctx;
  const kept = plan.files.flatMap((todo) => (todo.converted ? [{ todo, list: todo.converted }] : []));
  if (plan.files.some(({ remove }) => remove)) checkIntegrity(archive);
  let done = 0;
  for (const batch of batches(
    kept.filter(({ todo }) => changesAnything(todo)),
    BATCH_LISTS,
  )) {
    if (!(await continueAfterBatch(ctx, 'Converting todo files', done, kept.length))) return [];
    done += batch.length;
    const fresh = batch.map(({ todo, list }) =>
      todo.generationId ? list : { ...list, origin: plan.origins.titled(list.origin) },
    );
    archive.write(() => {
      for (const [index, { todo, list }] of batch.entries()) {
        const raw = todo.raw && [
          { name: `todos/${todo.file}`, content: todo.raw, mtime: list.at, mode: 0o600, gone: 'list' as const },
        ];
        todo.generationId =
          holderOf(ctx, todo) ?? storeTodoList(archive, fresh[index] ?? list, 'todos', sys.now(), raw);
      }
    });
    const placing = batch.filter(({ todo }) => todo.place);
    if (placing.length === 0) continue;
    const lists = placing.map(({ todo: { generationId }, list: { name, tasks, at } }): NewList => {
      return { name, files: tasks.map((task) => taskFile(task, at)), generationId, mtime: at };
    });
    const placed = new Set(await installLists(ctx, lists));
    for (const { todo } of placing) todo.place = placed.has(todo.list);
    await capture(ctx, { names: placed, origins: plan.origins });
  }

  const going = new Map(plan.files.filter(({ remove }) => remove).map((todo) => [todo.file, todo]));
  const problems = await removeTodoFiles(ctx, [...going.keys()], (file, stats) => {
    const todo = going.get(file) as TodoFile;
    todo.remove = !stats || stampOf(stats) === todo.stamp;
    return todo.remove;
  });
  plan.problems.push(...problems);
  const converted = kept.filter(({ todo }) => todo.content === 'new');
  return converted.map(({ todo }) => ({
    subject: todo.list,
    action: 'migrated',
    reason: `${count(todo.tasks, 'todo')}${todo.place ? ', also written into tasks/' : ''}`,
  }));
}

/** Carries out a migration that the user has confirmed, and records the run. */
export async function migrate(ctx: Context, plan: MigrationPlan): Promise<void> {
  const events = await asRemover(ctx, () => {
    plan.problems.push(...recoverFromCrash(ctx));
    return applyMigration(ctx, plan);
  });
  recordRun(ctx.archive, {
    job: 'migrate',
    at: ctx.sys.now(),
    copied: 0,
    events: [...events, ...errorEvents(plan.problems)],
  });
}
