import { groupBy, sum } from '../model/collections.ts';
import { count, number } from '../model/numbers.ts';
import type { Report } from '../model/report.ts';
import { isTrouble, tally } from '../model/run.ts';
import { iso } from './json.ts';
import { protectionJson, protectionWords } from './protection.ts';
import { type Column, heading, type Line, type Screen, table, textOf } from './screen.ts';
import { statusJson } from './status.ts';
import { andMore, dateOf, dateTime, fateOf, projectsOf, shortName, size } from './words.ts';

/** One part of a report, as every format shows it. */
export interface Section {
  title: string;
  columns: Column[];
  rows: string[][];
  /** What to say in place of no rows. */
  none: string;
}

const eventsOf = ({ runs }: Report) =>
  runs.flatMap(({ id, at, job, events }) => events.map((event) => ({ id, at, job, ...event })));

export const reportTitle = ({ since, until }: Report): string =>
  `taskkeeper report, ${dateOf(since)} to ${dateOf(until)}`;

export const captureSentence = (screen: Screen, { status }: Report): string =>
  protectionWords(screen, status.protection).join(' ').trim();

export function figures(report: Report): [label: string, value: string][] {
  const { archived, deleted, migrated, cleared, forgotten, error, failed } = tally(eventsOf(report));
  const { saved, status, bytesOnDisk } = report;
  const amounts = {
    'Tasks finished': sum(report.finished, ({ tasks }) => tasks),
    'Tasks saved from wipes': saved.fromWipes,
    'Tasks saved from sweeps': saved.fromSweeps,
    'Tasks recovered': saved.recovered,
    'Lists archived and removed': archived,
    'Lists and todo files deleted': deleted,
    'Todo lists migrated': migrated,
    'Todo files cleared': cleared,
    'Lists forgotten': forgotten,
    Passes: report.runs.filter(({ job }) => job === 'pass').length,
    Errors: error + failed,
  };
  return [
    ...Object.entries(amounts).map(([label, amount]): [string, string] => [label, number(amount)]),
    [`On disk, ${count(status.lists.total, 'list')}`, size(bytesOnDisk)],
    [`Archive, ${count(status.archive.tasks, 'task')}`, size(status.archive.bytes)],
  ];
}

export const projectLabel = (screen: Screen, project: string | undefined): string =>
  project ? projectsOf(screen, [project]) : 'Project unknown';

export function sections(
  screen: Screen,
  report: Report,
): Record<'errors' | 'expiring' | 'finished' | 'actions', Section> {
  const events = eventsOf(report).reverse();
  const errors = groupBy(events.filter(isTrouble), ({ subject, reason }) => `${subject}\0${reason}`);
  const name = { title: 'List', shrinkTo: 14 };
  return {
    errors: {
      title: 'Errors',
      columns: [
        { title: 'Last' },
        { title: 'Times', right: true },
        { ...name, title: 'Where' },
        { title: 'Error', shrinkTo: 24 },
      ],
      rows: [...errors.values()].flatMap((same) =>
        same.slice(0, 1).map(({ at, subject, reason }) => [dateTime(at), number(same.length), subject, reason]),
      ),
      none: 'None.',
    },
    expiring: {
      title: 'Expiring within 7 days',
      columns: [
        name,
        { title: 'Project', shrinkTo: 14 },
        { title: 'When' },
        { title: 'Unfinished tasks', shrinkTo: 20 },
      ],
      rows: report.status.expiring.map((list) => [
        shortName(screen, list.name),
        projectsOf(screen, list.projects),
        textOf(fateOf(screen, list)),
        list.unfinished.join('; '),
      ]),
      none: 'Nothing.',
    },
    finished: {
      title: 'Finished, by week and project',
      columns: [{ title: 'Week of' }, { title: 'Tasks', right: true }, { title: 'Project', shrinkTo: 14 }],
      rows: report.finished.map(({ week, project, tasks }) => [week, number(tasks), projectLabel(screen, project)]),
      none: 'No task was finished in this period.',
    },
    actions: {
      title: 'What taskkeeper did',
      columns: [
        { title: 'When' },
        { title: 'Run', right: true },
        name,
        { title: 'Action' },
        { title: 'Why', shrinkTo: 16 },
      ],
      rows: events
        .filter(({ action }) => !['error', 'failed', 'refreshed', 'cleared'].includes(action))
        .map(({ id, at, subject, action, reason }) => [
          dateTime(at),
          String(id),
          shortName(screen, subject),
          action,
          reason,
        ]),
      none: 'No list was removed, migrated or forgotten in this period.',
    },
  };
}

const MAX_ROWS = 15;

export function reportLines(screen: Screen, report: Report): Line[] {
  const parts = Object.values(sections(screen, report)).flatMap(({ title, columns, rows, none }) => [
    '',
    heading(title),
    ...(rows.length > 0 ? table(screen, columns, rows.slice(0, MAX_ROWS), '  ') : [`  ${none}`]),
    ...andMore(rows.length - MAX_ROWS, '--format markdown shows all'),
  ]);
  return [
    heading(reportTitle(report)),
    captureSentence(screen, report),
    '',
    ...table(screen, [{}, { right: true }], figures(report), '  '),
    ...parts,
  ];
}

export function reportJson(report: Report) {
  const { since, until, status, runs, saved, finished, bytesOnDisk } = report;
  const { expiring } = statusJson(status);
  return {
    since: iso(since),
    until: iso(until),
    ...protectionJson(status.protection),
    totals: tally(eventsOf(report)),
    saved,
    expiring,
    finished,
    space: { bytesOnDisk, archiveBytes: status.archive.bytes },
    runs: runs.map((run) => ({ ...run, at: iso(run.at) })),
  };
}
