import { sum } from '../model/collections.ts';
import { count, number } from '../model/reasons.ts';
import type { Captured, Migration, Recovery, TodoDecision } from '../model/results.ts';
import { command, heading, type Line, type Screen, styled, table } from './screen.ts';
import { andMore, place, projectsOf, shortName, size } from './words.ts';

export function capturedLines(screen: Screen, { lists, copied, versions, uncopied }: Captured, file: string): Line[] {
  const news =
    versions > 0 ? `Archived ${count(versions, 'file')} from ${count(copied, 'list')}` : 'Nothing new to archive';
  return [
    `${news}; ${count(lists, 'list')} checked. The archive is ${place(screen, file)}.`,
    ...(uncopied > 0 ? [`Not copied, because of a "delete" rule: ${count(uncopied, 'list')}.`] : []),
  ];
}

export function migrationCounts({ files }: Migration) {
  const where = (test: (todo: TodoDecision) => boolean) => files.filter(test);
  const converted = where(({ content, tasks }) => content === 'new' && tasks > 0);
  return {
    converted: converted.length,
    tasks: sum(converted, ({ tasks }) => tasks),
    written: where((todo) => todo.place).length,
    removed: where(({ remove }) => remove).length,
    empty: where(({ remove, content }) => remove && content === 'empty').length,
    uncopied: where(({ remove, content }) => remove && ['forgotten', 'no-copy'].includes(content)).length,
    left: where(({ remove }) => !remove).length,
  };
}

export function migrationLines(screen: Screen, claudeDir: string, migration: Migration): Line[] {
  const { converted, tasks, written, removed, empty, uncopied, left } = migrationCounts(migration);
  const steps: [number, string][] = [
    [converted, `to archive and convert, with ${count(tasks, 'todo')}`],
    [written, 'of them unfinished and recent: also written into tasks/, for claude --resume'],
    [removed, `to remove from todos/${empty > 0 ? `, ${number(empty)} of them empty` : ''}`],
    [uncopied, 'of them without a copy: forgotten, or matched by a "delete" rule'],
    [left, 'to leave: changed in the last day, not understood, or kept by a rule'],
  ];
  const rows = steps.filter(([amount]) => amount > 0).map(([amount, words]) => [number(amount), words]);
  return [
    heading(`${count(migration.files.length, 'legacy todo file')} in ${place(screen, `${claudeDir}/todos`)}`),
    ...table(screen, [{ right: true }, { shrinkTo: 10 }], rows, '  '),
  ];
}

export function migratedLines(migration: Migration): Line[] {
  const { converted, tasks, written, removed } = migrationCounts(migration);
  const done = `Converted ${count(converted, 'list')} with ${count(tasks, 'todo')}, wrote ${number(written)} into tasks/, and removed ${count(removed, 'file')}.`;
  return [done, ...(tasks > 0 ? [command('Find them with: ', 'taskkeeper search TEXT')] : [])];
}

export const migrationJson = (migration: Migration) => ({
  ...migrationCounts(migration),
  files: migration.files.map(({ file, list, content, tasks, place: written, remove }) => ({
    file,
    list,
    content,
    tasks,
    written,
    remove,
  })),
  problems: migration.problems,
});

export function recoveryLines(screen: Screen, recovery: Recovery, done: boolean): Line[] {
  const { lists, tasks, transcripts, bytesRead, skippedRows, beyondRecovery, sharedSessions } = recovery;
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
