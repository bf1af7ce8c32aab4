import { storeConvertedList } from '../../archive/capture/converted-lists.ts';
import type { MayStore } from '../../archive/notes/forgotten.ts';
import { tasksOf } from '../../archive/read/tasks.ts';
import type { Departure } from '../../archive/rows/versions.ts';
import { unique } from '../../model/collections.ts';
import type { Origin } from '../../model/origin.ts';
import type { Source, Task } from '../../model/task.ts';
import { asWritten, isFinished, taskFile } from '../../model/task.ts';
import type { Context } from '../context.ts';
import { bySubject, todoGenerations, todoPermission } from './todo-lists.ts';

/** An agent's todo list, as each of its TodoWrite calls left it. */
export interface TodoHistory {
  name: string;
  origin: Origin;
  states: { at: number; tasks: readonly Task[] }[];
}

const departureOf = (task: Task): Departure => (isFinished(task) ? 'wiped' : 'deleted');

/**
 * Stores every todo that an agent has had, in its last state, inside `archive.write`. One that its last list lacks has gone,
 * and is not open. What the archive holds of a later time stays. Returns how many were new, or undefined where a rule
 * forbids the copy.
 */
export function storeTodos(
  { archive, sys }: Context,
  permissionFor: MayStore,
  { name, origin, states: all }: TodoHistory,
  source: Source,
): number | undefined {
  const { allowed, untested, isForgottenAt, unforgotten } = todoPermission(permissionFor, name, origin);
  if (!allowed) return undefined;
  // An empty list says nothing: a reminder gives one after a resume, and so does a list that is all done.
  const states = all.filter(({ at, tasks }) => tasks.length > 0 && !isForgottenAt(at));
  const last = states.at(-1);
  if (!last) return 0;
  const todos = new Map<string, { task: Task; at: number }>();
  for (const { at, tasks } of states) {
    for (const [key, task] of bySubject(unforgotten(tasks))) {
      const before = todos.get(key);
      todos.set(key, { task, at: before?.task.status === task.status ? before.at : at });
    }
  }
  const generations = todoGenerations(archive, name);
  // One that has been written into `tasks/` is Claude Code's now.
  const home = generations.find(({ dirId }) => dirId === undefined);
  const held = bySubject(home ? tasksOf(archive, home.id) : []);
  const elsewhere = bySubject(generations.flatMap((one) => (one === home ? [] : tasksOf(archive, one.id))));
  const isLatest = last.at >= (home?.activeAt ?? 0);
  const current = bySubject(last.tasks);
  let highId = home?.highId ?? 0;
  let added = 0;
  const files = unique([...current.keys()], [...todos.keys()], [...held.keys()]).flatMap((key) => {
    const [known, seen] = [held.get(key), todos.get(key)];
    const task = seen?.task ?? (known && asWritten(known));
    if (!task || (known ? !isLatest || (!seen && known.gone) : elsewhere.has(key))) return [];
    added += Number(!known);
    const file = taskFile({ ...task, id: known?.id ?? String(++highId) }, seen?.at ?? last.at);
    return { ...file, gone: isLatest && current.has(key) ? ('list' as const) : departureOf(task), endSeen: true };
  });
  if (files.length > 0)
    storeConvertedList(
      archive,
      { name, generationId: home?.id, listSource: 'todos', source, origin, untested, activeAt: last.at, files },
      sys.now(),
    );
  return added;
}
