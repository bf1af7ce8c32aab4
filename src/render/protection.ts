import type { Protection, Weakness } from '../model/health.ts';
import { isProtected } from '../model/health.ts';
import { iso } from './json.ts';
import type { Line, Screen } from './screen.ts';
import { command, styled } from './screen.ts';
import { relative } from './words.ts';

const sentence = (text: string) => `${text.replace(/\.$/, '')}.`;

/** Paths in a cause are shown as they are elsewhere. */
export const causeWords = ({ home }: Pick<Screen, 'home'>, { cause }: Weakness) =>
  sentence(cause.replaceAll(` ${home}/`, ' ~/'));

/** The verdict, in a headline and a sentence. */
export function protectionWords(
  screen: Screen,
  { state, daemon, hookAt, problems }: Protection,
): [headline: string, detail: string] {
  const [first] = problems;
  const checked = daemon?.capturedAt === undefined ? undefined : relative(screen, daemon.capturedAt);
  if (first) {
    const risk = `${checked && state !== 'other-directory' ? `Capture last worked ${checked}. ` : ''}Claude Code wipes a finished list within 5 s.`;
    return [`NOT PROTECTED: ${causeWords(screen, first)}`, isCapturing({ state }) ? '' : risk];
  }
  if (state === 'working')
    return [
      'Protected.',
      `The daemon (pid ${daemon?.pid}) ${checked ? `checked every list ${checked}` : 'is starting'}.`,
    ];
  const ran = hookAt === undefined ? 'It runs from the next session on.' : `It last ran ${relative(screen, hookAt)}.`;
  return ['Protected, by the plugin alone.', `${ran} Lists expire, and backups are made, only when a pass is run.`];
}

const isCapturing = ({ state }: Pick<Protection, 'state'>) => state === 'working' || state === 'plugin-only';

export function protectionLines(screen: Screen, protection: Protection): Line[] {
  const [headline, detail] = protectionWords(screen, protection);
  const [first, ...more] = protection.problems;
  return [
    [styled(first ? 'red' : 'green', headline)],
    ...(detail ? [detail] : []),
    ...(first ? [command('  Fix: ', first.fix)] : []),
    ...more.flatMap((one) => [[styled('red', `Also, ${causeWords(screen, one)}`)], command('  Fix: ', one.fix)]),
  ];
}

export const verdictLine = (screen: Pick<Screen, 'home'>, { problems: [first] }: Protection): string =>
  `taskkeeper: ${first ? `NOT PROTECTED: ${causeWords(screen, first)}` : 'protected'}`;

export function protectionJson(protection: Protection) {
  const { state, daemon, hookAt, problems } = protection;
  const { pid, claudeDir, startedAt, capturedAt, nextPassAt, polled, captureError, configError } = daemon ?? {};
  const times = { startedAt: iso(startedAt), nextPassAt: iso(nextPassAt) };
  return {
    protected: isProtected(protection),
    problems,
    capture: {
      working: isCapturing(protection) && !problems.some(({ check }) => check === 'keeping-up'),
      state,
      capturedAt: iso(capturedAt),
      hookAt: iso(hookAt),
      daemon: daemon && { pid, claudeDir, ...times, polled, captureError, configError },
    },
  };
}
