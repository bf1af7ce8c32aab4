import type { Task } from '../model/task.ts';

/** The ids of the tasks that can never start: those in a cycle of `blockedBy` edges, and those that wait on one. */
export function deadlocked(tasks: readonly Task[]): string[] {
  const dependents = new Map(tasks.map(({ id }) => [id, [] as string[]]));
  const waits = new Map<string, number>();
  for (const { id, blockedBy } of tasks) {
    const blockers = blockedBy.flatMap((blocker) => dependents.get(blocker)?.push(id) ?? []);
    waits.set(id, blockers.length);
  }
  const ready = [...waits].flatMap(([id, blockers]) => (blockers === 0 ? id : []));
  for (const id of ready) {
    waits.delete(id);
    for (const dependent of dependents.get(id) ?? []) {
      waits.set(dependent, Number(waits.get(dependent)) - 1);
      if (waits.get(dependent) === 0) ready.push(dependent);
    }
  }
  return [...waits.keys()];
}
