import type { Fate, ListEntry, Pinned } from '../model/list-entry.ts';
import { count } from '../model/numbers.ts';
import { explain } from '../model/reasons.ts';
import type { Expiring } from '../model/status.ts';
import { iso } from './json.ts';
import { type Line, type Screen, type Span, styled } from './screen.ts';
import { table } from './table.ts';
import { counted, fateOf, progressOf, projectsOf, shortDuration, shortName } from './words.ts';

const COLUMNS = [
  { title: 'LIST', shrinkTo: 16 },
  { title: 'PROJECT', shrinkTo: 14 },
  { title: 'TITLE', shrinkTo: 16 },
  { title: 'DONE', right: true },
  { title: 'IDLE', right: true },
  { title: 'FATE' },
];

export function listTable(screen: Screen, entries: readonly ListEntry[], indent = ''): Iterable<Line> {
  const rows = entries.map((entry): Span[] => [
    shortName(screen, entry.name),
    projectsOf(screen, entry.projects),
    entry.title ?? styled('dim', entry.state === 'empty' ? '(empty)' : entry.onDisk ? '(wiped)' : '(no tasks kept)'),
    entry.state === 'open' ? styled('yellow', progressOf(entry.progress)) : progressOf(entry.progress),
    entry.activeAt > 0 ? shortDuration(screen.now - entry.activeAt) : '',
    fateOf(screen, entry),
  ]);
  return table(screen, COLUMNS, rows, indent);
}

export function* listLines(screen: Screen, entries: readonly ListEntry[]): Generator<Line> {
  const onDisk = entries.filter((entry) => entry.onDisk).length;
  const total = `${count(entries.length, 'list')}: ${counted([
    [onDisk, 'on disk'],
    [entries.length - onDisk, 'in the archive only'],
  ])}`;
  yield* listTable(screen, entries);
  yield [styled('dim', total)];
}

/** The shells that a wipe leaves are only counted. */
export function* expiringListLines(screen: Screen, entries: readonly Expiring[]): Generator<Line> {
  const withTasks = entries.filter(({ holdsTasks, unfinished }) => holdsTasks || unfinished.length > 0);
  const shells = entries.length - withTasks.length;
  if (withTasks.length > 0) yield* listLines(screen, withTasks);
  if (shells > 0)
    yield `${count(shells, 'list')} with no task on disk will go${withTasks.length > 0 ? ' too' : ''}; --json names them.`;
}

export function pinnedLines({ pinned, offDisk, ceilingDays, watched }: Pinned): Line[] {
  if (pinned.length === 0) return ['No list matches.'];
  const notes = [
    offDisk.length > 0 && `In the archive only, until you restore them: ${offDisk.join(', ')}.`,
    ceilingDays !== undefined &&
      `An administrator allows ${count(ceilingDays, 'day')} at most, and a pin cannot exceed that.`,
    ceilingDays === undefined &&
      !watched &&
      "No daemon is running. Only its passes keep a list from Claude Code's own sweep.",
  ];
  return [`Pinned ${pinned.join(', ')}.`, ...notes.filter((note) => note !== false)];
}

export const fateJson = ({ action, reason, expiresAt, removal, rule }: Fate) => ({
  action,
  reason: explain(reason),
  code: reason.code,
  expiresAt: iso(expiresAt),
  removal,
  rule,
});

export function entryJson(entry: ListEntry & { unfinished?: readonly string[] }) {
  const { fate, left, activeAt } = entry;
  return {
    ...entry,
    activeAt: iso(activeAt),
    fate: fate && fateJson(fate),
    left: left && { ...left, at: iso(left.at) },
  };
}
