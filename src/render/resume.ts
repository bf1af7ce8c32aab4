import type { Generation } from '../model/generation.ts';
import { count } from '../model/numbers.ts';
import type { Offer, Opening, Resumed, Stranded } from '../model/restore.ts';
import { listCommand } from '../model/shell.ts';
import { hashes } from '../model/task.ts';
import { iso } from './json.ts';
import { clean } from './safe-text.ts';
import type { Line, Screen } from './screen.ts';
import { asData, command, styled } from './screen.ts';
import { table } from './table.ts';
import { descriptionOf } from './tasks.ts';
import { andMore, FEW, projectsOf, relative, shortDuration, shortName } from './words.ts';

const SLASH_COMMAND = '/taskkeeper:resume';

const titleOf = ({ title, firstSubject }: Generation) => title || firstSubject || '';

/** One line for the user, and what the model is told, which holds no task text. */
export function offerWords(
  { generation, open, isOfSessionBefore, carried }: Offer,
  now: number,
): { user: string; model: string } {
  const tasks = count(open, 'open task');
  const where = isOfSessionBefore
    ? 'the session before'
    : `this project, ${shortDuration(now - generation.activeAt)} ago`;
  const title = titleOf(generation) && ` ("${clean(titleOf(generation)).slice(0, 60).toWellFormed()}")`;
  if (carried) {
    return {
      user: `taskkeeper: carried ${tasks} here from ${where}${title}. ${SLASH_COMMAND} shows them.`,
      model: `taskkeeper has carried ${tasks} from the session before into this session's task list. TaskList shows them; without that tool, the user can show them with ${SLASH_COMMAND}.`,
    };
  }
  return {
    user: `taskkeeper: ${tasks} left in ${where}${title}. To carry on here: ${SLASH_COMMAND}`,
    model: `An earlier session left ${tasks}, which this session's task list does not have. Only the user can bring them here, with ${SLASH_COMMAND}.`,
  };
}

const strandedRows = (screen: Screen, lists: readonly Stranded[]) => [
  ...table(
    screen,
    [{ shrinkTo: 14 }, { shrinkTo: 14 }, { right: true }, { right: true }, { shrinkTo: 16 }],
    lists
      .slice(0, FEW)
      .map(({ generation, open }) => [
        shortName(screen, generation.name),
        projectsOf(screen, generation.projects),
        `${open} open`,
        relative(screen, generation.activeAt),
        titleOf(generation),
      ]),
    '  ',
  ),
  ...andMore(lists.length - FEW, 'taskkeeper list --state open'),
];

export function resumedLines(screen: Screen, { from, tasks, others }: Resumed): Line[] {
  const headline = from
    ? `Carried the open tasks of ${shortName(screen, from.name)} into this session's list:`
    : tasks.length > 0
      ? "These open tasks are in this session's list already:"
      : 'No earlier session of this project has left open tasks.';
  const lines = tasks.flatMap((task): Line[] => [
    [`  #${task.id} ${task.subject}${task.blockedBy.length > 0 ? ` (blocked by ${hashes(task.blockedBy)})` : ''}`],
    ...descriptionOf(task).map((line) => [`      ${line}`]),
  ]);
  const [next] = others;
  return [
    [styled(from ? 'green' : 'bold', headline)],
    ...asData(screen, lines),
    ...(next
      ? [
          command(
            `${count(others.length, 'other list')} of this project ${others.length > 1 ? 'have' : 'has'} open tasks. For the latest: `,
            listCommand('resume', shortName(screen, next.generation.name)),
          ),
        ]
      : []),
  ];
}

/** `commandFor` gives the line that opens a list in Claude Code. */
export function strandedLines(
  screen: Screen,
  lists: readonly (Stranded & { opening: Opening })[],
  commandFor: (opening: Opening) => string,
): Line[] {
  const [first] = lists;
  if (!first) return ['No session is running in this folder, and no list is stranded with open tasks.'];
  const { generation, opening } = first;
  const putBack =
    generation.leftAt === undefined ? [] : [command('  ', listCommand('restore', shortName(screen, generation.name)))];
  return [
    'No session is running in this folder. These lists have open tasks:',
    ...strandedRows(screen, lists),
    '',
    `To open ${lists.length > 1 ? 'the first' : 'it'}:`,
    ...putBack,
    command('  ', commandFor(opening)),
    command('Or, in any session: ! ', listCommand('resume', shortName(screen, generation.name))),
  ];
}

export const strandedJson = ({ generation: { name, projects, activeAt }, open }: Stranded) => ({
  name,
  projects,
  open,
  activeAt: iso(activeAt),
});

export function dismissedLines(
  screen: Screen,
  tasks: readonly { list: string; id: string; subject: string }[],
  undone: boolean,
): Line[] {
  if (tasks.length === 0) return [undone ? 'No task there is dismissed.' : 'No task there is open.'];
  const rows = tasks.slice(0, FEW).map(({ list, id, subject }) => [shortName(screen, list), `#${id}`, subject]);
  return [
    undone
      ? `${count(tasks.length, 'task is', 'tasks are')} open again.`
      : `Dismissed ${count(tasks.length, 'task')}. The same command with --undo reopens all that are dismissed there.`,
    ...table(screen, [{}, { right: true }, { shrinkTo: 16 }], rows, '  '),
    ...andMore(tasks.length - rows.length),
  ];
}
