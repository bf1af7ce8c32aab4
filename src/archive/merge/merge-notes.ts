// Merges what an archive holds besides its lists. Bookmarks never come along, so that transcripts are read again.

import { isDeepStrictEqual } from 'node:util';
import { kindOf } from '../../model/list-name.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import { isSessionForgotten } from '../notes/forgotten.ts';
import { allMarks, dropPinMark, hasUndonePin, markOn, mergeMark, supersedesMarksOf } from '../notes/marks.ts';
import { property, setProperty } from '../notes/properties.ts';
import { allBindings, type Binding, bind, bindingOf } from '../notes/sessions.ts';
import type { Tombstone } from '../notes/tombstones.ts';
import {
  allTombstones,
  everyTombstone,
  isFromEarlierFormat,
  mergeTombstone,
  tombstonesByHash,
} from '../notes/tombstones.ts';

/**
 * Takes in the marks, and the tombstones of what a person asked to erase. Returns how many were news. After
 * an import, our backups have yet to be rid of what those stand for.
 */
export function mergeSharedNotes(archive: Archive, other: Archive, isImport: boolean): number {
  const isOwnBackup =
    !isImport ||
    (['machine', 'claudeDir'] as const).every((name) =>
      isDeepStrictEqual(property(archive, name), property(other, name)),
    );
  const offered = isOwnBackup && supersedesMarksOf(archive, other) ? [] : allMarks(other);
  const marks = offered.filter((mark) => !(isImport && mark.kind === 'migration') && mergeMark(archive, mark));
  const tombstones = allTombstones(other);
  const asked = tombstones.filter(({ kind }) => kind === 'asked');
  const earlier = isImport && asked.length > 0 ? tombstones.filter(isFromEarlierFormat) : [];
  for (const tombstone of earlier) mergeTombstone(archive, { ...tombstone, kind: 'imported', pending: 0 });
  return (
    marks.length +
    asked.filter((tombstone) => mergeTombstone(archive, { ...tombstone, pending: isImport ? 1 : tombstone.pending }))
      .length
  );
}

/**
 * A pin is on a name, which machines may use for lists of their own. This drops the pin or unpin that is about another
 * list, before the marks are merged. Where that cannot be told, the pin stays. `twins` has our id for each of theirs.
 */
export function dropPinsOfNamesakes(
  archive: Archive,
  other: Archive,
  name: string,
  twins: ReadonlyMap<number, number>,
  isFromElsewhere: boolean,
): void {
  const listsIn = (holder: Archive, sharedIds: number[]) =>
    holder.all<{ isOwn: number; isShared: number }>(
      `SELECT machine IS NULL AS isOwn, max(id ${AMONG}) AS isShared FROM lists WHERE name = ? GROUP BY machine`,
      ...[JSON.stringify(sharedIds), name],
    );
  const [ours, theirs] = [listsIn(archive, [...twins.values()]), listsIn(other, [...twins.keys()])];
  if (ours.length === 0) return;
  const [latest] = archive.column<number>(
    'SELECT id FROM lists WHERE name = ? ORDER BY left_at IS NULL DESC, active_at DESC',
    name,
  );
  const isShared = [...twins.values()].includes(latest as number);
  const isForgotten = archive.get('SELECT 1 FROM files WHERE list_id = ? AND erasure_owed IS NOT NULL', latest);
  if (hasUndonePin(archive, other, name) || (hasUndonePin(other, archive, name) && (isShared || isForgotten))) return;
  const isOneList = isShared && ours.length === 1 && theirs.length === 1;
  const ownLists = [...ours, ...theirs].filter(({ isOwn }) => isOwn);
  const eachHasItsOwn = kindOf(name) === 'named' && ownLists.length === 2 && !ownLists.some(({ isShared }) => isShared);
  const isUnpinned = (holder: Archive) => !markOn(holder, 'pin', name)?.value;
  if ((isFromElsewhere && eachHasItsOwn) || (isUnpinned(other) && !isOneList)) dropPinMark(other, name);
  else if (isFromElsewhere && isUnpinned(archive) && twins.size === 0 && theirs.length > 0) dropPinMark(archive, name);
}

/** Takes in what keeps this machine's transcripts from bringing back what was erased, from an earlier archive of its own. */
export function mergeLocalTombstones(archive: Archive, other: Archive): number {
  const local = allTombstones(other).filter(({ kind }) => kind === 'local');
  return local.filter((tombstone) => mergeTombstone(archive, { ...tombstone, pending: 0 })).length;
}

/**
 * Takes in the projects of the sessions that have none noted here, or that this machine has moved since. Which list a
 * session used holds only where it ran.
 */
export function mergeSessions(archive: Archive, other: Archive, isFromHere: boolean): number {
  const tombstones = everyTombstone(archive);
  const isNews = ({ session, project, assignedAt = 0 }: Binding) => {
    const known = bindingOf(archive, session);
    return project !== undefined && (!known || (isFromHere && assignedAt > (known.assignedAt ?? 0)));
  };
  const news = allBindings(other).filter((binding) => isNews(binding) && !isSessionForgotten(tombstones, binding));
  for (const binding of news) bind(archive, isFromHere ? binding : { ...binding, list: '' });
  return news.length;
}

/** A run keeps its number, which `undo` takes, unless another run has that. */
function mergeRuns(archive: Archive, other: Archive): void {
  const held = new Set(archive.column<string>('SELECT job || at FROM runs'));
  for (const { key, ...run } of other.all<{ id: number; key: string }>(
    'SELECT *, job || at AS key FROM runs ORDER BY id',
  )) {
    if (held.has(key)) continue;
    const isTaken = archive.get('SELECT 1 FROM runs WHERE id = ?', run.id) !== undefined;
    const id = archive.insert('runs', { ...run, id: isTaken ? null : run.id });
    for (const event of other.all<object>('SELECT * FROM events WHERE run_id = ?', run.id))
      archive.insert('events', { ...event, run_id: id });
  }
}

/** Takes in the rest, from what this archive is rebuilt from. With `isFirst`, its properties replace those of the new file. */
export function mergeOwnNotes(archive: Archive, other: Archive, isFirst: boolean): void {
  // A later state's migration may have found that the tombstone stands for a task which stayed.
  const isOverruled = ({ kind, hash }: Tombstone) =>
    kind === 'earlier' && tombstonesByHash(archive, hash).some((own) => own.kind === 'local');
  for (const tombstone of allTombstones(other)) if (!isOverruled(tombstone)) mergeTombstone(archive, tombstone);
  for (const table of ['refreshes', 'sessions', 'properties']) {
    const onConflict = table === 'properties' && isFirst ? 'REPLACE' : 'IGNORE';
    for (const row of other.all<object>(`SELECT * FROM ${table}`)) archive.insert(table, row, onConflict);
  }
  // A damaged file may have lost the time at which the archive was made.
  setProperty(archive, 'createdAt', Math.min(...[archive, other].flatMap((one) => property(one, 'createdAt') ?? [])));
  mergeRuns(archive, other);
}
