import { findTasks } from '../../archive/find-tasks.ts';
import { generationsAround } from '../../archive/generations.ts';
import { taskAt } from '../../archive/tasks.ts';
import type { Matches } from '../../model/search.ts';
import { type TaskQuery, wordsOf } from '../../model/search.ts';
import type { Context } from '../context.ts';
import { chooseGenerations, type Selection } from '../inventory/selection.ts';

/** The archived tasks that match, newest first. */
export function search(ctx: Context, query: TaskQuery, selection: Selection, limit = Infinity): Matches {
  const all = findTasks(ctx.archive, query);
  const among = generationsAround(ctx.archive, new Set(all.map(({ listId }) => listId)), selection.state !== undefined);
  const lists = new Map(chooseGenerations(ctx, selection, among).map((generation) => [generation.id, generation]));
  const found = all.filter(({ listId }) => lists.has(listId));
  return {
    found: found.slice(0, limit),
    total: found.length,
    lists,
    words: wordsOf(query),
    taskOf: ({ handle }) => taskAt(ctx.archive, handle),
  };
}
