import { greatest, sum } from '../../model/collections.ts';
import { hasPlaced, mergeOrigins, type Origin, withoutProjects } from '../../model/origin.ts';
import type { FileCopy, Snapshot } from '../../model/snapshot.ts';
import { taskIdOf } from '../../model/task.ts';
import type { Moment } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { bury, cluesOfVersions, type Extent, type MayStore } from '../notes/forgotten.ts';
import { tombstonesFor, withoutNewScrub } from '../notes/tombstones.ts';
import { adoptMarksWithoutCopy } from '../rows/identity.ts';
import {
  addGeneration,
  cluesOfRow,
  type ListRow,
  originOfRow,
  rowById,
  rowsOf,
  setOriginOfRow,
} from '../rows/list-rows.ts';
import { mergeFile } from '../rows/merge-file.ts';
import { noteUnvetted } from '../rows/unvetted.ts';
import { addVersion, dropFile, fileNamed, filesOf, oweErasure, setPresent } from '../rows/versions.ts';
import {
  holdsAnotherTask,
  isReturnOf,
  joinTasksHeldBefore,
  lastOnDisk,
  rejoin,
  returningGeneration,
  startAfresh,
} from './continuity.ts';
import { endGenerations, finaliseLosses, recordLosses } from './departures.ts';

export interface Capture {
  snapshot: Snapshot;
  origin: Origin;
  /** The list's last change was seen too, so a task that went unfinished was not finished meanwhile. */
  watched?: boolean;
  /** Files that Claude Code is known to have updated, and that so hold the same tasks whatever has changed. */
  updated?: readonly string[];
  /** We are about to remove it, so what is missing now did not go with it. */
  leaving?: boolean;
  /** The directory has been moved aside, and its name is another list's now. */
  displaced?: boolean;
}

export interface Recorded {
  /** False where a rule forbids the copy, and only the list's origin was stored. */
  copied: boolean;
  /** How many versions were new. */
  added: number;
  /** The archive lacks a file that the snapshot took for known, so the list must be read whole. */
  incomplete: boolean;
  /** Files have just gone, and a look in a few seconds will tell what that means. */
  undecided: boolean;
  /** It holds bytes that a rule may forbid, or does. */
  unvetted: boolean;
}

/** Whether another process has recorded a later look at this generation. A tick beyond now is from another boot. */
const overtaken = (row: ListRow, seen: Moment, now: Moment) => row.seen_tick > seen.tick && row.seen_tick <= now.tick;

const newestMtime = (files: readonly FileCopy[]) => greatest(files, ({ mtime }) => mtime);

/** Keeps the bytes of a snapshot that waited for the lock while a later one got in. It says nothing of what is there. */
function recordLate(archive: Archive, row: ListRow, snapshot: Snapshot): number {
  const unseenEnd = { gone: row.left_at === null ? 'wiped' : 'list', goneAt: snapshot.at, endSeen: 0 } as const;
  const added = sum(snapshot.files, (file) => {
    const { gone, goneAt, endSeen } = fileNamed(archive, row.id, file.name) ?? unseenEnd;
    return mergeFile(archive, row.id, { ...file, source: 'disk', gone, goneAt, endSeen }).addedVersions;
  });
  archive.run('UPDATE lists SET high_id = max(high_id, ?) WHERE id = ?', snapshot.highId, row.id);
  return added;
}

/** The files that a generation has as present and a snapshot shows to be gone, and whether it lacks any that are there. */
function compareListing(archive: Archive, row: ListRow, { listing, missing, files }: Snapshot) {
  const present = 'SELECT id, name FROM files WHERE list_id = ? AND gone IS NULL';
  type Named = { id: number; name: string };
  if (!listing)
    return {
      lost: missing.flatMap((name) => archive.get<Named>(`${present} AND name = ?`, row.id, name) ?? []),
      incomplete: false,
    };
  const known = archive.all<Named>(present, row.id);
  const listed = new Set(listing);
  const held = new Set([...known, ...files].map(({ name }) => name));
  return { lost: known.filter(({ name }) => !listed.has(name)), incomplete: listing.some((name) => !held.has(name)) };
}

