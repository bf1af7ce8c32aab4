import { count } from '../model/numbers.ts';
import { type Line, type Screen, styled } from './screen.ts';
import { andMore, displayPath, FEW } from './words.ts';

export const installedLines = (
  screen: Screen,
  service: { file: string; advice: string | undefined },
  pid: number,
): Line[] => [
  [styled('green', `The daemon is running (pid ${pid}).`)],
  `Its service is ${displayPath(screen, service.file)}.`,
  ...(service.advice ? [service.advice] : []),
];

export const uninstalledLines = (
  screen: Screen,
  result: { removed: boolean; archive: string; exposed: string[] },
): Line[] => [
  result.removed ? 'The service is stopped and removed.' : 'The service was not installed.',
  `The archive is kept, in ${displayPath(screen, result.archive)}.`,
  ...(result.exposed.length > 0
    ? ['', `Nothing keeps ${count(result.exposed.length, 'list')} from Claude Code's sweep any more:`]
    : []),
  ...result.exposed.slice(0, FEW).map((name) => `  ${name}`),
  ...andMore(result.exposed.length - FEW),
];

export const pluginInstalledLines = (): Line[] => [
  [styled('green', 'The plugin is installed.'), ' It works from the next Claude Code session on.'],
];
