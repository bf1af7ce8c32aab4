import type { Origin } from '../../model/origin.ts';
import type { Stamped } from '../../model/stamp.ts';
import type { Closed } from '../../model/task.ts';
import { MAX_SUBJECT } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { ORIGIN, storedOrigin } from '../rows/list-rows.ts';
import { CLOSED, CLOSED_WITHOUT_COPY, UNFINISHED } from '../rows/open-tasks.ts';
import { HAS_TASKS } from './generations.ts';

// What the archive knows of the lists that were on disk when last seen. It is to them what git's index is to a work tree.

const STAMP = 'iif(withheld, NULL, stamp), listed_at';

const onDiskAmong = (names: readonly string[] | undefined): [from: string, ...values: string[]] =>
  names
    ? ['json_each(?) CROSS JOIN lists ON name = value WHERE left_at IS NULL', JSON.stringify(names)]
    : ['lists WHERE left_at IS NULL'];

/** For each of those lists, or those among `names`: the stamp of what the archive holds of it. */
export function lastStamps(archive: Archive, names?: readonly string[]): Map<string, Stamped> {
  const rows = archive.rows<[string, string | null, number | null]>(`name, ${STAMP}`, ...onDiskAmong(names));
  const stamps = new Map<string, Stamped>();
  for (const [name, stamp, listedAt] of rows)
    stamps.set(name, { stamp: stamp ?? undefined, listedAt: listedAt ?? undefined });
  return stamps;
}

/** Where its stamp still holds, so does all that the archive says of its files. */
export interface IndexedList extends Stamped {
  generationId: number;
  dirId: string;
  activeAt: number;
  /** What `indexedOrigin` reads. */
  packedOrigin: string;
  /** False for most, which spares `indexedTasks` its query. */
  hasTasks: boolean;
  packedClosed: string | null;
}

type ListCells = [
  name: string,
  stamp: string | null,
  listedAt: number | null,
  generationId: number,
  dirId: string,
  activeAt: number,
  packedOrigin: string,
  hasTasks: number,
  packedClosed: string | null,
];

/** The inventory's index, by name. */
export function diskIndex(archive: Archive, names?: readonly string[]): Map<string, IndexedList> {
  const rows = archive.rows<ListCells>(
    `name, ${STAMP}, lists.id, dir_id, active_at, ${ORIGIN}, ${HAS_TASKS}, ${CLOSED_WITHOUT_COPY}`,
    ...onDiskAmong(names),
  );
  const index = new Map<string, IndexedList>();
  for (const [name, stamp, listedAt, generationId, dirId, activeAt, packedOrigin, hasTasks, packedClosed] of rows) {
    index.set(name, {
      stamp: stamp ?? undefined,
      listedAt: listedAt ?? undefined,
      generationId,
      dirId,
      activeAt,
      packedOrigin,
      hasTasks: hasTasks === 1,
      packedClosed,
    });
  }
  return index;
}

export const indexedOrigin = (archive: Archive, { packedOrigin }: IndexedList): Origin =>
  storedOrigin(archive, packedOrigin);

export interface IndexedTask {
  id: string;
  subject: string;
  status: string;
}

export interface IndexedTasks {
  /** The tasks whose files are there and parse, by id. */
  present: readonly IndexedTask[];
  /** The subjects of the tasks that are known to have been wiped unfinished. */
  wipedUnfinished: readonly string[];
  endsUnseen: number;
  /** The ids of the tasks that are moved or dismissed. */
  closed: Readonly<Record<string, Closed>>;
}

const NO_TASKS: IndexedTasks = { present: [], wipedUnfinished: [], endsUnseen: 0, closed: {} };

const TASK_COLUMNS = `CAST(number AS TEXT), substr(subject, 1, ${MAX_SUBJECT}), status, ${CLOSED},
  iif(gone IS NULL, NULL, end_seen IS 1)`;
const TASKS_OF_LIST = `tasks CROSS JOIN files ON files.id = file_id WHERE tasks.list_id = ?
  AND iif(gone IS NULL, tasks.version_id = files.version_id, gone = 'wiped' AND ${UNFINISHED}) ORDER BY number`;

type TaskCells = [id: string, subject: string, status: string, closed: Closed | null, endSeenIfWiped: number | null];

export function indexedTasks(archive: Archive, list: IndexedList | undefined): IndexedTasks {
  if (!list?.hasTasks && !list?.packedClosed) return NO_TASKS;
  const present: IndexedTask[] = [];
  const wipedUnfinished: string[] = [];
  const closed: Record<string, Closed> = JSON.parse(list.packedClosed ?? '{}');
  let endsUnseen = 0;
  for (const [id, subject, status, how, endSeen] of archive.rows<TaskCells>(
    TASK_COLUMNS,
    TASKS_OF_LIST,
    list.generationId,
  )) {
    if (how) closed[id] = how;
    if (endSeen === null) present.push({ id, subject, status });
    else if (endSeen) wipedUnfinished.push(subject);
    else endsUnseen++;
  }
  return { present, wipedUnfinished, endsUnseen, closed };
}
