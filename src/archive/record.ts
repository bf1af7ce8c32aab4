import type { LeftBy, Origin, Snapshot } from '../model/list.ts';
import { parseTask, taskIdOf } from '../model/task.ts';
import { type Moment, SECOND } from '../model/time.ts';
import type { Archive } from './archive.ts';
import { addGeneration, addOrigin, type ListRow, rowsOf } from './generations.ts';
import { forgottenAt } from './tombstones.ts';
import { addPastVersion, addVersion, type Departure, type FileRow, filesOf, hasVersion, setGone } from './versions.ts';

/** The longest that Claude Code takes from the first unlink of a wipe to the last. */
const WIPE_SPAN = 2 * SECOND;

type Files = ReadonlyMap<string, FileRow>;

export interface Capture {
  snapshot: Snapshot;
  origin: Origin;
  /** The list's last change was seen too, so a task that went unfinished was not finished meanwhile. */
  watched?: boolean;
  /** The directory has been moved aside, and its name is another list's now. */
  displaced?: boolean;
}

/** Whether another process has recorded a later look at this generation. A tick beyond now is from another boot. */
const overtaken = (row: ListRow, seen: Moment, now: Moment) => row.read_tick > seen.tick && row.read_tick <= now.tick;

/** Whether the ids have started again, though the directory seems the same. */
function restarted(row: ListRow, files: Files, snapshot: Snapshot): boolean {
  // An empty file may be the watermark, caught between its truncation and its write.
  const whole = !snapshot.partial && snapshot.files.every((file) => file.content.length > 0 || taskIdOf(file.name));
  if (whole && snapshot.highId < row.high_id) return true;
  return snapshot.files.some(({ name, content }) => {
    const known = files.get(name);
    if (!known?.gone || known.subject === null) return false;
    return known.subject !== (parseTask(name, content)?.subject.toWellFormed() ?? known.subject);
  });
}

/** Whether a directory is a copy of a generation's last state, times included, as after a move to a new disk. */
function isCopyOf(files: Files, snapshot: Snapshot): boolean {
  const last = [...files.values()].filter((file) => file.gone === null || file.gone === 'list');
  if (last.length === 0 || last.length !== snapshot.files.length) return false;
  return snapshot.files.every(({ name, content, mtime }) => {
    const known = files.get(name);
    const sameTime =
      known && (Math.abs(known.mtime - mtime) < 1 || Math.floor(known.mtime / SECOND) * SECOND === mtime);
    return sameTime && last.includes(known) && known.content.equals(content);
  });
}

function recordDisappearances(archive: Archive, files: Files, { snapshot, watched }: Capture): void {
  const present = new Set(snapshot.files.map((file) => file.name));
  const before = [...files.values()].filter((file) => file.gone === null);
  const tasks = before.filter((file) => taskIdOf(file.name));
  const missing = tasks.filter((file) => !present.has(file.name));
  const finished = tasks.every((file) => file.status === null || file.status === 'completed');
  // Where it cannot be told, it is a wipe: a restore brings those tasks back, and skips deleted ones.
  let departure: Departure = watched && missing.length === 1 && !finished ? 'deleted' : 'wiped';
  if (missing.length < tasks.length) departure = finished ? 'wiping' : 'deleted';
  for (const file of before) {
    if (!present.has(file.name)) setGone(archive, file.id, taskIdOf(file.name) ? departure : 'deleted', snapshot.at);
  }
  if (departure !== 'wiped' || missing.length === 0) return;
  for (const { id, gone, gone_at } of files.values()) {
    if (gone === 'wiping' && snapshot.at - Number(gone_at) < WIPE_SPAN) setGone(archive, id, 'wiped', snapshot.at);
  }
}

/** Keeps the bytes of a snapshot that waited for the lock while a later one got in. It says nothing of what is there. */
function recordLate(archive: Archive, row: ListRow, files: Files, snapshot: Snapshot): number {
  let added = 0;
  for (const file of snapshot.files) {
    const known = files.get(file.name);
    if (known && hasVersion(archive, known.id, file.content)) continue;
    added++;
    if (known && (known.gone === null || known.mtime > file.mtime)) {
      addPastVersion(archive, known.id, file, 'disk');
      continue;
    }
    const id = addVersion(archive, row.id, known?.id, file, 'disk');
    if (!known) setGone(archive, id, row.left_at === null ? 'wiped' : 'list', snapshot.at);
  }
  archive.run('UPDATE lists SET high_id = max(high_id, ?) WHERE id = ?', snapshot.highId, row.id);
  return added;
}

