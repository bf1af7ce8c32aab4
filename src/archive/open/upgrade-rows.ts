// The part of a migration that SQL cannot do. Rows of format 1 get ids, and what that format concluded from a change
// that was only half done is revised.

import { STILL_MS } from '../../model/snapshot.ts';
import { carriedFromList, parseTask, taskIdOf } from '../../model/task.ts';
import { HOUR } from '../../model/time.ts';
import { sha256 } from '../../system/digest.ts';
import { holdsAnotherTask, isReturnOf, rejoin } from '../capture/continuity.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import { findForgotten } from '../erase/apply-tombstones.ts';
import { buryTitle } from '../notes/forgotten.ts';
import type { Tombstone } from '../notes/tombstones.ts';
import { addTombstone, lastEarlierTombstone, tombstonesWhere, withoutNewScrub } from '../notes/tombstones.ts';
import { markCarried } from '../rows/identity.ts';
import { type ListRow, rowsOf } from '../rows/list-rows.ts';
import { fileNamed, filesOf } from '../rows/versions.ts';

const UNJUDGED = "gone != 'list' AND certainty IS NULL";

/** Format 1 started a generation in the same directory when the highest id fell, as it does in the course of a sweep. */
function wasSplitByLoss(archive: Archive, earlier: ListRow, young: ListRow): boolean {
  const files = [...filesOf(archive, young.id).values()];
  return (
    earlier.dir_id === young.dir_id &&
    !files.some((file) => holdsAnotherTask(archive, fileNamed(archive, earlier.id, file.name), file))
  );
}

function rejoinSplits(archive: Archive, name: string, unmended: ReadonlySet<number>): void {
  const rows = rowsOf(archive, name)
    .filter((row) => row.dir_id !== null)
    .reverse();
  for (const [index, young] of rows.entries()) {
    const earlier = rows[index - 1];
    if (!earlier || !unmended.has(young.id) || young.source !== 'disk') continue;
    // A copy that was seen arriving starts with an empty directory, and its files may all be in the generations after.
    const sameDirectory = rows.slice(index).filter((row) => row.dir_id === young.dir_id);
    const files = sameDirectory.flatMap((row) => [...filesOf(archive, row.id).values()]);
    if (!wasSplitByLoss(archive, earlier, young) && !isReturnOf(archive, earlier, files)) continue;
    rejoin(archive, young, earlier);
    rejoinSplits(archive, name, unmended);
    return;
  }
}

interface Unjudged {
  id: number;
  listId: number;
  name: string;
  goneAt: number;
  leftAt: number | null;
  sweptAt: number | null;
  watermark: number;
  raisedAt: number | null;
}

/** Files that went just before their directory went with it, unless the watermark shows that Claude Code removed them. */
function reviseDepartures(archive: Archive, settledBefore: number): void {
  const files = archive.all<Unjudged>(
    `SELECT files.id, list_id AS listId, files.name, gone_at AS goneAt, left_at AS leftAt, iif(left_by IN ('sweep', 'claude-purge'), left_at, NULL) AS sweptAt,
       watermark, (SELECT max(mtime) FROM files AS mark JOIN versions ON file_id = mark.id
         WHERE mark.list_id = lists.id AND mark.name = '.highwatermark') AS raisedAt
     FROM files CROSS JOIN lists ON lists.id = list_id WHERE ${UNJUDGED} ORDER BY gone_at DESC`,
  );
  for (const latestFirst of Map.groupBy(files, ({ listId }) => listId).values()) {
    let stretchStart = latestFirst[0]?.sweptAt ?? Infinity;
    for (const { id, name, goneAt, leftAt, watermark, raisedAt } of latestFirst) {
      const announced =
        Number(taskIdOf(name)) <= watermark && raisedAt !== null && Math.abs(goneAt - raisedAt) < STILL_MS;
      const withList = stretchStart - goneAt <= STILL_MS && !announced;
      if (withList) stretchStart = goneAt;
      archive.run(
        "UPDATE files SET certainty = ?, gone = iif(?, 'list', iif(gone = 'wiping', 'deleted', gone)) WHERE id = ?",
        leftAt === null && goneAt >= settledBefore ? 'undecided' : 'final',
        Number(withList),
        id,
      );
    }
  }
}

/** Made from the rows, so that two copies of one archive get the same. */
const uidFrom = (...parts: unknown[]) => sha256(JSON.stringify(parts)).slice(0, 24);

function giveIds(archive: Archive): void {
  const lists = archive.all<{ id: number; name: string; generation: number; first: number }>(
    `SELECT id, name, generation,
       coalesce((SELECT min(mtime) FROM files JOIN versions ON file_id = files.id WHERE list_id = lists.id), active_at) AS first
     FROM lists WHERE uid IS NULL`,
  );
  for (const { id, name, generation, first } of lists)
    archive.run('UPDATE lists SET uid = ? WHERE id = ?', uidFrom(name, generation, first), id);
  const carried = archive.all<{ fileId: number; name: string; content: Buffer; at: number }>(
    `SELECT tasks.file_id AS fileId, name, content, mtime AS at FROM tasks CROSS JOIN files ON files.id = tasks.file_id
     CROSS JOIN versions ON versions.id = (SELECT min(id) FROM versions WHERE file_id = files.id)
     WHERE uid IS NULL AND instr(content, '"restoredFrom"') ORDER BY mtime`,
  );
  archive.run("UPDATE tasks SET uid = (SELECT uid FROM lists WHERE id = list_id) || '-' || number WHERE uid IS NULL");
  archive.run('UPDATE tasks SET identity = uid WHERE identity IS NULL');
  for (const { fileId, name, content, at } of carried) {
    const task = parseTask(name, content);
    const source = task && carriedFromList(task);
    if (!source) continue;
    const [original] = archive.column<number>(
      `SELECT file_id FROM lists JOIN tasks ON list_id = lists.id WHERE name = ? AND number = ? AND subject = ? AND file_id != ?
       ORDER BY abs(generation - ?)`,
      ...[source.name, Number(source.id), task.subject, fileId, source.generation],
    );
    if (original) markCarried(archive, original, fileId, at);
  }
}

