import { unique } from '../model/collections.ts';
import { type Generation, type Kind, kindOf, type LeftBy, type Origin, stateOf } from '../model/list.ts';
import { fromHome, underHome } from '../model/project.ts';
import type { Source } from '../model/task.ts';
import type { Archive } from './archive.ts';

export interface ListRow {
  id: number;
  name: string;
  generation: number;
  source: Source;
  kind: Kind;
  title: string | null;
  projects: string;
  sessions: string;
  high_id: number;
  active_at: number;
  dir_id: string | null;
  read_tick: number;
  arrived_at: number | null;
  left_at: number | null;
  left_by: LeftBy | null;
  purge_noticed_at: number | null;
}

const COLUMNS = `id, name, generation, source, kind, title, projects, sessions, high_id, active_at, dir_id, read_tick,
  arrived_at, left_at, left_by, purge_noticed_at`;

/** The generations of a name, newest first. */
export const rowsOf = (archive: Archive, name: string): ListRow[] =>
  archive.all(`SELECT ${COLUMNS} FROM lists WHERE name = ? ORDER BY generation DESC`, name);

type OriginColumns = Pick<ListRow, 'projects' | 'sessions' | 'title'>;

const projectsIn = ({ home }: Archive, stored: string[]) => stored.map((project) => underHome(project, home));

const originIn = (archive: Archive, row: OriginColumns): Origin => ({
  projects: projectsIn(archive, JSON.parse(row.projects)),
  sessions: JSON.parse(row.sessions),
  title: row.title ?? undefined,
});

const originColumns = (archive: Archive, { projects, sessions, title }: Origin): OriginColumns => ({
  projects: JSON.stringify(projects.map((project) => fromHome(project, archive.home))),
  sessions: JSON.stringify(sessions),
  title: title ?? null,
});

