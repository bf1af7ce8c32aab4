import { isFinished, type Task } from '../model/task.ts';

/** A task as a new session should find it: nobody is working on it. */
export const unclaimed = (task: Task): Task =>
  isFinished(task) ? task : { ...task, owner: undefined, status: 'pending' };

/** A task with its edges renamed, and without those for which `rename` gives nothing. */
export function withEdges(task: Task, rename: (id: string) => string | undefined): Task {
  const edges = (ids: string[]) => ids.flatMap((id) => rename(id) ?? []);
  return { ...task, blocks: edges(task.blocks), blockedBy: edges(task.blockedBy) };
}

/**
 * Renumbers tasks to follow `highId` in a list that holds `present`. Each is marked with where it came from, so that
 * carrying the same tasks again, as after a crash, adds only those that are missing.
 */
export function carry(tasks: readonly Task[], from: string, present: readonly Task[], highId: number) {
  const mark = (task: Task) => `${from}#${task.id}`;
  const marks = new Map(present.map((task) => [task.metadata?.restoredFrom, task.id]));
  let next = highId;
  const ids = new Map(tasks.map((task) => [task.id, marks.get(mark(task)) ?? String(++next)]));
  return tasks
    .filter((task) => !marks.has(mark(task)))
    .map((task) => ({
      from: task.id,
      task: {
        ...withEdges(unclaimed(task), (id) => ids.get(id)),
        id: ids.get(task.id) as string,
        metadata: { ...task.metadata, restoredFrom: mark(task) },
      },
    }));
}
