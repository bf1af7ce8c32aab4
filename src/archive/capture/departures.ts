// What it means that files have gone. A wipe, a sweep and `rm -r` each take one file at a time, and may be seen at any
// point, so the files that go in one stretch stay `undecided` until the list has been still. One that Claude Code
// cannot have removed, since the watermark is below it, is then `unexplained`, and still goes with its directory.
import type { LeftBy } from '../../model/generation.ts';
import { type Snapshot, STILL_MS } from '../../model/snapshot.ts';
import { type Gone, taskIdOf } from '../../model/task.ts';
import type { Moment } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { type Departure, setGone } from '../rows/versions.ts';

interface Loss {
  id: number;
  name: string;
  gone: Departure;
  at: number;
  certainty: 'undecided' | 'unexplained';
  /** It was the first to go after the watermark was raised, as for Claude Code's own delete or wipe. */
  afterRaise: number;
  endSeen: number;
  status: string | null;
}

const lossesOf = (archive: Archive, listId: number): Loss[] =>
  archive.all(
    `SELECT files.id, name, gone, gone_at AS at, certainty, after_raise AS afterRaise, end_seen AS endSeen, status
     FROM files LEFT JOIN tasks ON file_id = files.id WHERE files.list_id = ? AND certainty != 'final'`,
    listId,
  );

const isTask = ({ name }: { name: string }) => taskIdOf(name) !== undefined;
const isUndecided = ({ certainty }: Loss) => certainty === 'undecided';
const wasFinished = ({ status }: Loss) => status === null || status === 'completed';
const isBelow = (watermark: number, name: string) => Number(taskIdOf(name)) <= watermark;

function decide(archive: Archive, row: ListRow, stretch: readonly Loss[]): void {
  for (const { id, name } of stretch) {
    // Hidden files come and go, as those that `rsync` and editors write through.
    const explained = isBelow(row.watermark, name) || name.startsWith('.');
    archive.run('UPDATE files SET certainty = ? WHERE id = ?', explained ? 'final' : 'unexplained', id);
  }
}

/** The list has lived on without them, so none of them went with it. */
export function finaliseLosses(archive: Archive, listId: number): void {
  archive.run("UPDATE files SET certainty = 'final' WHERE list_id = ? AND certainty != 'final'", listId);
}

function hasTaskLeft(archive: Archive, listId: number): boolean {
  const sql =
    "SELECT 1 FROM files WHERE list_id = ? AND gone IS NULL AND name GLOB '[1-9]*.json' AND name NOT GLOB '*[^0-9]*.json'";
  return archive.get(sql, listId) !== undefined;
}

/** How the tasks of one stretch went, from a list that is still there. Where that cannot be told, they were wiped. */
function howTheyWent(tasks: readonly Loss[], anyLeft: boolean): Gone {
  const [only] = tasks;
  const aloneAndUnfinished = tasks.length === 1 && only?.endSeen && !wasFinished(only);
  return anyLeft || aloneAndUnfinished ? 'deleted' : 'wiped';
}

/** Whether the stretch that was seen last has ended before what this snapshot shows. */
function hasEnded(stretch: readonly Loss[], snapshot: Snapshot, newLosses: number): boolean {
  const last = stretch.reduce((latest, { at }) => Math.max(latest, at), 0);
  if (newLosses === 0) return snapshot.at - last > STILL_MS;
  // The directory's mtime dates only the last of several.
  if (newLosses > 1) return false;
  // Finished tasks that were seen to go once, long ago, may be the first half of this very wipe.
  return snapshot.dirMtime - last > STILL_MS && !stretch.filter(isTask).every(wasFinished);
}

/**
 * Records that files are no longer in a list, and revises how those before them went. `watched` says that no change to
 * the list has been missed. Returns whether anything is still undecided.
 */
export function recordLosses(
  archive: Archive,
  row: ListRow,
  snapshot: Snapshot,
  lost: readonly { id: number; name: string }[],
  watched: boolean,
): boolean {
  const { watermark, dirMtime, at } = snapshot;
  const raised = watermark !== undefined && watermark.id > row.watermark;
  let stretch = lossesOf(archive, row.id).filter(isUndecided);
  if (stretch.length > 0 && (raised || hasEnded(stretch, snapshot, lost.length))) {
    decide(archive, row, stretch);
    stretch = [];
  }
  if (raised) Object.assign(row, { watermark: watermark.id, raised_at: watermark.at });
  if (lost.length === 0) return stretch.length > 0;

  const followsRaise = raised || (row.raised_at !== null && dirMtime - row.raised_at < STILL_MS);
  if (lost.some(isTask)) row.raised_at = null;
  for (const { id, name } of lost) {
    archive.run(
      "UPDATE files SET gone = 'deleted', gone_at = ?, certainty = 'undecided', after_raise = ?, end_seen = ? WHERE id = ?",
      ...[Math.min(dirMtime, at), Number(followsRaise && isBelow(row.watermark, name)), Number(watched), id],
    );
  }
  stretch = lossesOf(archive, row.id).filter(isUndecided);
  const tasks = stretch.filter(isTask);
  const gone = howTheyWent(tasks, hasTaskLeft(archive, row.id));
  for (const loss of tasks)
    if (loss.gone !== gone) archive.run('UPDATE files SET gone = ? WHERE id = ?', gone, loss.id);
  if (at - dirMtime <= STILL_MS) return true;
  decide(archive, row, stretch);
  return false;
}

/** The directory has gone. What went just before it went with it, unless Claude Code had announced that. */
function reviseForDirectory(archive: Archive, listId: number, at: number): void {
  const losses = lossesOf(archive, listId);
  const stretch = losses.filter((loss) => isUndecided(loss) && isTask(loss));
  const announced = stretch.filter(({ afterRaise }) => afterRaise);
  const wasWipe = announced.length > 0 && stretch.every((loss) => loss.gone === 'wiped' && wasFinished(loss));
  for (const loss of losses) {
    const stands = stretch.includes(loss) && (wasWipe || loss.afterRaise);
    const wentAlone = !wasWipe && announced.length === 1 && stretch.length > 1;
    if (!stands) setGone(archive, loss.id, 'list', at, true);
    else setGone(archive, loss.id, wentAlone ? 'deleted' : loss.gone, loss.at, Boolean(loss.endSeen));
  }
}

/** Notes that the directories of these generations have gone. */
export function endGenerations(
  archive: Archive,
  ids: readonly number[],
  by: LeftBy | null,
  { at, tick }: Moment,
): void {
  const json = JSON.stringify(ids);
  const undecided = archive.column<number>(
    `SELECT DISTINCT list_id FROM files WHERE certainty != 'final' AND list_id ${AMONG}`,
    json,
  );
  for (const id of undecided) reviseForDirectory(archive, id, at);
  archive.run(`UPDATE files SET gone = 'list', gone_at = ? WHERE gone IS NULL AND list_id ${AMONG}`, at, json);
  // A list with no copy is known again by its stamp alone.
  archive.run(
    `UPDATE lists SET left_at = ?, left_by = ?, seen_tick = ?, stamp = iif(withheld, stamp, NULL), raised_at = NULL WHERE id ${AMONG}`,
    ...[at, by, tick, json],
  );
}
