// The one merge of two states of a file: for a late snapshot, a rejoined list, converted todos, an import and a repair.

import { greatest } from '../../model/collections.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Source } from '../../model/task.ts';
import { parseTask, taskBytes, tasksIn, withoutSourceName } from '../../model/task.ts';
import { isWithinASecond } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { joinIdentities } from './identity.ts';
import type { StoredFile, StoredVersion } from './versions.ts';
import {
  addPastVersion,
  fileNamed,
  indexTask,
  makeLast,
  oweErasure,
  rankOf,
  setGone,
  setPresent,
  sightingsOf,
  versionsOf,
} from './versions.ts';

type Version = FileCopy & { source: Source };

/** A file as some other witness has it. Its own bytes are its last version. */
export interface FileState extends Version, Pick<StoredFile, 'gone' | 'goneAt' | 'endSeen'> {
  outranks?: number | null;
  /** By default, the mtime of its last version. */
  seenMtime?: number;
  /** Every version, the last included. By default there is only that one. */
  history?: readonly Version[];
}

export interface MergeFileOptions {
  /** The state is known to have come after the archive's, whatever the times say. */
  follows?: boolean;
  /** The archive's word that the file is on disk may be out of date. Otherwise such a file keeps its state. */
  overridesDisk?: boolean;
}

/** An export of chosen lists leaves the names of the others out of carried tasks, which are the same versions for all that. */
function keyOf({ name, content }: FileCopy): string {
  const task = content.includes('"restoredFrom') ? parseTask(name, content) : undefined;
  return (task ? taskBytes(withoutSourceName(task)) : content).toString('latin1');
}

/** The versions that a history lacks. Bytes that a file has had twice count twice. */
function lackingFrom(held: readonly Version[], offered: readonly Version[]): Version[] {
  const unmatched = Map.groupBy(held, keyOf);
  return offered.filter((version) => !unmatched.get(keyOf(version))?.pop());
}

const isLater = (one: FileState, other: FileState) =>
  (rankOf(one) - rankOf(other) || one.content.compare(other.content)) > 0;

/** The better it is known how a file went, the higher. */
const certaintyOf = ({ gone, endSeen }: FileState) =>
  gone === 'deleted' ? 3 : gone === 'wiped' ? 1 + Number(endSeen) : 0;

const hasReturnedSince = ({ mtime, seenMtime = mtime }: FileState, { goneAt }: FileState) =>
  goneAt !== null && seenMtime > goneAt;

/** Of two states with the same bytes: whether the first knows better how the file went, or has seen it restored since. */
const knowsDepartureBetter = (one: FileState, other: FileState) =>
  (Number(hasReturnedSince(one, other)) - Number(hasReturnedSince(other, one)) ||
    certaintyOf(one) - certaintyOf(other)) > 0;

function takeDeparture(archive: Archive, id: number, known: StoredFile | undefined, state: FileState): void {
  const { gone, goneAt, endSeen, mtime, seenMtime = mtime } = state;
  if (seenMtime !== mtime) archive.run('UPDATE files SET seen_mtime = ? WHERE id = ?', seenMtime, id);
  if (gone === null) setPresent(archive, id, seenMtime);
  else if (gone !== known?.gone || goneAt !== known.goneAt || endSeen !== known.endSeen)
    setGone(archive, id, gone, goneAt ?? mtime, Boolean(endSeen));
}

/** Makes a file's last version the newest that has a state's bytes. Its task is that of the newest version that parses. */
function takeContent(archive: Archive, id: number, listId: number, state: FileState, outranks: number): void {
  const versions = versionsOf(archive, { id, name: state.name });
  const last = versions.findLast((version) => keyOf(version) === keyOf(state)) as StoredVersion;
  const parses = ({ name, content }: FileCopy) => parseTask(name, content) !== undefined;
  const fallback = parses(state) ? undefined : versions.findLast(parses);
  if (fallback) indexTask(archive, [id, listId, fallback.id], fallback);
  makeLast(archive, [id, listId, last.id], state, outranks);
}

