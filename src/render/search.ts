import type { Matches } from '../model/search.ts';
import { type Line, type Screen, type Span, styled, table } from './screen.ts';
import { markOf, taskJson } from './tasks.ts';
import { andMore, dateOf, projectsOf, shortName } from './words.ts';

export function* matchLines(screen: Screen, { found, total, lists }: Matches): Generator<Line> {
  const rows = found.map((task): Span[] => {
    const { label = '', projects = [] } = lists.get(task.listId) ?? {};
    const date = styled('dim', dateOf(task.changedAt));
    return [
      date,
      shortName(screen, label),
      projectsOf(screen, projects),
      `#${task.number}`,
      markOf(task),
      task.subject,
    ];
  });
  const columns = [{}, { shrinkTo: 16 }, { shrinkTo: 16 }, { right: true }, {}, { shrinkTo: 24 }];
  yield* table(screen, columns, rows);
  yield* andMore(total - found.length, 'raise --limit', '');
}

export function matchesJson({ found, total, lists, taskOf }: Matches) {
  const matches = found.flatMap((one) => {
    const task = taskOf(one);
    const list = lists.get(one.listId);
    return task ? { list: list?.label, projects: list?.projects, task: taskJson(task) } : [];
  });
  return { matches, total };
}