function setOnDisk(
  archive: Archive,
  row: ListRow,
  snapshot: Snapshot,
  state: { stamp: string | undefined; activeAt: number },
): void {
  const { stamp, activeAt } = state;
  archive.run(
    `UPDATE lists SET dir_id = ?, seen_tick = ?, arrived_at = iif(left_at IS NULL, arrived_at, ?),
       high_id = max(high_id, ?), watermark = ?, raised_at = ?, active_at = max(active_at, ?),
       withheld = ?, stamp = coalesce(?, iif(?, stamp, NULL)), listed_at = ?,
       left_at = NULL, left_by = NULL, purge_noticed_at = NULL, machine = NULL
     WHERE id = ?`,
    ...[snapshot.dirId, snapshot.tick, snapshot.at],
    ...[Math.max(row.high_id, snapshot.highId), row.watermark, row.raised_at, activeAt],
    ...[row.withheld, stamp ?? null, row.withheld, (stamp && snapshot.listedAt) ?? null],
    row.id,
  );
}

/** Stores the files of a generation that has none yet. */
function recordFirst(archive: Archive, row: ListRow, snapshot: Snapshot) {
  const { files, listing, stamp, watermark } = snapshot;
  for (const file of files) addVersion(archive, row.id, undefined, file, 'disk');
  const incomplete = listing?.length !== files.length;
  row.watermark = watermark?.id ?? 0;
  setOnDisk(archive, row, snapshot, { stamp: incomplete ? undefined : stamp, activeAt: newestMtime(files) });
  return { added: files.length, incomplete };
}

/** Whether the highest id has fallen, as when a list was emptied and used again between two looks. */
function wasEmptied(row: ListRow, { listing, watermark }: Snapshot, lost: readonly { name: string }[]): boolean {
  if (!listing || lost.length === 0) return false;
  const mayHaveLostWatermark = lost.some(({ name }) => !taskIdOf(name));
  const highest = greatest(
    listing,
    (name) => Number(taskIdOf(name) ?? 0),
    watermark?.id ?? (mayHaveLostWatermark ? 0 : row.watermark),
  );
  return highest < row.high_id;
}

/** So that a forgotten file is still known if the record of what is owed is lost. No backup holds this version yet. */
function buryLaterVersion(archive: Archive, row: ListRow, file: FileCopy, extent: Extent): void {
  withoutNewScrub(archive, () =>
    bury(archive, cluesOfRow(archive, row), cluesOfVersions([file]), { kind: 'asked', extent }),
  );
}

/** Stores what has changed. Its cost follows the files that were read, unless the whole directory was listed. */
function recordChanges(archive: Archive, continued: ListRow, rows: readonly ListRow[], capture: Capture) {
  const { snapshot, watched = false, updated } = capture;
  let row = continued;
  let { lost, incomplete } = compareListing(archive, row, snapshot);
  const emptied = wasEmptied(row, snapshot, lost);
  const lookUp = () => snapshot.files.map((file) => fileNamed(archive, row.id, file.name));
  let stored = lookUp();
  const overwritten = snapshot.files.flatMap((file, index) => {
    const known = stored[index];
    const isUpdate = known?.gone === null && updated?.includes(file.name);
    return known && !isUpdate && holdsAnotherTask(archive, known, file, emptied) ? known : [];
  });
  if (overwritten.some(({ inherited }) => !inherited)) {
    row = startAfresh(archive, row, rows, snapshot, new Set([...overwritten, ...lost].map(({ name }) => name)));
    lost = [];
  } else {
    // The generation before has the files that were inherited.
    for (const file of overwritten) dropFile(archive, file.id);
  }

  if (overwritten.length > 0) stored = lookUp();
  const inStretch = recordLosses(archive, row, snapshot, lost, watched);
  const added = snapshot.files.filter((file, index) => {
    const known = stored[index];
    const isNew = !known?.content.equals(file.content);
    if (isNew) addVersion(archive, row.id, known, file, 'disk');
    if (isNew && known?.erasureOwed) buryLaterVersion(archive, row, file, known.erasureOwed);
    if (known && (known.gone || (!isNew && known.seenMtime !== file.mtime))) setPresent(archive, known.id, file.mtime);
    return isNew;
  });
  const livesOn = capture.leaving || added.some(({ name }) => taskIdOf(name));
  if (livesOn) finaliseLosses(archive, row.id);
  // With no stamp the list is looked at again, which is what decides its losses.
  const undecided = inStretch && !livesOn;
  const stamp = incomplete || undecided ? undefined : snapshot.stamp;
  setOnDisk(archive, row, snapshot, { stamp, activeAt: newestMtime(added) });
  return { row, added: added.length, incomplete, undecided };
}

