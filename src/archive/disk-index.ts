import { groupBy } from '../model/collections.ts';
import type { Origin } from '../model/origin.ts';
import type { Stamped } from '../model/stamp.ts';
import type { Closed } from '../model/task.ts';
import type { Archive } from './archive.ts';
import { ORIGIN_COLUMNS, type OriginCells, storedOrigin } from './list-rows.ts';
import { CLOSED, UNFINISHED } from './open-tasks.ts';

const onDiskAmong = (names: readonly string[] | undefined): [where: string, ...values: string[]] =>
  names
    ? ['left_at IS NULL AND lists.name IN (SELECT value FROM json_each(?))', JSON.stringify(names)]
    : ['left_at IS NULL'];

/** For each list that was on disk when last seen, or those among `names`: the stamp of what the archive holds of it. */
export function lastStamps(archive: Archive, names?: readonly string[]): Map<string, Stamped> {
  const [where, ...values] = onDiskAmong(names);
  const rows = archive.rows<[string, string | null, number | null]>(
    'name, iif(withheld, NULL, stamp), listed_at',
    `lists WHERE ${where}`,
    ...values,
  );
  return new Map(
    rows.map(([name, stamp, listedAt]) => [name, { stamp: stamp ?? undefined, listedAt: listedAt ?? undefined }]),
  );
}

/** The `listedAt` of those lists alone. */
export function listingTimes(archive: Archive, names?: readonly string[]): Map<string, number | null> {
  const [where, ...values] = onDiskAmong(names);
  return new Map(archive.rows<[string, number | null]>('name, listed_at', `lists WHERE ${where}`, ...values));
}

export interface IndexedTask {
  id: string;
  subject: string;
  status: string;
}

/** What the archive knows of a list that was on disk when last seen. Where its stamp still holds, so does the rest. */
export interface IndexedList extends Stamped {
  generationId: number;
  dirId: string;
  origin: Origin;
  /** The tasks whose files are there and parse, by id. */
  tasks: IndexedTask[];
  /** The subjects of the tasks that are known to have been wiped unfinished. */
  wipedUnfinished: string[];
  endsUnseen: number;
  /** The ids of the tasks that are moved or dismissed. */
  closed: Record<string, Closed>;
}

type TaskCells = [
  listId: number,
  number: number,
  subject: string,
  status: string,
  wiped: number,
  endSeen: number | null,
  closed: Closed | null,
];

/** The inventory's index, by name. Subjects are cut to `maxSubject` characters. */
export function diskIndex(archive: Archive, maxSubject: number, names?: readonly string[]): Map<string, IndexedList> {
  const [where, ...values] = onDiskAmong(names);
  const [lists, tasks] = archive.readConsistently(
    () =>
      [
        archive.rows<
          [number, string, string, string | null, number | null, Record<string, Closed> | null, OriginCells]
        >(
          `id, name, dir_id, iif(withheld, NULL, stamp), listed_at, json(closed_ids), ${ORIGIN_COLUMNS}`,
          `lists WHERE ${where}`,
          ...values,
        ),
        archive.rows<TaskCells>(
          `lists.id, number, substr(subject, 1, ?), status, gone IS NOT NULL, end_seen, ${CLOSED}`,
          `lists CROSS JOIN tasks ON tasks.list_id = lists.id CROSS JOIN files ON files.id = file_id WHERE ${where}
         AND iif(gone IS NULL, tasks.version_id = files.version_id, gone = 'wiped' AND ${UNFINISHED})`,
          maxSubject,
          ...values,
        ),
      ] as const,
  );
  const index = new Map<string, IndexedList>();
  const tasksByList = groupBy(tasks, ([listId]) => listId);
  for (const [generationId, name, dirId, stamp, listedAt, closedIds, origin] of lists) {
    const list: IndexedList = {
      generationId,
      dirId,
      stamp: stamp ?? undefined,
      listedAt: listedAt ?? undefined,
      origin: storedOrigin(archive, origin),
      tasks: [],
      wipedUnfinished: [],
      endsUnseen: 0,
      closed: closedIds ?? {},
    };
    for (const [, number, subject, status, wiped, endSeen, closed] of tasksByList
      .get(generationId)
      ?.sort((a, b) => a[1] - b[1]) ?? []) {
      if (closed) list.closed[number] = closed;
      if (!wiped) list.tasks.push({ id: String(number), subject, status });
      else if (endSeen) list.wipedUnfinished.push(subject);
      else list.endsUnseen++;
    }
    index.set(name, list);
  }
  return index;
}

/** For each list that was on disk when last seen: enough to tell that it may have changed since. */
export function lastSeen(
  archive: Archive,
): Map<string, { generationId: number; dirId: string; activeAt: number; stamp: string | null }> {
  const rows = archive.rows<[string, number, string, number, string | null]>(
    'name, id, dir_id, active_at, stamp',
    'lists WHERE left_at IS NULL',
  );
  return new Map(
    rows.map(([name, generationId, dirId, activeAt, stamp]) => [name, { generationId, dirId, activeAt, stamp }]),
  );
}
