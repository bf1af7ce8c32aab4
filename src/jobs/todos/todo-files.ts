import type { Stats } from 'node:fs';
import type { Archive } from '../../archive/db/archive.ts';
import { wasOnDisk } from '../../archive/read/generations.ts';
import { filesOf, hasVersion } from '../../archive/rows/versions.ts';
import { listDir } from '../../claude/layout.ts';
import { isEmptyTodoFile, listForTodoFile, todosDir, todosToTasks } from '../../claude/todos.ts';
import { once } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { ignoringErrors, messageOf } from '../../model/errors.ts';
import { parseJson } from '../../model/json.ts';
import { kindOf, sessionOf } from '../../model/list-name.ts';
import type { Task } from '../../model/task.ts';
import { isFinished, newTaskFile } from '../../model/task.ts';
import type { TodoFile } from '../../model/todo-file.ts';
import { lstatIfPresent, namesIn, readPlain } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { mayStore } from '../erasure/may-store.ts';
import type { Evidence } from '../inventory/evidence.ts';
import type { TodoList } from './todo-lists.ts';
import { todoGenerations, todoPermission } from './todo-lists.ts';

/** Holds the files of `todos/` that are not named after a session. */
const STRAYS = 'legacy-todos';

export const todoFileNames = (ctx: Context): string[] =>
  namesIn(ctx.sys.fs, todosDir(ctx)).filter((name) => !name.startsWith('.'));

export const todoFingerprint = (stats: Stats): string => `${stats.ino}/${stats.size}/${stats.mtimeMs}`;

/** A todo file, with what there is to archive of it. */
export interface ReadTodoFile {
  todo: TodoFile;
  /** Why it is not understood. */
  problem?: Problem | undefined;
  list?: TodoList;
  /** The file's own bytes, unless they hold a task that was forgotten. */
  raw?: Buffer | undefined;
  /** The generation that holds it already. */
  generationId?: number | undefined;
}

function generationHolding(
  archive: Archive,
  file: string,
  list: TodoList,
  raw: Buffer | undefined,
): number | undefined {
  const wanted = raw ? [{ name: `todos/${file}`, content: raw }] : list.tasks.map(newTaskFile);
  return todoGenerations(archive, list.name).find(({ id }) => {
    const files = filesOf(archive, id);
    return wanted.every(({ name, content }) => hasVersion(archive, files.get(name)?.id ?? 0, content));
  })?.id;
}

/** Reads the files of `todos/`, and compares them with the archive. */
export class TodoReader {
  readonly #ctx: Context;
  readonly #evidence: Evidence;
  readonly #mayStore = once(() => mayStore(this.#ctx));

  constructor(ctx: Context, evidence: Evidence) {
    this.#ctx = ctx;
    this.#evidence = evidence;
  }

  #byName(file: string): TodoFile {
    const name = listForTodoFile(file) ?? STRAYS;
    const nothingRead = { mtime: 0, fingerprint: '', tasks: 0, archived: false, hasList: false };
    const live = this.#evidence.inUse.isLive(sessionOf(name) ?? name);
    return {
      ...nothingRead,
      file,
      name,
      kind: kindOf(name),
      projects: [],
      state: 'empty',
      content: 'unreadable',
      pinned: this.#evidence.pins().has(name),
      live,
    };
  }

  #convert(known: TodoFile, bytes: Buffer): ReadTodoFile {
    const { archive } = this.#ctx;
    const { file, name, mtime } = known;
    let items: Task[] | undefined;
    let problem: Problem | undefined;
    try {
      if (name === STRAYS) throw new Error('its name is not that of a todo file');
      items = todosToTasks(parseJson(bytes));
    } catch (error) {
      problem = { subject: `${todosDir(this.#ctx)}/${file}`, message: `left in place, since ${messageOf(error)}` };
    }
    const origin = this.#evidence.origins.of(name);
    const { untested, isForgottenAt, unforgotten } = todoPermission(this.#mayStore(), name, origin);
    const tasks = unforgotten(items ?? []);
    const todo: TodoFile = {
      ...known,
      projects: origin.projects,
      worktrees: origin.worktrees,
      state: tasks.every(isFinished) ? 'finished' : 'open',
    };
    if (isForgottenAt(mtime) || (items && tasks.length === 0)) {
      return { todo: { ...todo, content: items ? 'forgotten' : 'unreadable' }, problem };
    }
    const list = { name, origin, untested, at: mtime, tasks };
    const raw = tasks.length < (items?.length ?? 0) ? undefined : bytes;
    const generationId = generationHolding(archive, file, list, raw);
    const hasList =
      wasOnDisk(archive, name) || lstatIfPresent(this.#ctx.sys.fs, listDir(this.#ctx, name)) !== undefined;
    const facts = { tasks: tasks.length, archived: generationId !== undefined, hasList };
    return { todo: { ...todo, ...facts, content: items ? 'todos' : 'unknown' }, problem, list, raw, generationId };
  }

  /** Undefined where the file has gone. The project of an empty file, as most are, is looked up only on request. */
  read(file: string, withEveryProject = false): ReadTodoFile | undefined {
    const path = `${todosDir(this.#ctx)}/${file}`;
    let read: ReturnType<typeof readPlain> | undefined;
    try {
      read = ignoringErrors(['ENOENT'], () => readPlain(this.#ctx.sys.fs, path));
    } catch (error) {
      return { todo: this.#byName(file), problem: { subject: path, message: `left in place: ${messageOf(error)}` } };
    }
    if (!read) return undefined;
    const todo = { ...this.#byName(file), mtime: read.stats.mtimeMs, fingerprint: todoFingerprint(read.stats) };
    if (todo.name === STRAYS || !isEmptyTodoFile(read.content)) return this.#convert(todo, read.content);
    const projects = withEveryProject ? this.#evidence.origins.of(todo.name).projects : [];
    return { todo: { ...todo, projects, content: 'empty' } };
  }
}

/** Every file in `todos/`, for the planner. */
export function readTodoFiles(ctx: Context, evidence: Evidence, withEveryProject = false) {
  const reader = new TodoReader(ctx, evidence);
  const names = todoFileNames(ctx);
  const todos: TodoFile[] = [];
  const problems: Problem[] = [];
  for (const [index, file] of names.entries()) {
    if (index % 2000 === 0) ctx.progress?.('Reading todo files', index, names.length);
    const { todo, problem } = reader.read(file, withEveryProject) ?? {};
    if (todo) todos.push(todo);
    if (problem) problems.push(problem);
  }
  return { todos, problems };
}
