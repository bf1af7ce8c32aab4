import { groupBy, sum, unique } from '../model/collections.ts';
import type { Generation } from '../model/list.ts';
import { count } from '../model/numbers.ts';
import type { Outcome, Plan } from '../model/plan.ts';
import { goes } from '../model/plan.ts';
import { explain } from '../model/reasons.ts';
import { heading, type Line, type Screen, type Span, styled, table } from './screen.ts';
import { andMore, FEW, projectsOf, shortName } from './words.ts';

const ALL = '--json has them all';

export const FINAL_WARNING: Line = [styled('red', 'What is deleted or erased cannot be brought back.')];

export const erasedGenerations = ({ erasures }: Plan): Generation[] =>
  erasures.filter(goes).map(({ generation }) => generation);

export const listCount = (generations: readonly Generation[]): string =>
  count(unique(generations.map(({ name }) => name)).length, 'list');

/** What stays, with why. A generation that never held a task is not worth a word. */
const staying = ({ erasures, todoFiles }: Plan) => [
  ...erasures.flatMap((one) =>
    goes(one) || one.generation.total === 0 ? [] : { name: one.generation.name, reason: one.reason },
  ),
  ...todoFiles.flatMap((one) => (goes(one) ? [] : { name: `todos/${one.todo.file}`, reason: one.reason })),
];

function stayingLines(entries: ReturnType<typeof staying>, verbose: boolean): Line[] {
  return [...groupBy(entries, ({ reason }) => explain(reason))].flatMap(([words, members]) => {
    const names = unique(members.map(({ name }) => name));
    const shown = names.slice(0, verbose ? undefined : FEW);
    return [`  ${words}: ${shown.join(', ')}`, ...andMore(names.length - shown.length, ALL, '    ')];
  });
}

/** The part of a plan that concerns the archive and the todo files. */
export function erasureLines(screen: Screen, plan: Plan, verbose = false): Line[] {
  const generations = erasedGenerations(plan);
  const todoFiles = plan.todoFiles.filter(goes).length;
  const rows = generations
    .slice(0, verbose ? undefined : FEW)
    .map((one): Span[] => [
      shortName(screen, one.generation > 1 ? `${one.name}@${one.generation}` : one.name),
      projectsOf(screen, one.projects),
      count(one.total, 'task'),
      one.title || one.firstSubject || '',
    ]);
  const tasks = count(
    sum(generations, ({ total }) => total),
    'task',
  );
  const left = stayingLines(staying(plan), verbose);
  return [
    ...(todoFiles > 0 ? ['', heading(`Delete ${count(todoFiles, 'legacy todo file')}`)] : []),
    ...(generations.length > 0 ? ['', heading(`Erase from the archive ${listCount(generations)} and ${tasks}`)] : []),
    ...table(screen, [{ shrinkTo: 14 }, { shrinkTo: 14 }, { right: true }, { shrinkTo: 12 }], rows, '  '),
    ...andMore(generations.length - rows.length, ALL),
    ...(left.length > 0 ? ['', heading('Leave as it is'), ...left] : []),
  ];
}

/** What was to be erased or deleted, and had to stay after all. */
export function notErasedLines(plan: Plan, outcome: Outcome): Line[] {
  const lines = stayingLines(
    staying({
      ...outcome,
      erasures: outcome.erasures.filter((_, index) => plan.erasures[index]?.action === 'erase'),
      todoFiles: outcome.todoFiles.filter((_, index) => plan.todoFiles[index]?.action === 'delete'),
    }),
    false,
  );
  return lines.length > 0 ? ['Not erased after all:', ...lines] : [];
}

export function forgetLines(screen: Screen, plan: Plan): Line[] {
  const [first] = plan.erasures;
  const what = first?.task
    ? [heading(`Erase task #${first.task.id} of ${first.generation.name}`), `  ${first.task.subject}`]
    : erasureLines(screen, plan).slice(1);
  return [...what, ...(plan.erasures.some(goes) ? ['', FINAL_WARNING] : [])];
}

export function forgottenLines(plan: Plan, outcome: Outcome): Line[] {
  const erased = outcome.erasures.some(goes) || !plan.erasures.some(goes);
  const done = "Erased. recover and migrate will not bring it back. Claude Code's own transcripts are untouched.";
  return [erased ? done : 'Nothing was erased.', ...notErasedLines(plan, outcome)];
}

export const erasureJson = (plan: Plan) => ({
  lists: erasedGenerations(plan).map(({ name, generation, total }) => ({ name, generation, tasks: total })),
  left: staying(plan).map(({ name, reason }) => ({ name, reason: explain(reason), code: reason.code })),
  todoFiles: plan.todoFiles.filter(goes).map(({ todo }) => todo.file),
});
