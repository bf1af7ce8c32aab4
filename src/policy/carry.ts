import { carriedFromOf, isFinished, type Task } from '../model/task.ts';

/** A task as a new session should find it: nobody is working on it. */
export const unclaimed = (task: Task): Task =>
  isFinished(task) ? task : { ...task, owner: undefined, status: 'pending' };

/** A task with its edges renamed, and without those for which `rename` gives nothing. */
export function withEdges(task: Task, rename: (id: string) => string | undefined): Task {
  const edges = (ids: string[]) => ids.flatMap((id) => rename(id) ?? []);
  return { ...task, blocks: edges(task.blocks), blockedBy: edges(task.blockedBy) };
}

/**
 * Renumbers tasks to follow the highest id of a target list. Each is marked with where it came from, so that carrying
 * the same tasks again, as after a crash, adds only those that are missing. `identities` are by task id.
 * With `mayKeepIds`, they keep theirs in a list that has had no other task.
 */
export function carry(
  tasks: readonly Task[],
  source: { label: string; identities: ReadonlyMap<string, string>; highId: number; mayKeepIds: boolean },
  target: { tasks: readonly Task[]; highId: number; identities: ReadonlyMap<string, string> },
) {
  const copies = new Map(target.tasks.map((task) => [target.identities.get(task.id) ?? carriedFromOf(task), task.id]));
  copies.delete(undefined);
  const copyOf = (task: Pick<Task, 'id'>) => copies.get(source.identities.get(task.id));
  const isUnused =
    target.highId === 0 ||
    (target.tasks.length > 0 &&
      target.highId <= source.highId &&
      target.tasks.every((task) => copyOf(task) === task.id));
  const keepsIds = source.mayKeepIds && isUnused;
  let next = target.highId;
  const ids = new Map(tasks.map((task) => [task.id, copyOf(task) ?? (keepsIds ? task.id : String(++next))]));
  const added = tasks
    .filter((task) => copyOf(task) === undefined)
    .map((task) => ({
      from: task.id,
      task: {
        ...withEdges(unclaimed(task), (id) => ids.get(id) ?? copyOf({ id })),
        id: ids.get(task.id) as string,
        metadata: {
          ...task.metadata,
          restoredFrom: `${source.label}#${task.id}`,
          restoredFromId: source.identities.get(task.id),
        },
      },
    }));
  return { added, ids, keepsIds };
}
