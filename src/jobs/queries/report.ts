import { runsSince } from '../../archive/notes/runs.ts';
import { findTasks } from '../../archive/read/find-tasks.ts';
import { generationsAroundTasks, namesWithTasks } from '../../archive/read/generations.ts';
import { finishedIdsOf, handlesOf, supersededHandles, taskAt, versionsAt } from '../../archive/read/tasks.ts';
import { savedBetween } from '../../archive/read/totals.ts';
import { newestFirst, sum } from '../../model/collections.ts';
import type { LabelledGeneration } from '../../model/generation.ts';
import type { Fate } from '../../model/list-entry.ts';
import { leavingOf } from '../../model/list-entry.ts';
import type { Report, ReportedList } from '../../model/report.ts';
import type { TaskQuery } from '../../model/search.ts';
import { NOTHING_SAVED } from '../../model/status.ts';
import { goOnAsIfCaptured } from '../capture/as-if-captured.ts';
import type { Context } from '../context.ts';
import type { Selection } from '../inventory/selection.ts';
import { chooseGenerations, chooseRecords, narrows } from '../inventory/selection.ts';
import { strandedIn } from '../restore/stranded.ts';
import { changesIn } from './history.ts';
import { readStatus } from './status.ts';

/** What happened in a period, and what is about to. It changes nothing. */
export function buildReport(ctx: Context, selection: Selection, since: number, until: number): Report {
  const { archive } = ctx;
  const bytesByName = new Map<string, number>();
  const fatesByName = new Map<string, Fate>();
  const withTasks = new Set(namesWithTasks(archive));
  const status = readStatus(ctx, (list, fates) => {
    bytesByName.set(list.name, list.bytes);
    if (list.holdsTasks || withTasks.has(list.name)) fatesByName.set(list.name, fates.of(list));
  });
  goOnAsIfCaptured(ctx);
  const chosen = newestFirst(
    narrows(selection)
      ? chooseRecords(ctx, selection)
      : chooseGenerations(ctx, {}, () => generationsAroundTasks(archive)),
  );
  const names = new Set(chosen.map(({ name }) => name));
  const isChosen = (name: string) => !narrows(selection) || names.has(name);
  const savedTasks = savedBetween(archive, since, until);
  const savedAs = new Map(savedTasks.map(([handle, , how]) => [handle, how]));
  const superseded = supersededHandles(archive);

  const reported = (generation: LabelledGeneration): ReportedList => {
    const { id, name, leftAt } = generation;
    return {
      generation,
      fate: leftAt === undefined ? fatesByName.get(name) : undefined,
      left: leftAt === undefined ? undefined : leavingOf(generation),
      nameIsTaken: leftAt !== undefined && bytesByName.has(name),
      finishedIds: () => finishedIdsOf(archive, id),
      *tasks() {
        for (const handle of handlesOf(archive, id)) {
          const task = taskAt(archive, handle);
          if (task)
            yield {
              task,
              history: changesIn(versionsAt(archive, handle)),
              saved: savedAs.get(handle),
              superseded: superseded.has(handle),
            };
        }
      },
    };
  };
  const lists = new Map(
    chosen.flatMap((generation) => (generation.total > 0 ? [[generation.id, reported(generation)]] : [])),
  );
  const find = (query: TaskQuery) =>
    findTasks(archive, query).found.filter(({ listId, handle }) => lists.has(listId) && !superseded.has(handle));
  const saved = { ...NOTHING_SAVED };
  for (const [, generationId, how] of savedTasks) saved[how] += Number(lists.has(generationId));
  const runs = runsSince(archive, since).filter(({ at }) => at < until);
  return {
    since,
    until,
    status,
    stranded: strandedIn(ctx, undefined).filter(({ generation }) =>
      generation.copied ? lists.has(generation.id) : isChosen(generation.name),
    ),
    expiring: status.expiring.filter(({ name }) => isChosen(name)),
    runs: runs.map((run) => ({
      ...run,
      events: run.events.filter(({ action, subject }) => action === 'failed' || isChosen(subject)),
    })),
    saved,
    finished: find({ status: ['completed'], since, until }),
    open: find({ status: ['open'], until }),
    lists,
    bytesOnDisk: sum([...bytesByName.keys()].filter(isChosen), (name) => bytesByName.get(name) ?? 0),
  };
}