/** The generation that a snapshot continues, if any. One that turns out to be a copy of the one before rejoins that. */
function continuedGeneration(
  archive: Archive,
  rows: readonly ListRow[],
  snapshot: Snapshot,
  now: Moment,
): ListRow | undefined {
  const same = rows.find((row) => row.dir_id === snapshot.dirId) ?? returningGeneration(archive, rows, snapshot);
  if (!same) return undefined;
  // It has moved to another directory, and the end of the first was not seen.
  if (same.left_at === null && same.dir_id !== snapshot.dirId && !overtaken(same, snapshot, now)) {
    endGenerations(archive, [same.id], 'sweep', snapshot);
    same.raised_at = null;
  }
  const earlier = lastOnDisk(
    archive,
    rows.filter((row) => row.generation < same.generation && row.left_at !== null),
  );
  const mayRejoin = earlier && same.source === 'disk' && !overtaken(same, snapshot, now);
  if (!mayRejoin || !isReturnOf(archive, earlier, snapshot.files, () => filesOf(archive, same.id).values()))
    return same;
  rejoin(archive, same, earlier);
  return rowById(archive, earlier.id);
}

/** What was found out of a directory before it was known to continue a generation, less the projects of known sessions. */
function newsOf(found: Origin, known: Origin): Origin {
  const { sessions, assignedAt } = found;
  const isPlaced = !assignedAt && sessions.length > 0 && sessions.every((session) => hasPlaced(known, session));
  return isPlaced ? withoutProjects(found) : found;
}

/**
 * Stores a snapshot, inside `archive.write`. Undefined where the list was forgotten while the snapshot waited, and
 * nothing was stored.
 */
export function record(archive: Archive, capture: Capture, now: Moment, mayStore: MayStore): Recorded | undefined {
  const { snapshot } = capture;
  const { name, at, files } = snapshot;
  const rows = rowsOf(archive, name);
  const continued = continuedGeneration(archive, rows, snapshot, now);
  if (!continued && tombstonesFor(archive, { list: name }).some(({ until }) => at < until && until <= now.at))
    return undefined;

  const known = continued && originOfRow(archive, continued);
  const hasArrived = continued?.dir_id !== snapshot.dirId;
  const merged = known
    ? mergeOrigins(known, hasArrived ? newsOf(capture.origin, known) : capture.origin)
    : capture.origin;
  const { allowed, untested, forgottenAmong } = mayStore({ ...merged, name, dirId: snapshot.dirId });
  const origin = allowed ? merged : { ...merged, title: known?.title };
  const activeAt = files.length > 0 ? newestMtime(files) : snapshot.dirMtime;
  let row = continued ?? addGeneration(archive, rows, { name, source: 'disk', origin, activeAt, at });
  if (continued) setOriginOfRow(archive, row, origin);
  if (allowed) noteUnvetted(archive, row, untested);
  const result = { copied: allowed, added: 0, incomplete: false, undecided: false, unvetted: row.unvetted !== null };
  if (overtaken(row, snapshot, now)) return { ...result, added: allowed ? recordLate(archive, row, snapshot) : 0 };

  const wasWithheld = row.withheld === 1;
  row.withheld = Number(!allowed);
  if (!allowed) setOnDisk(archive, row, snapshot, { stamp: snapshot.stamp, activeAt: newestMtime(files) });
  else if (!continued) Object.assign(result, recordFirst(archive, row, snapshot));
  else {
    const changes = recordChanges(archive, row, rows, capture);
    row = changes.row;
    Object.assign(result, {
      added: changes.added,
      undecided: changes.undecided,
      incomplete: changes.incomplete || (wasWithheld && !snapshot.listing),
    });
  }
  if (wasWithheld && allowed) adoptMarksWithoutCopy(archive, row);
  if (result.added > 0 && rows.some(({ id }) => id !== row.id)) joinTasksHeldBefore(archive, row, files);
  // What is on the disk is protected like any other file. If it is forgotten, it is erased again once it has gone.
  for (const file of forgottenAmong(allowed ? files : [])) oweErasure(archive, row.id, file.name, file.extent);
  const other =
    rows.length > 0 ? rowsOf(archive, name).find((one) => one.left_at === null && one.id !== row.id) : undefined;
  if (capture.displaced) endGenerations(archive, [row.id], 'taskkeeper', snapshot);
  else if (other) endGenerations(archive, [overtaken(other, snapshot, now) ? row.id : other.id], 'sweep', snapshot);
  return result;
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
