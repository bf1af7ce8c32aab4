import { count } from '../model/numbers.ts';
import type { Recovery } from '../model/recovery.ts';
import { command, heading, type Line, type Screen, styled, table } from './screen.ts';
import { andMore, projectsOf, shortName, size } from './words.ts';

export function recoveryLines(screen: Screen, recovery: Recovery, done: boolean): Line[] {
  const { lists, tasks, transcripts, bytesRead, skippedRows, beyondRecovery, sharedSessions, revised, withheld } =
    recovery;
  const rows = lists
    .toSorted((a, b) => b.tasks - a.tasks)
    .slice(0, 10)
    .map((list) => [
      shortName(screen, list.name),
      projectsOf(screen, list.project ? [list.project] : []),
      count(list.tasks, 'task'),
      list.title ?? '',
    ]);
  const skipped = skippedRows > 0 ? `; skipped ${count(skippedRows, 'damaged or unknown row')}` : '';
  const shared = `${count(sharedSessions.length, 'session')} shared a named list, which no transcript names. To merge them: `;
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
    [styled('dim', `Read ${size(bytesRead)} that was new in ${count(transcripts, 'transcript')}${skipped}.`)],
    ...(beyondRecovery > 0
      ? [`The watermarks show ${count(beyondRecovery, 'more task')} beyond recovery: no transcript holds them.`]
      : []),
    ...(sharedSessions.length > 0
      ? [
          shared,
          command(
            '  ',
            `taskkeeper recover ${sharedSessions
              .slice(0, 3)
              .map((id) => id.slice(0, 8))
              .join(' ')} --as NAME`,
          ),
        ]
      : []),
  ];
}
