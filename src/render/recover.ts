import { count } from '../model/numbers.ts';
import type { Recovery } from '../model/recovery.ts';
import { shellCommand } from '../model/shell.ts';
import { command, heading, type Line, type Screen, styled } from './screen.ts';
import { table } from './table.ts';
import { andMore, displayPath, FEW, projectsOf, shortName, size } from './words.ts';

export function recoveryLines(screen: Screen, recovery: Recovery, done: boolean): Line[] {
  const { lists, tasks, transcripts, bytesRead, skipped, beyondRecovery, sharedGroups, revised, withheld } = recovery;
  const rows = lists
    .toSorted((a, b) => b.tasks - a.tasks)
    .slice(0, 10)
    .map((list) => [
      shortName(screen, list.name),
      projectsOf(screen, list.project ? [list.project] : []),
      count(list.tasks, 'task'),
      list.title ?? '',
    ]);
  return [
    heading(`${done ? 'Recovered' : 'To recover:'} ${count(tasks, 'task')} in ${count(lists.length, 'list')}`),
    ...table(screen, [{ shrinkTo: 14 }, { shrinkTo: 14 }, { right: true }, { shrinkTo: 12 }], rows, '  '),
    ...andMore(lists.length - rows.length, ''),
    ...(revised > 0
      ? [`Transcripts also show how ${count(revised, 'task')} ended that the archive had seen less of.`]
      : []),
    ...(withheld > 0
      ? [`Not copied, because a "delete" rule matches their list or may: ${count(withheld, 'task')}.`]
      : []),
    [styled('dim', `Read ${size(bytesRead)} that was new in ${count(transcripts, 'transcript')}.`)],
    ...skipped
      .slice(0, FEW)
      .map(({ file, rows }) => `Skipped ${count(rows, 'damaged or unknown row')} in ${displayPath(screen, file)}`),
    ...andMore(skipped.length - FEW),
    ...(beyondRecovery > 0
      ? [`The watermarks show ${count(beyondRecovery, 'more task')} beyond recovery: no transcript holds them.`]
      : []),
    ...(sharedGroups.length > 0
      ? ['The sessions on each line shared a named list, which no transcript names. To merge them:']
      : []),
    ...sharedGroups.map((group) => command('  ', shellCommand('taskkeeper', 'recover', ...group, '--as', 'NAME'))),
  ];
}
