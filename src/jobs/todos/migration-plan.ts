import type { Stats } from 'node:fs';
import { wasOnDisk } from '../../archive/converted-lists.ts';
import { pinnedNames } from '../../archive/pins.ts';
import { forgottenUpTo } from '../../archive/tombstones.ts';
import { filesOf, hasVersion } from '../../archive/versions.ts';
import { listNames } from '../../claude/lists.ts';
import { listForTodoFile, todosDir, todosToTasks } from '../../claude/todos.ts';
import { ignoringErrors, messageOf } from '../../model/errors.ts';
import { decode, parseJson } from '../../model/json.ts';
import { kindOf, sessionOf } from '../../model/list.ts';
import type { Migration, TodoDecision } from '../../model/migration.ts';
import type { Policy } from '../../model/plan.ts';
import { isFinished, type Task } from '../../model/task.ts';
import { DAY } from '../../model/time.ts';
import { retentionOf } from '../../policy/rules.ts';
import { readPlain } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import { Origins } from '../inventory/origins.ts';
import { todoFileNames } from './todo-files.ts';
import { type TodoList, taskFile, todoGenerations, unforgotten } from './todo-lists.ts';

/** Holds the files of `todos/` that are not named after a session. */
const STRAYS = 'legacy-todos';

export interface TodoFile extends TodoDecision {
  stamp: string;
  /** Unset where the file has nothing to keep. */
  converted?: TodoList;
  /** The file's own bytes, unless they hold a task that was forgotten. */
  raw?: Buffer | undefined;
  generationId?: number | undefined;
}

export interface MigrationPlan extends Migration {
  files: TodoFile[];
  origins: Origins;
}

export const stampOf = (stats: Stats) => `${stats.ino}/${stats.size}/${stats.mtimeMs}`;

/** The generation that holds this file already. */
export function holderOf({ archive }: Context, { file, converted, raw }: TodoFile): number | undefined {
  return todoGenerations(archive, converted?.name ?? '').find(({ id }) => {
    const files = filesOf(archive, id);
    const holds = ({ name, content }: { name: string; content: Buffer }) =>
      hasVersion(archive, files.get(name)?.id ?? 0, content);
    return raw
      ? holds({ name: `todos/${file}`, content: raw })
      : converted?.tasks.every((task) => holds(taskFile(task, 0)));
  })?.id;
}

/** Decides what becomes of each file in `todos/`. It changes nothing. */
export function planMigration(ctx: Context, policy: Policy, unattended = false): MigrationPlan {
  const { archive, sys } = ctx;
  const plan: MigrationPlan = { files: [], problems: [], origins: new Origins(ctx, readListsInUse(ctx)) };
  const pins = pinnedNames(archive);
  const now = sys.now();

  const decide = (file: string, path: string, stats: Stats, bytes: Buffer): TodoFile => {
    const named = listForTodoFile(file);
    const list = named ?? STRAYS;
    const age = now - stats.mtimeMs;
    const todo: TodoFile = {
      file,
      list,
      content: 'empty',
      tasks: 0,
      place: false,
      remove: false,
      stamp: stampOf(stats),
    };
    if (named && /^\s*(\[\s*\]\s*)?$/.test(decode(bytes))) {
      todo.remove = age > (unattended ? policy.period.days : 1) * DAY;
      return todo;
    }
    let items: Task[] | undefined;
    try {
      if (!named) throw new Error('its name is not that of a todo file');
      items = todosToTasks(parseJson(bytes));
    } catch (error) {
      plan.problems.push({ subject: path, message: `left in place, since ${messageOf(error)}` });
    }
    const origin = plan.origins.of(list);
    const tasks = unforgotten(archive, list, items ?? []);
    const open = !tasks.every(isFinished);
    const term = retentionOf(
      { name: list, kind: kindOf(list), ...origin, state: open ? 'open' : 'finished', pinned: pins.has(list) },
      policy,
    );
    const expired = age > term.days * DAY;
    const remove = items !== undefined && age > DAY && (expired || (!unattended && term.action !== 'delete'));
    if (term.action === 'delete') return { ...todo, content: 'no-copy', remove };
    if (stats.mtimeMs <= forgottenUpTo(archive, [list], origin.projects) || (items && tasks.length === 0)) {
      return { ...todo, content: 'forgotten', remove };
    }
    todo.converted = { name: list, origin, at: stats.mtimeMs, tasks };
    todo.raw = tasks.length < (items?.length ?? 0) ? undefined : bytes;
    todo.generationId = holderOf(ctx, todo);
    const place = open && !expired && sessionOf(list) === list && !wasOnDisk(archive, list);
    return { ...todo, content: todo.generationId ? 'archived' : 'new', tasks: tasks.length, place, remove };
  };

  const names = todoFileNames(ctx);
  for (const [index, file] of names.entries()) {
    if (index % 2000 === 0) ctx.progress?.('Reading todo files', index, names.length);
    const path = `${todosDir(ctx)}/${file}`;
    let read: ReturnType<typeof readPlain> | undefined;
    try {
      read = ignoringErrors(['ENOENT'], () => readPlain(sys.fs, path));
    } catch (error) {
      plan.problems.push({ subject: path, message: `left in place: ${messageOf(error)}` });
      plan.files.push({ file, list: STRAYS, content: 'unreadable', tasks: 0, place: false, remove: false, stamp: '' });
    }
    if (read) plan.files.push(decide(file, path, read.stats, read.content));
  }

  // A session may have two files. Only its newest can become its list, and only where it has none.
  const taken = new Set(plan.files.some(({ place }) => place) ? listNames(ctx) : []);
  for (const todo of plan.files.sort((a, b) => (a.converted?.at ?? 0) - (b.converted?.at ?? 0)).toReversed()) {
    todo.place &&= !taken.has(todo.list);
    if (todo.converted) taken.add(todo.list);
  }
  return plan;
}

export const changesAnything = (todo: TodoDecision): boolean => todo.content === 'new' || todo.place || todo.remove;
