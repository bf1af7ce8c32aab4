import { sum } from '../model/collections.ts';
import { count } from '../model/numbers.ts';
import type { Opening, Restored } from '../model/restore.ts';
import { listCommand, shellCommand, shellWord } from '../model/shell.ts';
import { command, type Line, type Screen, styled } from './screen.ts';
import { table } from './table.ts';
import { andMore, FEW, shortName } from './words.ts';

/** The command that opens a list in Claude Code. */
export function openCommand(
  { name, resumable, project }: Opening,
  paths: { claudeDir: string; profile: string | undefined },
): string {
  const profile = paths.profile ? `CLAUDE_CONFIG_DIR=${shellWord(paths.claudeDir)} ` : '';
  const claude = resumable
    ? shellCommand('claude', '--resume', name)
    : `CLAUDE_CODE_TASK_LIST_ID=${shellWord(name)} claude`;
  return `${project ? `${shellCommand('cd', project)} && ` : ''}${profile}${claude}`;
}

interface Asked {
  as?: string | undefined;
  into?: string | undefined;
  open?: boolean | undefined;
}

/** Names all that the restore has left in the archive, and how to get it. */
function leftBehindLines(
  screen: Screen,
  { name, from, skipped, notArchived, otherGenerations }: Restored,
  asked: Asked,
): Line[] {
  const rows = skipped.slice(0, FEW).map(({ id, subject }) => [`#${id}`, subject]);
  const source = from.replace(/@\d+$/, '');
  // Once a copy under another name is there, the rest can only be added to it.
  const target = asked.into !== undefined || name !== source ? ['--into', name] : [];
  const withDeleted = listCommand('restore', from, '--deleted', ...(asked.open ? ['--open'] : []), ...target);
  const others = otherGenerations.map((generation) => `${shortName(screen, source)}@${generation}`);
  return [
    ...(skipped.length > 0
      ? [
          `Skipped ${count(skipped.length, 'deleted task')}:`,
          ...table(screen, [{ right: true }, { shrinkTo: 10 }], rows, '  '),
          ...andMore(skipped.length - rows.length),
          command('To bring those back too: ', withDeleted),
        ]
      : []),
    ...(notArchived > 0
      ? [
          `The list had ${count(notArchived, 'more task')} that the archive does not hold: forgotten, lost to damage, or gone before a copy was made.`,
        ]
      : []),
    ...(others.length > 0 ? [`Other tasks have been under that name, in ${others.join(', ')}.`] : []),
  ];
}

export function restoredLines(screen: Screen, restored: Restored, open: string, asked: Asked): Line[] {
  const { name, tasks, alreadyThere, finished } = restored;
  const there = alreadyThere > 0 ? ` ${count(alreadyThere, 'was', 'were')} there already.` : '';
  const rows = tasks
    .slice(0, FEW)
    .map(({ from, id, subject }) => [`#${id}`, styled('dim', from === id ? '' : `was #${from}`), subject]);
  return [
    [styled('green', `Restored ${count(tasks.length, 'task')} to ${name}.`), there],
    ...table(screen, [{ right: true }, {}, { shrinkTo: 10 }], rows, '  '),
    ...andMore(tasks.length - rows.length, ''),
    ...leftBehindLines(screen, restored, asked),
    restored.live
      ? 'A running session uses this list. Its model finds them with TaskList, if it has the task tools.'
      : command('Open it with: ', open),
    ...(finished
      ? [
          'Every task in it is completed, so Claude Code will wipe it again about 5 s after opening it. The archive keeps its copy.',
        ]
      : []),
  ];
}

export function restoredAllLines(screen: Screen, lists: readonly Restored[]): Line[] {
  if (lists.length === 0) return ['No list was restored.'];
  const note = ({ skipped }: Restored) =>
    skipped.length > 0 ? `skipped ${count(skipped.length, 'deleted task')}, which --deleted brings back` : '';
  const rows = lists.map((one) => [shortName(screen, one.from), count(one.tasks.length, 'task'), note(one)]);
  return [
    [
      styled(
        'green',
        `Restored ${count(
          sum(lists, ({ tasks }) => tasks.length),
          'task',
        )} of ${count(lists.length, 'list')}.`,
      ),
    ],
    ...table(screen, [{}, { right: true }, {}], rows, '  '),
  ];
}
