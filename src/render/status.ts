import { sum } from '../model/collections.ts';
import { isProtected } from '../model/health.ts';
import { count, number } from '../model/numbers.ts';
import { type PassSummary, summarise } from '../model/run.ts';
import type { Status } from '../model/status.ts';
import { eachAs, iso } from './json.ts';
import { entryJson, listTable } from './lists.ts';
import { protectionJson, protectionLines } from './protection.ts';
import { savedCounts } from './report/content.ts';
import { command, heading, type Line, type Screen, styled } from './screen.ts';
import { awayLines, backupWords } from './upkeep.ts';
import { andMore, counted, dateOf, displayPath, periodLine, problemLines, relative, shortName, size } from './words.ts';

const MAX_ROWS = 5;

export function passWords({
  copied,
  recovered,
  archived,
  deleted,
  held,
  migrated,
  cleared,
  refreshed,
  forgotten,
  error,
  failed,
}: PassSummary): string {
  const parts: [number, string][] = [
    [copied, 'copied'],
    [recovered, 'recovered'],
    [migrated, 'migrated'],
    [cleared, cleared === 1 ? 'todo file cleared' : 'todo files cleared'],
    [archived, 'archived and removed'],
    [deleted, 'deleted'],
    [held, 'held back'],
    [refreshed, 'refreshed'],
    [forgotten, 'forgotten'],
    [failed, failed === 1 ? 'failure' : 'failures'],
    [error, error === 1 ? 'error' : 'errors'],
  ];
  return counted(parts) || 'nothing to do';
}

/** The command that is most worth running now, and why. */
function nextStep(status: Status): [command: string, why: string] {
  const { protection, lastPass, expiring } = status;
  const pass = lastPass && summarise(lastPass);
  if (protection.problems[0]) return [protection.problems[0].fix, 'protects your tasks'];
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
  const shown = expiring
    .filter(({ holdsTasks, unfinished: open }) => holdsTasks || open.length > 0)
    .slice(0, MAX_ROWS)
    .map((list) => ({ ...list, title: list.unfinished[0] ?? list.title }));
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
  const { protection, lists, archive, lastPass, period, troubledProfiles } = status;
  const states = counted([
    [lists.open, 'unfinished'],
    [lists.finished, 'finished'],
    [lists.empty, 'empty'],
    [lists.pinned, 'pinned'],
    [lists.live, 'in use'],
  ]);
  const next = protection.state === 'working' && protection.daemon?.nextPassAt;
  const facts = {
    Lists: `${number(lists.total)} in ${displayPath(screen, `${status.claudeDir}/tasks`)}${states && `: ${states}`}`,
    Period: period && periodLine(screen, period),
    Archive: archive.exists
      ? `${count(archive.tasks, 'task')} in ${count(archive.lists, 'list')}, ${size(archive.bytes)}`
      : 'none yet',
    Backup: archive.exists && backupWords(screen, status.backups),
    Saved:
      archive.exists &&
      (savedCounts(status)
        .map(({ words }) => words)
        .join(', ') ||
        'none yet'),
    Pass:
      lastPass &&
      `${relative(screen, lastPass.at)}: ${passWords(summarise(lastPass))}${next ? `; next ${relative(screen, next)}` : ''}`,
    Todos: status.todoFiles > 0 && count(status.todoFiles, 'legacy file'),
  };
  const [step, why] = nextStep(status);
  const troubled = troubledProfiles.map((dir) => displayPath(screen, dir)).join(', ');
  return [
    ...protectionLines(screen, protection),
    ...(troubled ? [[styled('yellow', `Another profile is in trouble: ${troubled}.`)]] : []),
    '',
    ...Object.entries(facts).flatMap(([label, value]) => (value ? `${label.padEnd(9)}${value}` : [])),
    ...expiringLines(screen, status),
    ...purgedLines(screen, status),
    ...awayLines(screen, status.backups),
    ...(status.erasuresOwed.length > 0
      ? ['', heading('Still to be erased'), ...problemLines(status.erasuresOwed)]
      : []),
    ...(isProtected(protection) ? ['', [...command('Next: ', step), styled('dim', `  ${why}`)]] : []),
  ];
}

export function statusJson(status: Status) {
  const { protection, period, expiring, purgedByClaude, lastPass, backups, ...rest } = status;
  return {
    ...protectionJson(protection),
    backups: backups.files.map(({ file, at }) => ({ file, at: iso(at) })),
    backupsAway: backups.away,
    periodDays: period?.days,
    periodSource: period?.source,
    ...rest,
    expiring: eachAs(expiring, entryJson),
    purgedByClaude: purgedByClaude.map((list) => ({ ...list, forgetAt: iso(list.forgetAt) })),
    lastPass: lastPass && { at: iso(lastPass.at), ...summarise(lastPass) },
    next: nextStep(status)[0],
  };
}
