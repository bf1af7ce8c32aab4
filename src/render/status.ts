import { sum } from '../model/collections.ts';
import type { CaptureHealth } from '../model/health.ts';
import { count, number } from '../model/numbers.ts';
import { type PassSummary, summarise } from '../model/run.ts';
import type { Saved, Status } from '../model/status.ts';
import { eachAs, iso } from './json.ts';
import { entryJson, listTable } from './lists.ts';
import { command, heading, type Line, type Screen, styled } from './screen.ts';
import { andMore, counted, dateOf, displayPath, periodLine, relative, shortName, size } from './words.ts';

const MAX_ROWS = 5;

/** Whether capture works, in a headline and a sentence. */
export function captureWords(
  screen: Screen,
  { state, daemon, hookAt }: CaptureHealth,
): [headline: string, detail: string] {
  const worked = daemon?.capturedAt === undefined ? undefined : relative(screen, daemon.capturedAt);
  const last = worked ? `Capture last worked ${worked}.` : '';
  const hook = hookAt === undefined ? '' : ` The plugin last ran ${relative(screen, hookAt)}.`;
  const risk = 'Claude Code wipes a finished list within 5 s.';
  switch (state) {
    case 'working':
      return [
        'Capture is working.',
        `The daemon (pid ${daemon?.pid}) ${worked ? `checked every list ${worked}` : 'is starting'}.`,
      ];
    case 'plugin-only':
      return [
        'Capture is working, by the plugin alone.',
        `${hook.trim()} Without the daemon, nothing expires on a schedule or is kept from the sweep.`,
      ];
    case 'failing':
      return ['CAPTURE IS FAILING.', `${daemon?.captureError ?? 'The daemon has stopped reporting.'} ${last}`];
    case 'other-directory':
      return [
        'NOT PROTECTED: the daemon serves another directory.',
        `It watches ${displayPath(screen, daemon?.claudeDir ?? '')}. ${risk}`,
      ];
    case 'down':
      return ['NOT PROTECTED: the daemon is down.', `${last}${hook || ` ${risk}`}`.trim()];
    case 'never':
      return ['NOT PROTECTED: no daemon is running.', risk];
  }
}

export const isProtected = ({ state }: CaptureHealth): boolean => state === 'working' || state === 'plugin-only';

const savedWords = ({ fromWipes, fromSweeps, recovered }: Saved): string =>
  counted([
    [fromWipes, 'from wipes'],
    [fromSweeps, 'from sweeps'],
    [recovered, 'recovered from transcripts'],
  ]) || 'none yet';

export function passWords({
  copied,
  archived,
  deleted,
  held,
  migrated,
  cleared,
  refreshed,
  forgotten,
  error,
}: PassSummary): string {
  const parts: [number, string][] = [
    [copied, 'copied'],
    [migrated, 'migrated'],
    [cleared, cleared === 1 ? 'todo file cleared' : 'todo files cleared'],
    [archived, 'archived and removed'],
    [deleted, 'deleted'],
    [held, 'held back'],
    [refreshed, 'refreshed'],
    [forgotten, 'forgotten'],
    [error, error === 1 ? 'error' : 'errors'],
  ];
  return counted(parts) || 'nothing to do';
}

/** The command that is most worth running now, and why. */
function nextStep(status: Status): [command: string, why: string] {
  const { capture, lastPass, expiring } = status;
  const pass = lastPass && summarise(lastPass);
  if (status.settingsError || capture.daemon?.configError || capture.state === 'failing')
    return ['taskkeeper doctor', 'says what to fix'];
  if (capture.state === 'never') return ['taskkeeper setup', 'protects your tasks, step by step'];
  if (!isProtected(capture)) return ['taskkeeper service install', 'starts the daemon for this directory'];
  if (pass?.error) return ['taskkeeper report', 'shows what went wrong in the last pass'];
  if (expiring.some(({ fate }) => fate?.action !== 'keep'))
    return ['taskkeeper purge', 'shows what has expired, and asks'];
  if (expiring.some(({ state }) => state === 'open')) return ['taskkeeper pin LIST', 'keeps a list on disk'];
  if (status.todoFiles > 0) return ['taskkeeper migrate', 'archives and clears the legacy todo files'];
  return ['taskkeeper search --status completed --since 7d', 'shows what you finished'];
}

