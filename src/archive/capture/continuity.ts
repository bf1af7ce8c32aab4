// Which generation a directory belongs to. Losing files never starts one: only another task under a known id does, or
// a name's return with other content.

import { kindOf } from '../../model/list-name.ts';
import { mergeOrigins, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import type { FileCopy, Snapshot } from '../../model/snapshot.ts';
import { filesInStamp } from '../../model/stamp.ts';
import { isAnotherTask, parseTask } from '../../model/task.ts';
import { SECOND } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { redirectRemovals } from '../notes/runs.ts';
import { identityAt, joinIdentities, markCopied } from '../rows/identity.ts';
import {
  addGeneration,
  cluesOfRow,
  isStandIn,
  type ListRow,
  originOfRow,
  setOriginOfRow,
  stampOfRow,
} from '../rows/list-rows.ts';
import { mergeStoredFile } from '../rows/merge-file.ts';
import {
  addVersion,
  buryUnwanted,
  dropGeneration,
  fileNamed,
  filesOf,
  oweErasure,
  type StoredFile,
  setPresent,
  taskIn,
} from '../rows/versions.ts';
import { endGenerations } from './departures.ts';

/** Some tools copy only the whole seconds. */
const isSameTime = (known: number, mtime: number) =>
  Math.abs(known - mtime) < 1 || Math.floor(known / SECOND) * SECOND === mtime;

/** Whether a file holds another task than the one that a generation knows under its name. `afterGap` says that the old one had gone, though that was not seen. */
export function holdsAnotherTask(
  archive: Archive,
  known: StoredFile | undefined,
  file: FileCopy,
  afterGap = false,
): boolean {
  if (!known || known.subject === null || known.content.equals(file.content)) return false;
  const after = parseTask(file.name, file.content);
  if (!after || (!known.gone && after.subject.toWellFormed() === known.subject)) return false;
  const before = taskIn(archive, known);
  if (!before) return false;
  if (!known.gone) return afterGap || isAnotherTask(before, after);
  // Claude Code never writes to a task that it has wiped or deleted, and a restore keeps its words.
  return before.subject !== after.subject || (known.gone !== 'list' && before.description !== after.description);
}

/** Whether some file is a copy of one of a generation's, times included, as after a move to another disk. */
function recognises(archive: Archive, row: ListRow, files: readonly FileCopy[]): boolean {
  if (row.withheld) {
    const stamped = filesInStamp(stampOfRow(archive, row));
    return files.some(({ name, content, mtime }) => {
      const known = stamped.get(name);
      return known?.size === content.length && isSameTime(known.mtime, mtime);
    });
  }
  return files.some(({ name, content, mtime }) => {
    const known = fileNamed(archive, row.id, name);
    // A hidden file that came and went was a tool's, which uses that name again.
    if (!known || (known.gone === 'deleted' && name.startsWith('.'))) return false;
    const times = archive.column<number>(
      'SELECT mtime FROM versions WHERE file_id = ? AND content = ?',
      known.id,
      content,
    );
    return [...times, ...(known.content.equals(content) ? [known.seenMtime] : [])].some((time) =>
      isSameTime(time, mtime),
    );
  });
}

const hasFiles = (archive: Archive, row: ListRow) =>
  archive.get("SELECT 1 FROM files WHERE list_id = ? AND (gone IS NOT 'deleted' OR name NOT GLOB '.*')", row.id) !==
  undefined;

/** Whether files are those of a generation that has come back. `others` are the rest that their directory has held. */
export function isReturnOf(
  archive: Archive,
  row: ListRow,
  files: readonly FileCopy[],
  others: () => Iterable<FileCopy> = () => [],
): boolean {
  if (!recognises(archive, row, files)) return false;
  const differs = (file: FileCopy) => holdsAnotherTask(archive, fileNamed(archive, row.id, file.name), file, true);
  return ![...files, ...others()].some(differs);
}

/** The generation that a new directory may be a copy of: the last that was on disk and held anything. */
export const lastOnDisk = (archive: Archive, rows: readonly ListRow[]): ListRow | undefined =>
  rows.find((row) => (row.dir_id !== null || isStandIn(row)) && (row.withheld || hasFiles(archive, row)));

/** The generation that a directory continues, though it is another directory. */
export function returningGeneration(
  archive: Archive,
  rows: readonly ListRow[],
  { name, files }: Snapshot,
): ListRow | undefined {
  const [newest] = rows;
  // One that never held anything has nothing for a newcomer to differ from, and nothing to say of its project.
  if (newest?.dir_id && newest.high_id === 0 && !hasFiles(archive, newest)) {
    if (kindOf(name) === 'named') setOriginOfRow(archive, newest, UNKNOWN_ORIGIN);
    return newest;
  }
  const last = lastOnDisk(archive, rows);
  return last && isReturnOf(archive, last, files) ? last : undefined;
}

/** Gives a task the identity that it has in another generation of its name, where that holds its very file. */
export function joinTasksHeldBefore(archive: Archive, row: ListRow, files: readonly FileCopy[]): void {
  for (const { name, content, mtime } of files) {
    const earlier = archive
      .all<{ id: number; mtime: number; isLast: number }>(
        `SELECT files.id, mtime, versions.id = version_id AS isLast
         FROM lists CROSS JOIN files ON list_id = lists.id CROSS JOIN versions ON file_id = files.id
         WHERE lists.name = ? AND lists.id != ? AND files.name = ? AND content = ?`,
        ...[row.name, row.id, name, content],
      )
      .find((version) => isSameTime(version.mtime, mtime));
    const copy = earlier && fileNamed(archive, row.id, name);
    if (!copy) continue;
    const [kept, dropped] = [identityAt(archive, earlier.id), identityAt(archive, copy.id)];
    if (!kept || !dropped || kept === dropped) continue;
    if (earlier.isLast) markCopied(archive, earlier.id, copy.id);
    else joinIdentities(archive, dropped, kept);
  }
}

/** Moves what a generation holds into the earlier one that it turned out to be a copy of. */
export function rejoin(archive: Archive, young: ListRow, earlier: ListRow): void {
  for (const file of earlier.withheld ? [] : filesOf(archive, young.id).values()) {
    const { id } = mergeStoredFile(archive, earlier.id, archive, file, { follows: true, overridesDisk: true });
    archive.run(
      `UPDATE files SET (seen_mtime, gone, gone_at, certainty, after_raise, end_seen) =
         (SELECT ?, gone, gone_at, certainty, after_raise, end_seen FROM files WHERE id = ?) WHERE id = ?`,
      ...[file.seenMtime, file.id, id],
    );
  }
  for (const file of earlier.withheld ? filesOf(archive, young.id).values() : [])
    buryUnwanted(archive, cluesOfRow(archive, young), file);
  const origin = mergeOrigins(originOfRow(archive, earlier), originOfRow(archive, young));
  setOriginOfRow(archive, earlier, { ...origin, title: earlier.withheld ? undefined : origin.title });
  archive.run(
    `UPDATE lists SET (dir_id, seen_tick, arrived_at, left_at, left_by, purge_noticed_at, high_id, watermark, active_at) =
       (SELECT dir_id, seen_tick, arrived_at, left_at, left_by, purge_noticed_at, max(high_id, lists.high_id),
          max(watermark, lists.watermark),
          coalesce((SELECT max(mtime) FROM files JOIN versions ON file_id = files.id WHERE list_id = lists.id), lists.active_at)
        FROM lists AS young WHERE young.id = ?)
     WHERE id = ?`,
    young.id,
    earlier.id,
  );
  redirectRemovals(archive, young.uid, earlier.uid);
  dropGeneration(archive, young.id);
}

/**
 * Ends a generation in which other tasks have taken some ids, and starts the next in the same directory. The old one
 * stays whole, and the new one inherits the files that are still there.
 */
export function startAfresh(
  archive: Archive,
  row: ListRow,
  rows: readonly ListRow[],
  snapshot: Snapshot,
  notInherited: ReadonlySet<string>,
): ListRow {
  const { name, at } = snapshot;
  const staying = [...filesOf(archive, row.id).values()].filter((file) => !file.gone && !notInherited.has(file.name));
  endGenerations(archive, [row.id], 'overwritten', snapshot);
  archive.run('UPDATE lists SET dir_id = NULL WHERE id = ?', row.id);
  const next = addGeneration(archive, rows, {
    name,
    source: 'disk',
    origin: originOfRow(archive, row),
    activeAt: 0,
    at,
  });
  for (const file of staying) {
    const id = addVersion(archive, next.id, undefined, file, file.source);
    setPresent(archive, id, file.seenMtime);
    archive.run('UPDATE files SET inherited = 1 WHERE id = ?', id);
    markCopied(archive, file.id, id);
    if (file.erasureOwed) oweErasure(archive, next.id, file.name, file.erasureOwed);
  }
  // What it inherits may have been copied before a rule could be tested.
  const unvetted =
    row.unvetted && JSON.stringify(Object.fromEntries(Object.keys(JSON.parse(row.unvetted)).map((key) => [key, 0])));
  const { high_id, watermark } = staying.length > 0 ? row : next;
  archive.run('UPDATE lists SET unvetted = ? WHERE id = ?', unvetted, next.id);
  return { ...next, unvetted, high_id, watermark };
}
