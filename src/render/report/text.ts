import { count } from '../../model/numbers.ts';
import type { Report } from '../../model/report.ts';
import type { FoundTask } from '../../model/search.ts';
import { protectionLines } from '../protection.ts';
import type { Line, Screen } from '../screen.ts';
import { command, heading, styled } from '../screen.ts';
import { table } from '../table.ts';
import { andMore } from '../words.ts';
import type { Item } from './content.ts';
import { attentionGroups, byProjectAndDay, periodWords, routineWords, runItems, savedCounts } from './content.ts';

const MAX_ITEMS = 10;
const MAX_TASKS = 100;
const ALL_OF_THEM = '--format markdown shows all';

const itemLines = (items: readonly Item[]): Line[] => [
  ...items
    .slice(0, MAX_ITEMS)
    .flatMap((item) => [
      `  ${item.what}`,
      `    ${item.detail}`,
      ...(item.command ? [command('    ', item.command)] : []),
    ]),
  ...andMore(items.length - MAX_ITEMS, ALL_OF_THEM),
];

function* taskLines(screen: Screen, report: Report, title: string, tasks: readonly FoundTask[]): Generator<Line> {
  if (tasks.length === 0) return;
  yield* ['', heading(`${title}: ${count(tasks.length, 'task')}`)];
  for (const { project, days } of byProjectAndDay(screen, report, tasks.slice(0, MAX_TASKS))) {
    const rows = days.flatMap(([day, ofDay]) =>
      ofDay.map(({ subject }, index) => [styled('dim', index === 0 ? day : ''), subject]),
    );
    yield `  ${project}`;
    yield* table(screen, [{}, { shrinkTo: 20 }], rows, '    ');
  }
  yield* andMore(tasks.length - MAX_TASKS, ALL_OF_THEM);
}

export function* reportLines(screen: Screen, report: Report): Generator<Line> {
  yield heading(`taskkeeper report, ${periodWords(report)}`);
  yield* protectionLines(screen, report.status.protection);
  for (const { title, items } of attentionGroups(screen, report)) yield* ['', heading(title), ...itemLines(items)];
  if (report.finished.length === 0) yield* ['', 'No task was finished in this period.'];
  yield* taskLines(screen, report, 'Finished', report.finished);
  yield* taskLines(screen, report, 'Open', report.open);
  yield* [
    '',
    heading('What taskkeeper did'),
    ...savedCounts(report).map(({ words }) => `  ${words}`),
    ...itemLines(runItems(screen, report)),
  ];
  yield `  ${routineWords(report)}`;
}
