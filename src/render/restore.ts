import { count } from '../model/numbers.ts';
import type { Restored } from '../model/restore.ts';
import { shellCommand, shellWord } from '../model/shell.ts';
import { command, type Line, type Screen, styled, table } from './screen.ts';
import { andMore, FEW } from './words.ts';

/** The command that opens a list in Claude Code. */
export function openCommand({ name, resumable, project }: Restored, claudeDir: string | undefined): string {
  const profile = claudeDir ? `CLAUDE_CONFIG_DIR=${shellWord(claudeDir)} ` : '';
  const claude = resumable
    ? shellCommand('claude', '--resume', name)
    : `CLAUDE_CODE_TASK_LIST_ID=${shellWord(name)} claude`;
  return `${project ? `${shellCommand('cd', project)} && ` : ''}${profile}${claude}`;
}

export function restoredLines(screen: Screen, restored: Restored, open: string): Line[] {
  const { name, tasks, alreadyThere, finished } = restored;
  const there = alreadyThere > 0 ? ` ${count(alreadyThere, 'was', 'were')} there already.` : '';
  const rows = tasks
    .slice(0, FEW)
    .map(({ from, id, subject }) => [`#${id}`, styled('dim', from === id ? '' : `was #${from}`), subject]);
  return [
    [styled('green', `Restored ${count(tasks.length, 'task')} to ${name}.`), there],
    ...table(screen, [{ right: true }, {}, { shrinkTo: 10 }], rows, '  '),
    ...andMore(tasks.length - rows.length, ''),
    restored.live
      ? 'A running session uses this list, and sees them the next time it looks.'
      : command('Open it with: ', open),
    ...(finished
      ? [
          'Every task in it is completed, so Claude Code will wipe it again about 5 s after opening it. The archive keeps its copy.',
        ]
      : []),
  ];
}