function recordCurrent(archive: Archive, row: ListRow, files: Files, capture: Capture): number {
  const { snapshot } = capture;
  let added = 0;
  for (const file of snapshot.files) {
    const known = files.get(file.name);
    if (known?.gone) setGone(archive, known.id, null, snapshot.at);
    if (known?.content.equals(file.content)) continue;
    addVersion(archive, row.id, known?.id, file, 'disk');
    added++;
  }
  if (!snapshot.partial && files.size > 0) recordDisappearances(archive, files, capture);
  archive.run(
    `UPDATE lists SET dir_id = ?, stamp = ?, read_tick = ?, high_id = max(high_id, ?), active_at = ?,
       arrived_at = iif(left_at IS NULL, arrived_at, ?), left_at = NULL, left_by = NULL, purge_noticed_at = NULL
     WHERE id = ?`,
    ...[snapshot.dirId, snapshot.stamp ?? null, snapshot.tick, snapshot.highId, snapshot.activeAt, snapshot.at, row.id],
  );
  return added;
}

function endGenerations(archive: Archive, ids: readonly number[], by: LeftBy, { at, tick }: Moment): void {
  const [among, json] = ['IN (SELECT value FROM json_each(?))', JSON.stringify(ids)];
  archive.run(`UPDATE files SET gone = 'list', gone_at = ? WHERE gone IS NULL AND list_id ${among}`, at, json);
  archive.run(
    `UPDATE lists SET left_at = ?, left_by = ?, read_tick = ?, stamp = NULL WHERE id ${among}`,
    at,
    by,
    tick,
    json,
  );
}

/** The generation that a snapshot belongs to, unless it starts a new one. */
function continued(archive: Archive, rows: readonly ListRow[], snapshot: Snapshot, now: Moment) {
  const same = rows.find((row) => row.dir_id === snapshot.dirId);
  const row = same ?? rows.find((candidate) => candidate.dir_id !== null);
  if (!row) return undefined;
  const files = filesOf(archive, row.id);
  const goesOn = same ? overtaken(row, snapshot, now) || !restarted(row, files, snapshot) : isCopyOf(files, snapshot);
  return goesOn ? { row, files } : undefined;
}

/**
 * Stores a snapshot, inside `archive.write`. Returns its generation's id and how many versions were new; or undefined
 * where the list was forgotten while the snapshot waited, and nothing was stored.
 */
export function record(archive: Archive, capture: Capture, now: Moment): { id: number; added: number } | undefined {
  const { snapshot, origin } = capture;
  const { name, at, activeAt } = snapshot;
  const rows = rowsOf(archive, name);
  const known = continued(archive, rows, snapshot, now);
  if (known) addOrigin(archive, known.row, origin);
  else {
    const forgotten = forgottenAt(archive, 'list', name);
    if (forgotten !== undefined && at < forgotten && forgotten <= now.at) return undefined;
  }
  const row = known?.row ?? addGeneration(archive, rows, { name, source: 'disk', origin, activeAt, at });
  const files = known?.files ?? new Map();
  if (overtaken(row, snapshot, now)) return { id: row.id, added: recordLate(archive, row, files, snapshot) };

  const added = recordCurrent(archive, row, files, capture);
  const other = rows.find((candidate) => candidate.left_at === null && candidate.id !== row.id);
  if (capture.displaced) endGenerations(archive, [row.id], 'taskkeeper', snapshot);
  else if (other) endGenerations(archive, [overtaken(other, snapshot, now) ? row.id : other.id], 'sweep', snapshot);
  return { id: row.id, added };
}

/** Notes that no list had this name at the moment `seen`. */
export function recordAbsence(archive: Archive, name: string, seen: Moment, now: Moment): void {
  const row = rowsOf(archive, name).find((candidate) => candidate.left_at === null);
  if (row && !overtaken(row, seen, now)) endGenerations(archive, [row.id], 'sweep', seen);
}

/** Notes that taskkeeper removed these directories, which the watcher may have taken for a sweep. */
export function recordRemovals(
  archive: Archive,
  lists: readonly Pick<Snapshot, 'name' | 'dirId'>[],
  now: Moment,
): void {
  const ids = archive.column<number>(
    'SELECT (SELECT max(id) FROM lists WHERE name = value ->> 0 AND dir_id = value ->> 1) FROM json_each(?)',
    JSON.stringify(lists.map(({ name, dirId }) => [name, dirId])),
  );
  endGenerations(archive, ids, 'taskkeeper', now);
}

/** Makes a directory that we are about to put in place continue a generation. */
export function expectDirectory(archive: Archive, generationId: number, dirId: string): void {
  archive.run('UPDATE lists SET dir_id = ? WHERE id = ?', dirId, generationId);
}
