import path from 'node:path';
import type { CaptureHealth } from '../model/health.ts';
import { count } from '../model/numbers.ts';
import type { Status } from '../model/status.ts';
import { command, heading, type Line, type Screen, styled } from './screen.ts';
import { captureWords, isProtected } from './status.ts';
import { displayPath, periodLine } from './words.ts';

export const foundLines = (
  screen: Screen,
  { claudeDir, lists, todoFiles, period, archive }: Status,
  transcripts: number,
): Line[] => [
  heading(`Found in ${displayPath(screen, claudeDir)}`),
  `  ${count(lists.total, 'task list')}, ${lists.open} with unfinished work`,
  `  ${count(transcripts, 'transcript')}, which may hold tasks that are already wiped`,
  `  ${count(todoFiles, 'legacy todo file')}`,
  ...(period ? [`  Lists expire after ${periodLine(screen, period)}`] : []),
  '',
  `taskkeeper keeps a copy of every task, also after Claude Code removes it, in ${displayPath(screen, path.dirname(archive.file))}. Only you can read that folder. To erase copies, run "taskkeeper forget", or remove the folder.`,
];

export function setupDoneLines(screen: Screen, health: CaptureHealth, plugin: boolean): Line[] {
  const [headline] = captureWords(screen, health);
  const verdict = isProtected(health)
    ? styled('green', headline)
    : plugin
      ? 'The plugin captures tasks from the next session on.'
      : styled('red', headline);
  return ['', [verdict], command('See how things stand at any time with: ', 'taskkeeper')];
}
