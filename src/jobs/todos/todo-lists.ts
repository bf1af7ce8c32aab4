import { type ConvertedList, storeConvertedList } from '../../archive/capture/converted-lists.ts';
import type { Archive } from '../../archive/db/archive.ts';
import type { MayStore } from '../../archive/notes/forgotten.ts';
import { generationsOf } from '../../archive/read/generations.ts';
import { tasksOf } from '../../archive/read/tasks.ts';
import { joinIdentities, markCopied } from '../../archive/rows/identity.ts';
import type { StoredFile } from '../../archive/rows/versions.ts';
import { fileNamed } from '../../archive/rows/versions.ts';
import type { Origin } from '../../model/origin.ts';
import { identityOf, type Source, type Task, taskFile, taskFileName } from '../../model/task.ts';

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

/** A todo has no lasting id, so it is told by its words, and by its place among those with the same. */
export function bySubject<Todo extends Task>(tasks: readonly Todo[]): Map<string, Todo> {
  const groups = [...Map.groupBy(tasks, ({ subject }) => subject)];
  const keys = new Map(groups.flatMap(([subject, same]) => same.map((task, place) => [task, `${place} ${subject}`])));
  return new Map(tasks.map((task) => [keys.get(task) as string, task]));
}

/** A todo that was written again is the same task, with its marks. */
function joinTodos(archive: Archive, earlierId: number, laterId: number): void {
  const earlier = bySubject(tasksOf(archive, earlierId));
  for (const [key, task] of bySubject(tasksOf(archive, laterId))) {
    const before = earlier.get(key);
    if (!before) continue;
    const fileOf = (listId: number, { id }: Task) => (fileNamed(archive, listId, taskFileName(id)) as StoredFile).id;
    if (before.status === task.status) markCopied(archive, fileOf(earlierId, before), fileOf(laterId, task));
    else joinIdentities(archive, identityOf(task), identityOf(before));
  }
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
  const id = storeConvertedList(
    archive,
    { name, generationId, listSource: 'todos', source, origin, untested, activeAt: at, files },
    now,
  );
  if (last && !carriesOn) joinTodos(archive, last.id, id);
  return id;
}
