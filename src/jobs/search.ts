import { generationsAround } from '../archive/generations.ts';
import { findTasks, type TaskQuery, taskAt } from '../archive/tasks.ts';
import type { Match } from '../model/results.ts';
import { chooseGenerations, type Selection } from './catalog.ts';
import type { Context } from './context.ts';

/** The archived tasks that match, newest first. `total` counts those beyond the limit too. */
export function search(ctx: Context, query: TaskQuery, selection: Selection, limit = Infinity) {
  const found = findTasks(ctx.archive, query);
  const among = generationsAround(ctx.archive, new Set(found.map(({ list }) => list)));
  const lists = new Map(chooseGenerations(ctx, selection, among).map((generation) => [generation.id, generation]));
  const chosen = found.filter(({ list }) => lists.has(list));
  const matches = chosen.slice(0, limit).flatMap(({ handle, list }): Match[] => {
    const { label = '', projects = [] } = lists.get(list) ?? {};
    const task = taskAt(ctx.archive, handle);
    return task ? [{ list: label, projects, task }] : [];
  });
  return { matches, total: chosen.length };
}
