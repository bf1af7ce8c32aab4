import { sum } from '../model/collections.ts';
import type { Migration, TodoDecision } from '../model/migration.ts';
import { count, number } from '../model/numbers.ts';
import { command, heading, type Line, type Screen, table } from './screen.ts';
import { displayPath } from './words.ts';

function migrationCounts({ files }: Migration) {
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
    heading(`${count(migration.files.length, 'legacy todo file')} in ${displayPath(screen, `${claudeDir}/todos`)}`),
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