/** Format 1 did not record which generation a run removed, which `undo` needs. It is the one that left nearest in time. */
function linkRemovals(archive: Archive): void {
  archive.run(
    `UPDATE events SET (list_uid, touched_at) = (
       SELECT uid, active_at FROM lists, runs WHERE runs.id = run_id AND name = subject AND source = 'disk'
         AND left_at IS NOT NULL AND arrived_at <= at + ? AND left_at >= at - ? ORDER BY left_by IS NOT 'taskkeeper', abs(left_at - at))
     WHERE action = 'archived' AND list_uid IS NULL AND touched_at IS NULL`,
    HOUR,
    HOUR,
  );
}

/** Only the record of runs shows which lists the earlier releases were asked to erase from, and which only expired. */
function noteRequests(archive: Archive): void {
  const names = archive.column<string>(
    `SELECT subject FROM events WHERE action IN ('forgotten', 'deleted')
       AND (reason LIKE '%on request' OR run_id IN (SELECT id FROM runs WHERE job = 'purge' AND action = 'deleted'))
     EXCEPT SELECT subject FROM events WHERE action = 'forgotten' AND (reason LIKE 'off the disk%' OR reason LIKE '%claude purge%')`,
  );
  withoutNewScrub(archive, () => {
    for (const erasedFrom of names) addTombstone(archive, { erasedFrom }, 'asked');
  });
}

/** Earlier releases erased one generation, and left its tasks in the next. What an archive still holds was not forgotten. */
function spareWhatIsHeld(archive: Archive): void {
  if (lastEarlierTombstone(archive) === undefined) return;
  const matching = new Set<string>();
  const noteMatch = ({ kind, hash }: Tombstone) => {
    if (kind === 'earlier') matching.add(hash);
    // No match counts, so that every key is tried.
    return false;
  };
  findForgotten(archive, { ...tombstonesWhere(archive, noteMatch, true), concern: () => true });
  archive.run(
    `UPDATE OR REPLACE tombstones SET kind = 'local' WHERE kind = 'earlier' AND hash ${AMONG}`,
    JSON.stringify([...matching]),
  );
}

/** Format 2 marked a task as moved when the next generation inherited it. That it has a later copy says as much. */
function unmarkInherited(archive: Archive): void {
  archive.run(
    `UPDATE tasks SET moved_at = NULL WHERE moved_at IS NOT NULL AND EXISTS (
       SELECT 1 FROM tasks AS copy CROSS JOIN lists AS next ON next.id = copy.list_id CROSS JOIN lists AS own ON own.id = tasks.list_id
       WHERE copy.identity = tasks.identity AND copy.number = tasks.number AND next.name = own.name AND next.generation > own.generation)`,
  );
}

/** Format 2 stored the title of a named list that a rule forbade copying. */
function eraseWithheldTitles(archive: Archive): void {
  const titled = "withheld AND title != '' AND id NOT IN (SELECT list_id FROM files)";
  for (const [name, title] of archive.rows<[string, string]>('name, title', `lists WHERE ${titled}`))
    buryTitle(archive, name, title, 'local');
  archive.run(`UPDATE lists SET title = NULL WHERE ${titled}`);
}

/** Runs inside `archive.write`. */
export function upgradeRows(archive: Archive, now: number): void {
  archive.run(
    `UPDATE lists SET watermark = max(watermark, coalesce((SELECT max(CAST(content AS INTEGER)) FROM files
       JOIN versions ON file_id = files.id WHERE list_id = lists.id AND files.name = '.highwatermark'), 0))
     WHERE uid IS NULL OR id IN (SELECT list_id FROM files WHERE ${UNJUDGED})`,
  );
  archive.run(
    `UPDATE lists SET origin_details = json_patch('{}', json_object('unlocated', json(nullif(projects, '[]')),
       'titleUnchecked', json(iif(title != '', 'true', NULL)))) WHERE uid IS NULL`,
  );
  const unmended = new Set(archive.column<number>('SELECT id FROM lists WHERE uid IS NULL'));
  for (const name of archive.column<string>('SELECT DISTINCT name FROM lists WHERE uid IS NULL AND generation > 1')) {
    rejoinSplits(archive, name, unmended);
  }
  reviseDepartures(archive, now - STILL_MS);
  giveIds(archive);
  linkRemovals(archive);
  unmarkInherited(archive);
  spareWhatIsHeld(archive);
  noteRequests(archive);
  eraseWithheldTitles(archive);
}