function expiringLines(screen: Screen, { expiring, period }: Status): Line[] {
  if (!period) return [];
  if (expiring.length === 0) return ['', 'Nothing expires in the next 7 days.'];
  const unfinished = sum(expiring, (list) => list.unfinished.length);
  const shown = expiring.slice(0, MAX_ROWS).map((list) => ({ ...list, title: list.unfinished[0] ?? list.title }));
  return [
    '',
    [
      styled('bold', `Expiring within 7 days: ${count(expiring.length, 'list')}`),
      styled('yellow', unfinished > 0 ? `, with ${count(unfinished, 'unfinished task')}` : ''),
    ],
    ...listTable(screen, shown, '  '),
    ...andMore(expiring.length - shown.length, 'taskkeeper list --expiring 7d'),
  ];
}

function purgedLines(screen: Screen, { purgedByClaude }: Status): Line[] {
  const shown = purgedByClaude.toSorted((a, b) => b.tasks - a.tasks).slice(0, 3);
  if (shown.length === 0) return [];
  const fate = (at: number | undefined) =>
    at === undefined ? 'the archive keeps it' : `the archive forgets it on ${dateOf(at)}`;
  return [
    '',
    heading(`Removed by "claude purge": ${count(purgedByClaude.length, 'list')}`),
    ...shown.map(
      ({ name, tasks, forgetAt }) => `  ${shortName(screen, name)}, ${count(tasks, 'task')}: ${fate(forgetAt)}`,
    ),
    ...andMore(purgedByClaude.length - shown.length, 'taskkeeper status --json'),
  ];
}

export function statusLines(screen: Screen, status: Status): Line[] {
  const { capture, lists, archive, lastPass, period } = status;
  const [headline, detail] = captureWords(screen, capture);
  const states = counted([
    [lists.open, 'unfinished'],
    [lists.finished, 'finished'],
    [lists.empty, 'empty'],
    [lists.pinned, 'pinned'],
    [lists.live, 'in use'],
  ]);
  const next = capture.state === 'working' && capture.daemon?.nextPassAt;
  const facts = {
    Lists: `${number(lists.total)} in ${displayPath(screen, `${status.claudeDir}/tasks`)}${states && `: ${states}`}`,
    Period: period && periodLine(screen, period),
    Archive: archive.exists
      ? `${count(archive.tasks, 'task')} in ${count(archive.lists, 'list')}, ${size(archive.bytes)}`
      : 'none yet',
    Saved: archive.exists && savedWords(status.saved),
    Pass:
      lastPass &&
      `${relative(screen, lastPass.at)}: ${passWords(summarise(lastPass))}${next ? `; next ${relative(screen, next)}` : ''}`,
    Todos: status.todoFiles > 0 && count(status.todoFiles, 'legacy file'),
  };
  const [step, why] = nextStep(status);
  const broken = status.settingsError ?? (capture.state === 'working' ? capture.daemon?.configError : undefined);
  return [
    [styled(isProtected(capture) ? 'green' : 'red', headline)],
    detail,
    ...(broken ? ['', [styled('red', 'Nothing expires.')], broken] : []),
    '',
    ...Object.entries(facts).flatMap(([label, value]) => (value ? `${label.padEnd(9)}${value}` : [])),
    ...expiringLines(screen, status),
    ...purgedLines(screen, status),
    '',
    [...command('Next: ', step), styled('dim', `  ${why}`)],
  ];
}

export function statusJson(status: Status) {
  const { capture, period, expiring, purgedByClaude, lastPass, ...rest } = status;
  const { pid, claudeDir, startedAt, capturedAt, nextPassAt, polled, captureError, configError } = capture.daemon ?? {};
  const times = { startedAt: iso(startedAt), nextPassAt: iso(nextPassAt) };
  return {
    capture: {
      working: isProtected(capture),
      state: capture.state,
      capturedAt: iso(capturedAt),
      hookAt: iso(capture.hookAt),
      daemon: capture.daemon && { pid, claudeDir, ...times, polled, captureError, configError },
    },
    periodDays: period?.days,
    periodSource: period?.source,
    ...rest,
    expiring: eachAs(expiring, entryJson),
    purgedByClaude: purgedByClaude.map((list) => ({ ...list, forgetAt: iso(list.forgetAt) })),
    lastPass: lastPass && { at: iso(lastPass.at), ...summarise(lastPass) },
    next: nextStep(status)[0],
  };
}
