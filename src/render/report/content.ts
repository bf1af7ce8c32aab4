import { sum } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import { count, someOf } from '../../model/numbers.ts';
import type { Report } from '../../model/report.ts';
import type { Action, RunEvent } from '../../model/run.ts';
import { isTrouble } from '../../model/run.ts';
import type { FoundTask } from '../../model/search.ts';
import { listCommand } from '../../model/shell.ts';
import type { Expiring, Saved } from '../../model/status.ts';
import type { Screen } from '../screen.ts';
import { textOf } from '../screen.ts';
import { dateOf, dateTime, displayPath, fateOf, projectsOf, shortName, size } from '../words.ts';

// What a report says, in whichever form it is written.

/** A filter of the page's tasks. */
export type TaskFilter = Partial<Record<'status' | 'project' | 'from' | 'to' | 'list' | 'only', string>>;

/** One thing to know or to do. */
export interface Item {
  what: string;
  detail: string;
  command?: string | undefined;
  /** The tasks behind it. */
  tasks?: TaskFilter | undefined;
}

export interface Group {
  title: string;
  items: Item[];
  tasks?: TaskFilter;
}

export const periodWords = ({ since, until }: Report): string => `${dateOf(since)} to ${dateOf(until - 1)}`;

export const projectLabel = (screen: Screen, project: string | undefined): string =>
  project ? displayPath(screen, project) : 'Project unknown';

const listTitle = ({ title, firstSubject, name }: Generation): string => title || firstSubject || name;

/** Whether anything is lost when it goes: unfinished work leaves the disk, or tasks go with no copy. */
const mattersWhenItGoes = ({ unfinished, holdsTasks, fate }: Expiring) =>
  unfinished.length > 0 || (holdsTasks && fate?.removal === 'delete');

export const expiringThatMatters = ({ expiring }: Report): Expiring[] => expiring.filter(mattersWhenItGoes);

function errorItems({ runs }: Report): Item[] {
  const errors = runs
    .toReversed()
    .flatMap(({ at, events }) => events.filter(isTrouble).map((event) => ({ at, ...event })));
  return [...Map.groupBy(errors, ({ subject, reason }) => `${subject}\0${reason}`).values()].flatMap((same) =>
    same.slice(0, 1).map(({ at, subject, reason }) => ({
      what: `${subject}: ${reason}`,
      detail: `${count(same.length, 'time')}, last on ${dateTime(at)}`,
      command: 'taskkeeper doctor',
    })),
  );
}

/** What needs the reader, the most pressing first. A group that is empty is left out. */
export function attentionGroups(screen: Screen, report: Report): Group[] {
  const expiringItem = (list: Expiring): Item => ({
    what: list.title ?? list.name,
    detail: [
      textOf(fateOf(screen, list)),
      projectsOf(screen, list.projects),
      list.unfinished.length > 0 && `open: ${someOf(list.unfinished, '; ')}`,
    ]
      .filter(Boolean)
      .join(' · '),
    command: listCommand('pin', list.name),
    tasks: list.fate?.removal === 'delete' ? undefined : { list: list.name },
  });
  const byRemoval = Map.groupBy(expiringThatMatters(report), ({ fate }) => fate?.removal);
  const [deleted = [], archived = []] = [byRemoval.get('delete'), byRemoval.get('archive')];
  const errors = errorItems(report);
  const stranded = report.stranded.map(({ generation, open }) => ({
    what: listTitle(generation),
    detail: [
      count(open, 'open task'),
      projectsOf(screen, generation.projects),
      `last active ${dateOf(generation.activeAt)}`,
    ]
      .filter(Boolean)
      .join(' · '),
    command: listCommand('resume', generation.name),
    tasks: generation.copied ? { list: generation.name, status: 'open' } : undefined,
  }));
  const groups: Group[] = [
    {
      title: `${count(deleted.length, 'list')} will be deleted within 7 days, with no copy`,
      items: deleted.map(expiringItem),
    },
    { title: count(errors.length, 'error'), items: errors },
    {
      title: `${count(archived.length, 'list')} with open tasks will be archived within 7 days`,
      items: archived.map(expiringItem),
      tasks: { only: 'expiring', status: 'open' },
    },
    {
      title: `${count(
        sum(report.stranded, ({ open }) => open),
        'open task',
      )} in ${count(stranded.length, 'list')} that no session is using`,
      items: stranded,
      tasks: { only: 'stranded', status: 'open' },
    },
  ];
  return groups.filter(({ items }) => items.length > 0);
}

const SAVED_WORDS: Record<keyof Saved, string> = {
  fromWipes: 'saved from wipes',
  fromSweeps: 'saved from sweeps',
  recovered: 'recovered from transcripts',
};

export const savedCounts = ({ saved }: Pick<Report, 'saved'>) =>
  (Object.keys(SAVED_WORDS) as (keyof Saved)[]).flatMap((how) =>
    saved[how] > 0 ? { how, words: `${count(saved[how], 'task')} ${SAVED_WORDS[how]}` } : [],
  );

const ROUTINE: readonly Action[] = ['refreshed', 'error', 'failed'];

/** Each kind of thing that a run did, the latest run first. */
export const runItems = (screen: Screen, { runs }: Report): Item[] =>
  runs.toReversed().flatMap(({ id, job, at, events }) =>
    [
      ...Map.groupBy(
        events.filter(({ action }) => !ROUTINE.includes(action)),
        ({ action, reason }) => `${action}\0${reason}`,
      ).values(),
    ].map((same) => {
      const { action, reason, subject: first } = same[0] as RunEvent;
      const areTodos = first.startsWith('todos/');
      const commands: Partial<Record<Action, string>> = { archived: `taskkeeper undo ${id}`, held: 'taskkeeper purge' };
      return {
        what: `${count(same.length, areTodos ? 'todo file' : 'list')} ${action === 'deleted' ? 'deleted, with no copy' : action === 'held' ? 'held back' : action}`,
        detail: `${job} of ${dateTime(at)} · ${reason}${areTodos ? '' : ` · ${someOf(same.map(({ subject }) => shortName(screen, subject)))}`}`,
        command: commands[action],
        tasks: ['archived', 'recovered', 'restored', 'migrated'].includes(action)
          ? { only: `run ${id} ${action}` }
          : undefined,
      };
    }),
  );

export function routineWords({ runs, status: { archive } }: Report): string {
  const passes = runs.filter(({ job }) => job === 'pass').length;
  const held =
    archive.tasks > 0
      ? `The archive holds ${count(archive.tasks, 'task')}, in ${size(archive.bytes)}.`
      : 'The archive holds no task yet.';
  return passes > 0 ? `${count(passes, 'pass', 'passes')} in this period. ${held}` : held;
}

export const projectOfTask = ({ lists }: Report, { listId }: FoundTask): string | undefined =>
  lists.get(listId)?.generation.projects[0];

/** Tasks by project, the busiest first, and within each by day. */
export const byProjectAndDay = (screen: Screen, report: Report, tasks: readonly FoundTask[]) =>
  [...Map.groupBy(tasks, (task) => projectOfTask(report, task))]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([project, ofProject]) => ({
      project: projectLabel(screen, project),
      days: [...Map.groupBy(ofProject, ({ changedAt }) => dateOf(changedAt))],
    }));

/** The local Monday of a time's week. */
export function mondayOf(time: number): Date {
  const day = new Date(time);
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() - ((day.getDay() + 6) % 7));
}
