import type { Generation, LeftBy } from '../../model/generation.ts';
import { stateOf } from '../../model/list.ts';
import type { Kind } from '../../model/list-name.ts';
import type { Source } from '../../model/task.ts';
import { MAX_SUBJECT } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import { ORIGIN, storedOrigin } from '../rows/list-rows.ts';
import { STILL_WANTED, UNFINISHED } from '../rows/open-tasks.ts';

/** Of a row of `lists`: it is a copy, and not only the record of a list that a rule forbids copying. */
export const IS_COPY = '(NOT withheld OR EXISTS (SELECT 1 FROM files WHERE list_id = lists.id))';

export const HAS_TASKS = 'EXISTS (SELECT 1 FROM tasks WHERE list_id = lists.id)';

const HAS_NAMESAKES = 'EXISTS (SELECT 1 FROM lists AS other WHERE other.name = lists.name AND other.id != lists.id)';

type Counts = [total: number, completed: number, unfinished: number, endsUnseen: number, firstSubject: string | null];

/** With `min`, SQLite takes the bare `subject` from that very row. */
const COUNTS = `iif(${HAS_TASKS}, (SELECT json_array(count(*), count(*) FILTER (WHERE status = 'completed'),
    count(*) FILTER (WHERE ${UNFINISHED} AND ${STILL_WANTED}),
    count(*) FILTER (WHERE ${UNFINISHED} AND gone = 'wiped' AND end_seen IS NOT 1),
    substr(subject, 1, ${MAX_SUBJECT}), min(number))
  FROM tasks CROSS JOIN files ON files.id = file_id WHERE tasks.list_id = lists.id), NULL)`;

/** Enough for `defaultGeneration`, at a third of the cost. */
const ROUGH_COUNTS = `iif(${HAS_TASKS}, '[1, 0, 0, 0]', NULL)`;
const NO_TASKS: Counts = [0, 0, 0, 0, null];

type Cells = [
  id: number,
  uid: string,
  name: string,
  generation: number,
  source: Source,
  kind: Kind,
  highId: number,
  activeAt: number,
  dirId: string | null,
  leftAt: number | null,
  leftBy: LeftBy | null,
  purgeNoticedAt: number | null,
  machine: string | null,
  copied: number,
  hasNamesakes: number,
  origin: string,
  counts: string | null,
];

function toGeneration(archive: Archive, cells: Cells): Generation {
  const [
    id,
    uid,
    name,
    generation,
    source,
    kind,
    highId,
    activeAt,
    dirId,
    leftAt,
    leftBy,
    purgeNoticedAt,
    machine,
    copied,
    hasNamesakes,
    origin,
    counts,
  ] = cells;
  const [total, completed, unfinished, endsUnseen, firstSubject] = counts ? (JSON.parse(counts) as Counts) : NO_TASKS;
  const { projects, sessions, title, worktrees, unlocated, assignedAt, linkedUpTo, titleUnchecked } = storedOrigin(
    archive,
    origin,
  );
  return {
    id,
    uid,
    name,
    generation,
    source,
    kind,
    projects,
    sessions,
    title,
    worktrees,
    unlocated,
    assignedAt,
    linkedUpTo,
    titleUnchecked,
    highId,
    activeAt,
    dirId: dirId ?? undefined,
    leftAt: leftAt ?? undefined,
    leftBy: leftBy ?? undefined,
    purgeNoticedAt: purgeNoticedAt ?? undefined,
    machine: machine ?? undefined,
    copied: copied === 1,
    hasNamesakes: hasNamesakes === 1,
    total,
    completed,
    open: unfinished,
    endsUnseen,
    state: stateOf(unfinished > 0, total > 0 || highId > 0),
    firstSubject: firstSubject ?? undefined,
  };
}

function select(archive: Archive, where: string, values: unknown[] = [], counts = COUNTS): Generation[] {
  const columns = `id, uid, name, generation, source, kind, high_id, active_at, dir_id, left_at, left_by, purge_noticed_at, machine,
    ${IS_COPY}, ${HAS_NAMESAKES}, ${ORIGIN}, ${counts}`;
  const rows = archive.rows<Cells>(columns, `lists WHERE ${where}`, ...values);
  return rows.map((cells) => toGeneration(archive, cells)).sort((a, b) => a.id - b.id);
}

/** Every generation of which there is a copy. */
export const allGenerations = (archive: Archive) => select(archive, IS_COPY);
export const generationsOf = (archive: Archive, name: string) => generationsNamed(archive, [name]);
export const generationsNamed = (archive: Archive, names: readonly string[]) =>
  select(archive, `name ${AMONG} AND ${IS_COPY}`, [JSON.stringify(names)]);

/** Every generation, with a copy or not. The queries that follow give both too. */
export const allRecords = (archive: Archive) => select(archive, 'true');
export const recordsNamed = (archive: Archive, names: readonly string[]) =>
  select(archive, `name ${AMONG}`, [JSON.stringify(names)]);
export const recordsOf = (archive: Archive, name: string) => select(archive, 'name = ?', [name]);
/** Also one that never was on disk, and that `recover --as` has given its sessions. */
export const namedRecords = (archive: Archive) =>
  select(archive, "kind = 'named' AND (arrived_at IS NOT NULL OR sessions != '[]')");
/** Those that were assigned to a project, or that a rule forbids copying. */
export const placedRecords = (archive: Archive) => select(archive, "withheld OR origin_details ->> 'assignedAt'");
export const generationsById = (archive: Archive, ids: Iterable<number>) =>
  select(archive, `id ${AMONG}`, [JSON.stringify([...ids])]);
export const purgedByClaude = (archive: Archive) => select(archive, "left_by = 'claude-purge'");
export const leftBefore = (archive: Archive, time: number) => select(archive, 'left_at <= ?', [time]);

/** The generations with these ids, and the others of their names. Unless `counted`, their progress and state are not true. */
export function generationsAround(archive: Archive, ids: Iterable<number>, counted = true): Generation[] {
  const where = `name IN (SELECT name FROM lists WHERE id ${AMONG}) AND ${IS_COPY}`;
  return select(archive, where, [JSON.stringify([...ids])], counted ? COUNTS : ROUGH_COUNTS);
}

const NAMES_WITH_TASKS = 'SELECT name FROM lists WHERE id IN (SELECT list_id FROM tasks)';

export const namesWithTasks = (archive: Archive): string[] => archive.column(NAMES_WITH_TASKS);

/** The generations that hold tasks, and the others of their names. */
export const generationsAroundTasks = (archive: Archive) => select(archive, `name IN (${NAMES_WITH_TASKS})`);

export const archivedNames = (archive: Archive): string[] =>
  archive.column(`SELECT DISTINCT name FROM lists WHERE ${IS_COPY}`);

export const isArchived = (archive: Archive, name: string): boolean =>
  archive.get(`SELECT 1 FROM lists WHERE name = ? AND ${IS_COPY}`, name) !== undefined;

/** Whether a list of this name has ever been seen in `tasks/`. With `used`, only one that had issued an id counts. */
export const wasOnDisk = (archive: Archive, name: string, used = false): boolean =>
  archive.get('SELECT 1 FROM lists WHERE name = ? AND arrived_at IS NOT NULL AND high_id >= ?', name, Number(used)) !==
  undefined;
