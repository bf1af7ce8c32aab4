import { findTasks } from '../../archive/read/find-tasks.ts';
import { generationsAround } from '../../archive/read/generations.ts';
import { taskAt } from '../../archive/read/tasks.ts';
import type { Matches } from '../../model/search.ts';
import { type TaskQuery, wordsOf } from '../../model/search.ts';
import type { Context } from '../context.ts';
import { chooseGenerations, narrows, type Selection } from '../inventory/selection.ts';

/** The archived tasks that match, newest first. */
export function search(ctx: Context, query: TaskQuery, selection: Selection, limit?: number): Matches {
  // A selection may drop any of them, so it needs all.
  const { found: weighed, total } = findTasks(ctx.archive, query, narrows(selection) ? undefined : limit);
  const among = generationsAround(
    ctx.archive,
    new Set(weighed.map(({ listId }) => listId)),
    selection.state !== undefined,
  );
  const lists = new Map(
    chooseGenerations(ctx, selection, () => among).map((generation) => [generation.id, generation]),
  );
  const found = weighed.filter(({ listId }) => lists.has(listId));
  return {
    found: found.slice(0, limit),
    total: found.length + total - weighed.length,
    lists,
    words: wordsOf(query),
    taskOf: ({ handle }) => taskAt(ctx.archive, handle),
  };
}
