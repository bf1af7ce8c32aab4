import path from 'node:path';
import type { Protection } from '../model/health.ts';
import { count } from '../model/numbers.ts';
import type { Status } from '../model/status.ts';
import { protectionLines } from './protection.ts';
import { command, heading, type Line, type Screen } from './screen.ts';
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

export const setupDoneLines = (screen: Screen, protection: Protection): Line[] => [
  '',
  ...protectionLines(screen, protection),
  command('See how things stand at any time with: ', 'taskkeeper'),
];
