import { type ConvertedList, storeConvertedList } from '../../archive/capture/converted-lists.ts';
import type { Archive } from '../../archive/db/archive.ts';
import type { MayStore } from '../../archive/notes/forgotten.ts';
import { generationsOf } from '../../archive/read/generations.ts';
import { tasksOf } from '../../archive/read/tasks.ts';
import type { Origin } from '../../model/origin.ts';
import { type Source, type Task, taskFile } from '../../model/task.ts';

/** A todo list, converted: from a file in `todos/`. */
export interface TodoList {
  name: string;
  origin: Origin;
  /** As in `Permission`. */
  untested: readonly string[];
  at: number;
  tasks: readonly Task[];
}

export const todoGenerations = (archive: Archive, name: string) =>
  generationsOf(archive, name)
    .reverse()
    .filter(({ source }) => source === 'todos');

/** What may be stored of an agent's todos. They are its own, and of no other list that its session used. */
export function todoPermission(permissionFor: MayStore, name: string, origin: Origin) {
  const { allowed, untested, forgetsWords } = permissionFor({ ...origin, name, sessions: [] });
  return {
    allowed,
    untested,
    isForgottenAt: (madeAt: number) => forgetsWords({ subjects: [], madeAt }),
    unforgotten: (tasks: readonly Task[]) =>
      tasks.filter(({ subject }) => !forgetsWords({ subjects: [subject], madeAt: undefined })),
  };
}

/**
 * Stores a todo list, and returns its generation's id. Todo lists are rewritten whole, so one that does not carry on
 * from the last starts a new generation, and hides none of the items that it dropped.
 */
export function storeTodoList(
  archive: Archive,
  list: TodoList,
  source: Source,
  now: number,
  raw: ConvertedList['files'] = [],
) {
  const { name, origin, untested, at, tasks } = list;
  const [last] = todoGenerations(archive, name);
  const subjects = new Map(tasks.map(({ id, subject }) => [id, subject]));
  const carriesOn =
    last &&
    last.dirId === undefined &&
    tasksOf(archive, last.id).every(({ id, subject }) => subjects.get(id) === subject);
  const files = [...tasks.map((task) => ({ ...taskFile(task, at), gone: 'list' as const, endSeen: true })), ...raw];
  const generationId = carriesOn ? last.id : undefined;
  return storeConvertedList(
    archive,
    { name, generationId, listSource: 'todos', source, origin, untested, activeAt: at, files },
    now,
  );
}
