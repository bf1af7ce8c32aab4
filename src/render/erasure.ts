import { sum, unique } from '../model/collections.ts';
import type { Generation } from '../model/generation.ts';
import { count } from '../model/numbers.ts';
import type { ErasureDecision, Outcome, Plan } from '../model/plan.ts';
import { goes } from '../model/plan.ts';
import { explain } from '../model/reasons.ts';
import { listCommand } from '../model/shell.ts';
import { command, heading, type Line, type Screen, type Span, styled } from './screen.ts';
import { table } from './table.ts';
import { andMore, FEW, projectsOf, shortName } from './words.ts';

export const FINAL_WARNING: Line = [styled('red', 'What is deleted or erased cannot be brought back.')];

const BARS_RECOVERY =
  "recover and migrate will leave out the project's past tasks, also those that capture has missed in a list that stays.";

export const erasedGenerations = ({ erasures }: Plan): Generation[] =>
  erasures.filter(goes).map(({ generation }) => generation);

export const listCount = (generations: readonly Generation[]): string =>
  count(unique(generations.map(({ name }) => name)).length, 'list');

export const labelOf = ({ name, generation, hasNamesakes }: Generation) =>
  hasNamesakes ? `${name}@${generation}` : name;

/** What stays, with why. A generation that never held a task is not worth a word. */
const staying = ({ erasures, todoFiles }: Plan) => [
  ...erasures.flatMap((one) =>
    goes(one) || one.generation.total === 0
      ? []
      : { name: one.generation.name, reason: one.reason, task: one.task?.id },
  ),
  ...todoFiles.flatMap((one) =>
    goes(one) ? [] : { name: `todos/${one.todo.file}`, reason: one.reason, task: undefined },
  ),
];

function stayingLines(entries: ReturnType<typeof staying>, verbose: boolean): Line[] {
  return [...Map.groupBy(entries, ({ reason }) => explain(reason))].flatMap(([words, members]) => {
    const names = unique(members.map(({ name, task }) => (task ? `#${task} of ${name}` : name)));
    const shown = names.slice(0, verbose ? undefined : FEW);
    return [`  ${words}: ${shown.join(', ')}`, ...andMore(names.length - shown.length, undefined, '    ')];
  });
}

function unfinishedNote({ state, endsUnseen }: Generation): string {
  if (state === 'open') return ', some unfinished';
  return endsUnseen > 0 ? `, ${endsUnseen} last seen unfinished` : '';
}

/** The part of a plan that concerns the archive and the todo files. */
export function erasureLines(screen: Screen, plan: Plan, verbose = false): Line[] {
  const generations = erasedGenerations(plan);
  const todoFiles = plan.todoFiles.filter(goes).length;
  const inPart = new Set(plan.erasures.flatMap((one) => (goes(one) && one.copiedAfter ? one.generation : [])));
  const rows = generations
    .slice(0, verbose ? undefined : FEW)
    .map((one): Span[] => [
      shortName(screen, labelOf(one)),
      projectsOf(screen, one.projects),
      ...(inPart.has(one)
        ? ['in part', 'only what was copied under the rule']
        : [count(one.total, 'task') + unfinishedNote(one), one.title || one.firstSubject || '']),
    ]);
  const tasks = count(
    sum(generations, ({ total }) => total),
    'task',
  );
  const what = inPart.size > 0 ? `copies in ${listCount(generations)}` : `${listCount(generations)} and ${tasks}`;
  const left = stayingLines(staying(plan), verbose);
  return [
    ...(todoFiles > 0 ? ['', heading(`Delete ${count(todoFiles, 'legacy todo file')}`)] : []),
    ...(generations.length > 0 ? ['', heading(`Erase from the archive ${what}`)] : []),
    ...table(screen, [{ shrinkTo: 14 }, { shrinkTo: 14 }, { right: true }, { shrinkTo: 12 }], rows, '  '),
    ...andMore(generations.length - rows.length),
    ...(plan.erasedProject ? ['', BARS_RECOVERY] : []),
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

export const erasureJson = (plan: Plan) => ({
  lists: erasedGenerations(plan).map(({ name, generation, total }) => ({ name, generation, tasks: total })),
  left: staying(plan).map(({ name, task, reason }) => ({ name, task, reason: explain(reason), code: reason.code })),
  tasks: plan.erasures.flatMap(({ generation, task, action }) =>
    task && action === 'erase' ? { list: labelOf(generation), id: task.id } : [],
  ),
  todoFiles: plan.todoFiles.filter(goes).map(({ todo }) => todo.file),
});

function taskLines(plan: Plan): Line[] {
  const erased = plan.erasures.flatMap(({ generation, task, action }, index) => {
    if (!task || action === 'keep') return [];
    const title = task.erasesTitle ? [`  and the list's title, which has its words: ${generation.title}`] : [];
    return [
      heading(`Erase ${index > 0 ? 'its copy,' : 'task'} #${task.id} of ${labelOf(generation)}`),
      `  ${task.subject}`,
      ...title,
    ];
  });
  const left = stayingLines(staying(plan), false);
  return [
    ...erased,
    ...(left.length > 0
      ? ['', heading('Leave its other copies, until they are neither on disk nor pinned'), ...left]
      : []),
  ];
}

export function forgetLines(screen: Screen, plan: Plan): Line[] {
  const what = plan.erasures[0]?.task ? taskLines(plan) : erasureLines(screen, plan).slice(1);
  return [...what, ...(plan.erasures.some(goes) ? ['', FINAL_WARNING] : [])];
}

/** How to clear the way to a copy that had to stay. */
function adviceOn({ generation, task, reason }: ErasureDecision): Line[] {
  if (!task || !['pinned', 'on-disk'].includes(reason.code)) return [];
  const step = reason.code === 'pinned' ? listCommand('unpin', generation.name) : listCommand('purge', generation.name);
  const again = listCommand('forget', `${generation.name}@${generation.generation}`, '--task', task.id);
  return [
    `Its copy #${task.id} of ${generation.name} is ${explain(reason)}. A pass erases it once that has changed. To erase it now, run:`,
    command('  ', step),
    command('  ', again),
  ];
}

export function forgottenLines(plan: Plan, outcome: Outcome): Line[] {
  const advice = outcome.erasures.flatMap(adviceOn);
  const done = `Erased${advice.length > 0 ? ' in part' : ''}. recover and migrate will not bring it back. Claude Code's own transcripts are untouched.`;
  return [outcome.erasures.some(goes) ? done : 'Nothing was erased.', ...notErasedLines(plan, outcome), ...advice];
}
