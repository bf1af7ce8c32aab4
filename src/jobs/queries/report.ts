import { allGenerations, generationsAround } from '../../archive/generations.ts';
import { runsSince } from '../../archive/runs.ts';
import { tasksOf } from '../../archive/tasks.ts';
import { finishedByWeek, savedSince } from '../../archive/totals.ts';
import { groupBy, newestFirst, sum } from '../../model/collections.ts';
import { defaultGeneration } from '../../model/list.ts';
import type { Report } from '../../model/report.ts';
import { asIfCaptured } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { readStatusAndCatalog } from './status.ts';

/** What happened since a time, and what is about to. `withTasks` adds every list's tasks. It changes nothing. */
export function buildReport(ctx: Context, since: number, withTasks: boolean): Report {
  const { archive } = ctx;
  const { status, catalog } = readStatusAndCatalog(ctx);
  const bytesOnDisk = sum(catalog.lists, ({ disk }) => disk?.bytes ?? 0);
  const names = catalog.lists.flatMap(({ name, disk }) => (disk?.holdsTasks ? name : []));
  const withAnyTask = withTasks ? catalog.lists.filter(({ disk, copy }) => disk?.holdsTasks || copy?.total) : [];
  const entries = withAnyTask.map((list) => catalog.entryOf(list));
  const report = {
    since,
    until: ctx.sys.now(),
    status,
    bytesOnDisk,
    runs: runsSince(archive, since),
    saved: savedSince(archive, since),
  };
  return asIfCaptured(ctx, { names }, () => {
    const done = finishedByWeek(archive, since);
    const generations = withTasks
      ? allGenerations(archive)
      : generationsAround(
          archive,
          done.map(({ list }) => list),
          false,
        );
    const projects = new Map(generations.map(({ id, projects: [first] }) => [id, first]));
    const weeks = groupBy(done, ({ list, week }) => `${week} ${projects.get(list) ?? ''}`);
    const finished = [...weeks]
      .map(([key, parts]) => ({
        week: key.slice(0, 10),
        project: key.slice(11) || undefined,
        tasks: sum(parts, ({ tasks }) => tasks),
      }))
      .sort((a, b) => b.week.localeCompare(a.week) || b.tasks - a.tasks);
    if (!withTasks) return { ...report, finished };
    const byName = groupBy(generations, ({ name }) => name);
    const lists = newestFirst(entries).flatMap((entry) => {
      const defaultCopy = defaultGeneration(byName.get(entry.name) ?? []);
      return defaultCopy?.total ? { ...entry, tasks: tasksOf(archive, defaultCopy.id) } : [];
    });
    return { ...report, finished, lists };
  });
}
