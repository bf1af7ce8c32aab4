import { sum } from '../model/collections.ts';
import { count } from '../model/numbers.ts';
import type { Undoing } from '../model/restore.ts';
import { iso } from './json.ts';
import type { Line, Screen } from './screen.ts';
import { heading, styled } from './screen.ts';
import { andMore, dateTime, FEW, shortName } from './words.ts';

const named = (screen: Screen, title: string, names: readonly string[]): Line[] =>
  names.length > 0
    ? [
        `${title}: ${names
          .slice(0, FEW)
          .map((name) => shortName(screen, name))
          .join(', ')}`,
        ...andMore(names.length - FEW),
      ]
    : [];

const amountOf = ({ lists, todoFiles }: Undoing) =>
  `${count(lists.length, 'list')} with ${count(
    sum(lists, ({ tasks }) => tasks),
    'task',
  )}${todoFiles.length > 0 ? `, and ${count(todoFiles.length, 'legacy todo file')}` : ''}`;

export function undoPlanLines(screen: Screen, plan: Undoing): Line[] {
  const { run, lists, cameBack, beyondUndo } = plan;
  const renewed = lists.filter((list) => list.renewed).length;
  return [
    heading(`Undo run ${run.id}, the ${run.job} of ${dateTime(run.at)}`),
    ...named(screen, `Put back ${amountOf(plan)}`, [
      ...lists.map(({ name }) => name),
      ...plan.todoFiles.map(({ file }) => file),
    ]),
    ...(renewed > 0 ? [`${count(renewed, 'list')} would expire again at once, and will count as new.`] : []),
    ...named(screen, 'On disk again, and left as they are', cameBack),
    ...named(screen, 'Deleted or erased, and beyond undoing', beyondUndo),
  ];
}

export const undoneLines = (screen: Screen, plan: Undoing, done: Undoing): Line[] => [
  [styled('green', `Put back ${amountOf(done)}.`)],
  ...named(screen, 'Came back meanwhile, and left as they are', done.cameBack.slice(plan.cameBack.length)),
];

export const undoJson = ({ run, lists, todoFiles, ...rest }: Undoing) => ({
  run: { ...run, at: iso(run.at) },
  lists: lists.map(({ name, renewed, tasks }) => ({ name, renewed, tasks })),
  todoFiles: todoFiles.map(({ file }) => file),
  ...rest,
});
