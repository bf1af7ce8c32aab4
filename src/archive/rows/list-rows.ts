import type { LeftBy } from '../../model/generation.ts';
import { type Kind, kindOf } from '../../model/list-name.ts';
import { mergeOrigins, type Origin } from '../../model/origin.ts';
import { fromHome, underHome } from '../../model/project.ts';
import type { Source } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import type { ListClues } from '../notes/forgotten.ts';
import { everyTombstone } from '../notes/tombstones.ts';

/** A row of `lists`, for the modules of this folder. */
export interface ListRow {
  id: number;
  uid: string;
  name: string;
  generation: number;
  source: Source;
  title: string | null;
  projects: string;
  sessions: string;
  origin_details: string | null;
  high_id: number;
  dir_id: string | null;
  seen_tick: number;
  arrived_at: number | null;
  left_at: number | null;
  left_by: LeftBy | null;
  withheld: number;
  unvetted: string | null;
  watermark: number;
  raised_at: number | null;
}

const COLUMNS = `id, uid, name, generation, source, title, projects, sessions, origin_details, high_id, dir_id, seen_tick,
  arrived_at, left_at, left_by, withheld, unvetted, watermark, raised_at`;

const ROWS_OF_NAME = `SELECT ${COLUMNS} FROM lists WHERE name = ? ORDER BY generation DESC`;

/** The generations of a name, newest first. So wide a query is slow to find nothing, as it would for each new list. */
export const rowsOf = (archive: Archive, name: string): ListRow[] =>
  archive.get('SELECT 1 FROM lists WHERE name = ?', name) ? archive.all(ROWS_OF_NAME, name) : [];

export const rowById = (archive: Archive, id: number): ListRow | undefined =>
  archive.get(`SELECT ${COLUMNS} FROM lists WHERE id = ?`, id);

export const stampOfRow = (archive: Archive, { id }: ListRow): string =>
  archive.column<string | null>('SELECT stamp FROM lists WHERE id = ?', id)[0] ?? '';

type OriginDetails = Omit<Origin, 'projects' | 'sessions' | 'title'>;

/** A row's origin in one cell, which `storedOrigin` takes. */
export const ORIGIN = `'[' || json_quote(title) || ',' || projects || ',' || sessions || ',' || ifnull(origin_details, 'null') || ']'`;

function toOrigin(
  { home }: Archive,
  title: string | null,
  projects: string[],
  sessions: string[],
  details: OriginDetails | null,
): Origin {
  const expand = (path: string) => underHome(path, home);
  return {
    projects: projects.map(expand),
    sessions,
    title: title ?? undefined,
    worktrees: details?.worktrees?.map(expand),
    unlocated: details?.unlocated?.map(expand),
    assignedAt: details?.assignedAt,
    linkedUpTo: details?.linkedUpTo,
    titleUnchecked: details?.titleUnchecked,
  };
}

export function storedOrigin(archive: Archive, cell: string): Origin {
  const [title, projects, sessions, details] = JSON.parse(cell);
  return toOrigin(archive, title, projects, sessions, details);
}

export const originOfRow = (archive: Archive, { title, projects, sessions, origin_details }: ListRow): Origin =>
  toOrigin(archive, title, JSON.parse(projects), JSON.parse(sessions), JSON.parse(origin_details ?? 'null'));

/** Projects are stored relative to the home, so that they follow a move to another. */
function originColumns(archive: Archive, origin: Origin, titleBefore: string | null) {
  const { projects, sessions, title, worktrees, unlocated, assignedAt, linkedUpTo, titleUnchecked } = origin;
  const shorten = (paths?: readonly string[]) =>
    paths?.length ? paths.map((path) => fromHome(path, archive.home)) : undefined;
  // A title that came after one of its session's tasks was forgotten may be made of that task's words.
  const isSuspect =
    title && title !== titleBefore && sessions.some((session) => everyTombstone(archive).has({ titleOf: session }));
  return {
    title: isSuspect ? (titleBefore ?? '') : (title ?? null),
    projects: JSON.stringify(shorten(projects) ?? []),
    sessions: JSON.stringify(sessions),
    origin_details: JSON.stringify({
      worktrees: shorten(worktrees),
      unlocated: shorten(unlocated),
      assignedAt,
      linkedUpTo,
      titleUnchecked,
    }),
  };
}

/** Replaces what a row says of where its list comes from, in the archive and in `row`. */
export function setOriginOfRow(archive: Archive, row: ListRow, origin: Origin): void {
  const columns = originColumns(archive, origin, row.title);
  if (Object.entries(columns).every(([column, value]) => row[column as keyof typeof columns] === value)) return;
  archive.run(
    'UPDATE lists SET title = @title, projects = @projects, sessions = @sessions, origin_details = @origin_details WHERE id = @id',
    { ...columns, id: row.id },
  );
  Object.assign(row, columns);
}

export function addOriginToRow(archive: Archive, row: ListRow, origin: Origin): void {
  setOriginOfRow(archive, row, mergeOrigins(originOfRow(archive, row), origin));
}

/** Starts the next generation of a name. It counts as off the disk until a snapshot says otherwise. */
export function addGeneration(
  archive: Archive,
  earlier: readonly Pick<ListRow, 'generation'>[],
  list: { name: string; source: Source; origin: Origin; activeAt: number; at: number },
): ListRow {
  const { name, source, activeAt, at } = list;
  const generation = earlier.reduce((last, row) => Math.max(last, row.generation), 0) + 1;
  const kind: Kind = kindOf(name);
  const { title, projects, sessions, origin_details } = originColumns(archive, list.origin, null);
  const uid = archive.newUid();
  const id = archive.run(
    `INSERT INTO lists (uid, name, generation, source, kind, title, projects, sessions, origin_details, active_at, left_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[uid, name, generation, source, kind, title, projects, sessions, origin_details, activeAt, at],
  );
  return {
    id,
    uid,
    name,
    generation,
    source,
    title,
    projects,
    sessions,
    origin_details,
    high_id: 0,
    dir_id: null,
    seen_tick: 0,
    arrived_at: null,
    left_at: at,
    left_by: null,
    withheld: 0,
    unvetted: null,
    watermark: 0,
    raised_at: null,
  };
}

/** Whether a row was made up by a salvage, for files whose own was lost. */
export const isStandIn = ({ source, dir_id, arrived_at }: ListRow): boolean =>
  source === 'disk' && dir_id === null && arrived_at === null;

export const cluesOfRow = (archive: Archive, row: ListRow): ListClues => ({
  ...originOfRow(archive, row),
  name: row.name,
  uid: row.uid,
  dirId: row.dir_id ?? undefined,
  source: row.source,
});