/** Gives a generation's file all the versions of both sides, and the later of their states. */
export function mergeFile(
  archive: Archive,
  listId: number,
  state: FileState,
  { follows = false, overridesDisk = false }: MergeFileOptions = {},
): { id: number; isNew: boolean; addedVersions: number; tookContent: boolean } {
  const known = fileNamed(archive, listId, state.name);
  const id = known?.id ?? archive.insert('files', { list_id: listId, name: state.name });
  const mayChange = known?.gone !== null || overridesDisk;
  const isSame = known !== undefined && keyOf(known) === keyOf(state);
  const tookContent = !known || (mayChange && !isSame && (follows || isLater(state, known)));

  const added = lackingFrom(known ? versionsOf(archive, known) : [], state.history ?? [state]);
  // A file that returns to earlier bytes has changed all the same.
  if (follows && tookContent && !added.some(({ content }) => content.equals(state.content))) added.push(state);
  for (const version of added) addPastVersion(archive, id, version, version.source);

  if (tookContent)
    takeContent(archive, id, listId, state, Math.max(rankOf(state), known && follows ? rankOf(known) + 1 : 0));
  else if (isSame && rankOf(state) > rankOf(known))
    archive.run('UPDATE files SET outranks = ? WHERE id = ?', rankOf(state), id);
  if (tookContent || (mayChange && isSame && (follows || knowsDepartureBetter(state, known))))
    takeDeparture(archive, id, known, state);
  return { id, isNew: !known, addedVersions: added.length, tookContent };
}

/** What an archive knows of one copy of a task, besides its file. */
interface CopyFacts {
  uid: string;
  identity: string;
  status: string;
  statusAt: number;
  changedAt: number;
  movedAt: number | null;
}

const copyFactsOf = (archive: Archive, fileId: number | undefined): CopyFacts | undefined =>
  archive.get(
    'SELECT uid, identity, status, status_at AS statusAt, changed_at AS changedAt, moved_at AS movedAt FROM tasks WHERE file_id = ?',
    fileId ?? 0,
  );

/** When a task's status last changed. An archive that saw no change knows only when it first saw the file, which may be much later. */
function mergedStatusTime(sides: readonly (CopyFacts & { versions: readonly FileCopy[] })[]): number {
  const sawNoChange = ({ statusAt, versions }: (typeof sides)[number]) =>
    versions.some(({ mtime }) => mtime === statusAt) &&
    tasksIn(versions).every(({ status }) => sides.every((side) => side.status === status));
  const witnesses = sides.filter((side) => !sawNoChange(side));
  return witnesses.length > 0
    ? greatest(witnesses, ({ statusAt }) => statusAt)
    : Math.min(...sides.map(({ statusAt }) => statusAt));
}

/** Keeps the mtimes at which a file was seen elsewhere with bytes that it has had here, by which a third archive may know it. */
function keepTimes(archive: Archive, listId: number, name: string, sightings: readonly FileCopy[]): void {
  const file = fileNamed(archive, listId, name);
  if (file?.source !== 'disk') return;
  const held = Map.groupBy(sightingsOf(archive, file), keyOf);
  for (const sighting of sightings) {
    const isKnown = held.get(keyOf(sighting))?.some(({ mtime }) => isWithinASecond(mtime, sighting.mtime));
    if (isKnown === false) addPastVersion(archive, file.id, sighting, 'disk');
  }
}

/** Merges a file of `source`, which may be the same archive, with what is known of its task. */
export function mergeStoredFile(
  archive: Archive,
  listId: number,
  source: Archive,
  file: StoredFile,
  options?: MergeFileOptions,
): ReturnType<typeof mergeFile> & { isNewTask: boolean } {
  const known = fileNamed(archive, listId, file.name);
  const ours = copyFactsOf(archive, known?.id);
  const theirs = copyFactsOf(source, file.id);
  const theirSightings = known ? sightingsOf(source, file) : [];
  const statusAt =
    known && ours && theirs
      ? mergedStatusTime([
          { ...ours, versions: sightingsOf(archive, known) },
          { ...theirs, versions: theirSightings },
        ])
      : theirs?.statusAt;
  const merged = mergeFile(archive, listId, { ...file, history: versionsOf(source, file) }, options);
  if (known) keepTimes(archive, listId, file.name, theirSightings);
  if (file.erasureOwed) oweErasure(archive, listId, file.name, file.erasureOwed);
  if (!theirs) return { ...merged, isNewTask: false };
  const { uid, identity, movedAt } = ours ?? theirs;
  archive.run(
    'UPDATE tasks SET uid = ?, identity = ?, status_at = ?, changed_at = ?, moved_at = ? WHERE file_id = ?',
    ...[uid, identity, statusAt, (merged.tookContent ? theirs : (ours ?? theirs)).changedAt],
    Math.max(movedAt ?? 0, theirs.movedAt ?? 0) || null,
    merged.id,
  );
  for (const holder of new Set([archive, source])) joinIdentities(holder, theirs.identity, identity);
  return { ...merged, isNewTask: !ours };
}