/** Starts the next generation of a name. It counts as off the disk until a snapshot says otherwise. */
export function addGeneration(
  archive: Archive,
  earlier: readonly Pick<ListRow, 'generation'>[],
  list: { name: string; source: Source; origin: Origin; activeAt: number; at: number },
): ListRow {
  const { name, source, activeAt, at } = list;
  const generation = earlier.reduce((last, row) => Math.max(last, row.generation), 0) + 1;
  const kind = kindOf(name);
  const { title, projects, sessions } = originColumns(archive, list.origin);
  const id = archive.run(
    `INSERT INTO lists (name, generation, source, kind, title, projects, sessions, active_at, left_at)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[name, generation, source, kind, title, projects, sessions, activeAt, at],
  );
  const unseen = { high_id: 0, dir_id: null, read_tick: 0, arrived_at: null, left_by: null, purge_noticed_at: null };
  return { id, name, generation, source, kind, title, projects, sessions, active_at: activeAt, left_at: at, ...unseen };
}

/** Adds to what is known of where a generation comes from. */
export function addOrigin(archive: Archive, row: ListRow, origin: Origin): void {
  const known = originIn(archive, row);
  const { title, projects, sessions } = originColumns(archive, {
    projects: unique(known.projects, origin.projects),
    sessions: unique(known.sessions, origin.sessions),
    title: origin.title || (known.title ?? origin.title),
  });
  if (title === row.title && projects === row.projects && sessions === row.sessions) return;
  archive.run('UPDATE lists SET title = ?, projects = ?, sessions = ? WHERE id = ?', title, projects, sessions, row.id);
}

/** What is recorded of the origin of a directory. */
export function recordedOrigin(archive: Archive, name: string, dirId: string): Origin | undefined {
  if (!archive.exists) return undefined;
  const row = archive.get<OriginColumns>(
    'SELECT projects, sessions, title FROM lists WHERE name = ? AND dir_id = ? ORDER BY generation DESC',
    name,
    dirId,
  );
  return row && originIn(archive, row);
}

/** For each list that was on disk when last seen: its stamp then, and whether its transcript has been read. */
export function lastSeen(archive: Archive): Map<string, { stamp: string | null; titled: number }> {
  const rows = archive.rows<[string, string | null, number]>(
    'name, stamp, title IS NOT NULL',
    'lists WHERE left_at IS NULL',
  );
  return new Map(rows.map(([name, stamp, titled]) => [name, { stamp, titled }]));
}

const COUNTS = `(SELECT count(*) FROM tasks WHERE list_id = lists.id),
  (SELECT count(*) FROM tasks WHERE list_id = lists.id AND status = 'completed'),
  (SELECT count(*) FROM tasks CROSS JOIN files ON files.id = file_id
    WHERE tasks.list_id = lists.id AND status != 'completed' AND gone IN ('wiped', 'deleted')),
  (SELECT subject FROM tasks WHERE list_id = lists.id ORDER BY number LIMIT 1)`;

/** Enough for `defaultGeneration`, at a third of the cost. */
const NO_COUNTS = 'EXISTS (SELECT 1 FROM tasks WHERE list_id = lists.id), 0, 0, NULL';

type GenerationRow = [
  id: number,
  name: string,
  generation: number,
  source: Source,
  kind: Kind,
  title: string | null,
  projects: string[],
  sessions: string[],
  highId: number,
  activeAt: number,
  dirId: string | null,
  leftAt: number | null,
  leftBy: LeftBy | null,
  purgeNoticedAt: number | null,
  total: number,
  completed: number,
  goneUnfinished: number,
  firstSubject: string | null,
];

function select(archive: Archive, where: string, values: unknown[] = [], counts = COUNTS): Generation[] {
  const columns = `id, name, generation, source, kind, title, json(projects), json(sessions), high_id, active_at, dir_id,
    left_at, left_by, purge_noticed_at, ${counts}`;
  const rows = archive.rows<GenerationRow>(columns, `lists ${where}`, ...values);
  const generations = rows.map((row): Generation => {
    const [id, name, generation, source, kind, title, projects, sessions, highId, activeAt, dirId, ...rest] = row;
    const [leftAt, leftBy, purgeNoticedAt, total, completed, goneUnfinished, firstSubject] = rest;
    return {
      id,
      name,
      generation,
      source,
      kind,
      title: title ?? undefined,
      projects: projectsIn(archive, projects),
      sessions,
      highId,
      activeAt,
      dirId: dirId ?? undefined,
      leftAt: leftAt ?? undefined,
      leftBy: leftBy ?? undefined,
      purgeNoticedAt: purgeNoticedAt ?? undefined,
      total,
      completed,
      // A task that was wiped or deleted is no longer work to do, whatever was last seen of it.
      state: stateOf({ total, completed: completed + goneUnfinished }, highId > 0),
      firstSubject: firstSubject ?? undefined,
    };
  });
  return generations.sort((a, b) => a.id - b.id);
}

export const allGenerations = (archive: Archive) => select(archive, '');
export const generationsOf = (archive: Archive, name: string) => select(archive, 'WHERE name = ?', [name]);
export const purgedByClaude = (archive: Archive) => select(archive, "WHERE left_by = 'claude-purge'");
export const generationsById = (archive: Archive, ids: Iterable<number>) =>
  select(archive, 'WHERE id IN (SELECT value FROM json_each(?))', [JSON.stringify([...ids])]);
export const leftBefore = (archive: Archive, time: number) => select(archive, 'WHERE left_at <= ?', [time]);

/** The generations with these ids, and the others of their names. Unless `counted`, their progress and state are not true. */
export function generationsAround(archive: Archive, ids: Iterable<number>, counted = true): Generation[] {
  const where = 'WHERE name IN (SELECT name FROM lists WHERE id IN (SELECT value FROM json_each(?)))';
  return select(archive, where, [JSON.stringify([...ids])], counted ? COUNTS : NO_COUNTS);
}

export const archivedNames = (archive: Archive): string[] => archive.column('SELECT DISTINCT name FROM lists');

/** The generation that a bare name means: one with tasks, on disk or from it, before others; then the newest. */
export function defaultGeneration(generations: readonly Generation[]): Generation | undefined {
  if (generations.length < 2) return generations[0];
  const rank = (one: Generation) =>
    4 * Number(one.total > 0) + 2 * Number(one.leftAt === undefined) + Number(one.source === 'disk');
  return generations.toSorted((a, b) => rank(b) - rank(a) || b.generation - a.generation)[0];
}
