import { sum } from '../model/collections.ts';
import { count, number } from '../model/numbers.ts';
import { problemsIn } from '../model/outcome.ts';
import type { Plan, TodoDecision } from '../model/plan.ts';
import { goes } from '../model/plan.ts';
import { explain } from '../model/reasons.ts';
import { command, heading, type Line, type Screen } from './screen.ts';
import { table } from './table.ts';
import { displayPath } from './words.ts';

/** What a file holds, and whether the archive has it. */
function contentOf({ todo, copy }: TodoDecision) {
  if (copy) return todo.archived ? 'archived' : 'new';
  return todo.content === 'todos' || todo.content === 'unknown' ? 'no-copy' : todo.content;
}

function migrationCounts({ todoFiles }: Plan) {
  const converted = todoFiles.filter((one) => contentOf(one) === 'new' && one.todo.tasks > 0);
  const removed = todoFiles.filter(goes);
  const empty = removed.filter(({ todo }) => todo.content === 'empty').length;
  return {
    converted: converted.length,
    tasks: sum(converted, ({ todo }) => todo.tasks),
    written: todoFiles.filter(({ install }) => install).length,
    removed: removed.length,
    empty,
    uncopied: removed.filter(({ copy }) => !copy).length - empty,
    left: todoFiles.length - removed.length,
  };
}

export function migrationLines(screen: Screen, claudeDir: string, migration: Plan): Line[] {
  const { converted, tasks, written, removed, empty, uncopied, left } = migrationCounts(migration);
  const steps: [number, string][] = [
    [converted, `to archive and convert, with ${count(tasks, 'todo')}`],
    [written, 'of them unfinished and recent: also written into tasks/, for claude --resume'],
    [removed, `to remove from todos/${empty > 0 ? `, ${number(empty)} of them empty` : ''}`],
    [uncopied, 'of them without a copy: forgotten, or matched by a "delete" rule'],
    [left, 'to leave: changed in the last day, in use, pinned, not understood, or kept by a rule'],
  ];
  const rows = steps.filter(([amount]) => amount > 0).map(([amount, words]) => [number(amount), words]);
  return [
    heading(`${count(migration.todoFiles.length, 'legacy todo file')} in ${displayPath(screen, `${claudeDir}/todos`)}`),
    ...table(screen, [{ right: true }, { shrinkTo: 10 }], rows, '  '),
  ];
}

export function migratedLines(migration: Plan): Line[] {
  const { converted, tasks, written, removed } = migrationCounts(migration);
  const done = `Converted ${count(converted, 'list')} with ${count(tasks, 'todo')}, wrote ${number(written)} into tasks/, and removed ${count(removed, 'file')}.`;
  return [done, ...(tasks > 0 ? [command('Find them with: ', 'taskkeeper search TEXT')] : [])];
}

export const migrationJson = (migration: Plan) => ({
  ...migrationCounts(migration),
  files: migration.todoFiles.map((decision) => ({
    file: decision.todo.file,
    list: decision.todo.name,
    content: contentOf(decision),
    tasks: decision.todo.tasks,
    written: decision.install,
    remove: goes(decision),
    reason: explain(decision.reason),
  })),
  problems: problemsIn(migration),
});
