import { findTasks } from '../../archive/find-tasks.ts';
import { generationsAround } from '../../archive/generations.ts';
import { taskAt } from '../../archive/tasks.ts';
import type { Matches } from '../../model/search.ts';
import { type TaskQuery, wordsOf } from '../../model/search.ts';
import type { Context } from '../context.ts';
import { chooseGenerations, narrows, type Selection } from '../inventory/selection.ts';

/** The archived tasks that match, newest first. */
export function search(ctx: Context, query: TaskQuery, selection: Selection, limit = Infinity): Matches {
  const all = findTasks(ctx.archive, query);
  // Only a selection needs the lists of the tasks that are not shown.
  const weighed = narrows(selection) ? all : all.slice(0, limit);
  const among = generationsAround(
    ctx.archive,
    new Set(weighed.map(({ listId }) => listId)),
    selection.state !== undefined,
  );
  const lists = new Map(chooseGenerations(ctx, selection, among).map((generation) => [generation.id, generation]));
  const found = weighed.filter(({ listId }) => lists.has(listId));
  return {
    found: found.slice(0, limit),
    total: found.length + all.length - weighed.length,
    lists,
    words: wordsOf(query),
    taskOf: ({ handle }) => taskAt(ctx.archive, handle),
  };
}
