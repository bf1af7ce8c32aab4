// Which generations of another archive are this archive's own, as another copy of it or another machine saw them.

import { greatest, unique } from '../../model/collections.ts';
import { kindOf } from '../../model/list-name.ts';
import { filesInStamp } from '../../model/stamp.ts';
import { taskIdOf } from '../../model/task.ts';
import { isWithinASecond } from '../../model/time.ts';
import { rejoin } from '../capture/continuity.ts';
import type { Archive } from '../db/archive.ts';
import { identityAt, joinIdentities } from '../rows/identity.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { rowById, rowsOf, stampOfRow } from '../rows/list-rows.ts';
import { uncopiedIdentity } from '../rows/open-tasks.ts';
import type { StoredFile } from '../rows/versions.ts';
import { filesOf, sightingsOf, taskIn } from '../rows/versions.ts';

/** A generation with its files. */
interface Contents {
  archive: Archive;
  row: ListRow;
  files: Map<string, StoredFile>;
}

const contentsOf = (archive: Archive, row: ListRow): Contents => ({ archive, row, files: filesOf(archive, row.id) });

/** What a file of one name in two generations shows. */
function compareFiles(one: Contents, other: Contents, name: string) {
  const sideOf = ({ archive, files }: Contents) => {
    const file = files.get(name) as StoredFile;
    return {
      task: taskIn(archive, file),
      identity: identityAt(archive, file.id),
      versions: sightingsOf(archive, file),
      isForgotten: file.erasureOwed !== null,
    };
  };
  const [a, b] = [sideOf(one), sideOf(other)];
  const byContent = Map.groupBy(b.versions, ({ content }) => content.toString('latin1'));
  const isSameTimeByPair = a.versions.flatMap(({ content, mtime }) =>
    (byContent.get(content.toString('latin1')) ?? []).map((version) => isWithinASecond(version.mtime, mtime)),
  );
  return {
    name,
    tasks: a.task && b.task && ([a.task, b.task] as const),
    isOneForgotten: a.isForgotten !== b.isForgotten,
    sharesBytes: isSameTimeByPair.length > 0,
    isSameFile: isSameTimeByPair.includes(true) || (a.identity !== undefined && a.identity === b.identity),
  };
}

/** The size and mtime of each task file. Of a list that a rule forbids copying, its stamp has no more than that. */
function footprintOf({ archive, row, files }: Contents): Map<string, { size: number; mtime: number }> {
  if (row.withheld) return filesInStamp(stampOfRow(archive, row));
  return new Map(
    [...files].map(([name, { content, seenMtime }]) => [name, { size: content.length, mtime: seenMtime }]),
  );
}

/** The tasks that two generations share, where a rule forbids copying one of them. */
function tasksAlikeOnDisk(one: Contents, other: Contents): string[] {
  if (!one.row.withheld && !other.row.withheld) return [];
  const [ours, theirs] = [footprintOf(one), footprintOf(other)];
  return [...ours].flatMap(([name, { size, mtime }]) => {
    const twin = theirs.get(name);
    return taskIdOf(name) && twin?.size === size && isWithinASecond(twin.mtime, mtime) ? name : [];
  });
}

interface Comparison {
  /** Zero where nothing shows the two to be one list. */
  likeness: number;
  /** Two tasks have one id. Joining the generations would hide one of them. */
  clashes: boolean;
  /** The names of the files that hold the same task in both. */
  sameTasks: string[];
}

/**
 * A session's list is that session's wherever it is, so its words count, where a name that somebody chose says nothing.
 * With `isOnlyLife`, neither archive knows another life of the name, and a task may have been reworded unseen.
 */
function compare(one: Contents, other: Contents, isOnlyLife: boolean): Comparison {
  const files = [...one.files.keys()].flatMap((name) => (other.files.has(name) ? compareFiles(one, other, name) : []));
  const isOfSession = kindOf(one.row.name) !== 'named';
  const trustsWords = isOfSession && isOnlyLife;
  const sharesSubject = ({ tasks }: (typeof files)[number]) =>
    tasks !== undefined && tasks[0].subject === tasks[1].subject;
  const isSameRecord = one.row.uid === other.row.uid;
  const isSameDirectory = one.row.dir_id !== null && one.row.dir_id === other.row.dir_id;
  // Words alone do not make one list of two, where tombstones have told their tasks apart.
  const isKnownAsOne = isSameRecord || isSameDirectory || files.some(({ isSameFile }) => isSameFile);
  const isToldApart = !isKnownAsOne && files.some(({ isOneForgotten }) => isOneForgotten);
  const isAlike = (file: (typeof files)[number]) =>
    sharesSubject(file) && (isOnlyLife || file.tasks?.[0].description === file.tasks?.[1].description);
  const agreeing = files.filter((file) => file.isSameFile || (isOfSession && isAlike(file) && !isToldApart));
  // Ids are issued in order, so every task below one that both have was made before the two parted.
  const lastCommonId = greatest(agreeing, ({ tasks }) =>
    tasks && tasks[0].description === tasks[1].description ? Number(tasks[0].id) : 0,
  );
  const clashes = files.some((file) => {
    if (!file.tasks || file.isSameFile || file.sharesBytes || sharesSubject(file)) return false;
    const [{ id, description }, twin] = file.tasks;
    const isReworded = Number(id) <= lastCommonId || (description !== '' && description === twin.description);
    return !trustsWords || !isReworded;
  });
  const alike = tasksAlikeOnDisk(one, other);
  const same = agreeing.flatMap(({ name, tasks, isSameFile }) => (tasks && (isSameFile || trustsWords) ? name : []));
  return {
    likeness: 1e9 * Number(isSameRecord) + 1e8 * Number(isSameDirectory) + agreeing.length + alike.length,
    clashes,
    sameTasks: unique(same, alike),
  };
}

interface Pair extends Comparison {
  ours: Contents;
  theirs: Contents;
}

/** Tasks are the same although their lists have gone separate ways. Each keeps the identity that it has here. */
function joinSameTasks({ ours, theirs, sameTasks }: Pair): void {
  const identityIn = ({ archive, row, files }: Contents, name: string) =>
    identityAt(archive, files.get(name)?.id ?? 0) ?? uncopiedIdentity(row.uid, taskIdOf(name) as string);
  for (const name of sameTasks) {
    const [kept, dropped] = [identityIn(ours, name), identityIn(theirs, name)];
    for (const { archive } of [ours, theirs]) joinIdentities(archive, dropped, kept);
  }
}

/** Joins two generations of one archive that the other shows to be parts of one list. Returns the one that is left. */
function joinParts(archive: Archive, ids: [number, number]): number | undefined {
  const order = 'SELECT id FROM lists WHERE id IN (?, ?) ORDER BY left_at IS NULL, active_at';
  const [earlier, later] = archive.column<number>(order, ...ids).map((id) => rowById(archive, id));
  if (!earlier || !later) return undefined;
  const { clashes, sameTasks } = compare(contentsOf(archive, earlier), contentsOf(archive, later), false);
  // Two that share a task are apart for a reason of which the other archive knows nothing.
  if (clashes || sameTasks.length > 0) return undefined;
  // A record with no copy would take none of the other's files.
  if (earlier.withheld && filesOf(archive, later.id).size > 0) return undefined;
  rejoin(archive, later, earlier);
  return earlier.id;
}

/** Whether two generations are still there and do not clash. A part that has been joined to one may have brought a clash. */
function stillAgree(archive: Archive, ourId: number, other: Archive, theirId: number): boolean {
  const [ours, theirs] = [rowById(archive, ourId), rowById(other, theirId)];
  return !!ours && !!theirs && !compare(contentsOf(archive, ours), contentsOf(other, theirs), false).clashes;
}

/** For each of the other archive's generations of a name, by id, the one that this archive has of it, if any. */
export function findTwins(archive: Archive, other: Archive, name: string): Map<number, number> {
  const ourLives = rowsOf(archive, name).map((row) => contentsOf(archive, row));
  const theirLives = ourLives.length > 0 ? rowsOf(other, name).map((row) => contentsOf(other, row)) : [];
  const isTodos = ({ row }: Contents) => row.source === 'todos';
  const isOnlyLife = [ourLives, theirLives].every((lives) => lives.filter((life) => !isTodos(life)).length === 1);
  const pairs = ourLives.flatMap((ours) =>
    theirLives
      .filter((theirs) => isTodos(theirs) === isTodos(ours))
      .map((theirs): Pair => ({ ours, theirs, ...compare(ours, theirs, isOnlyLife && !isTodos(ours)) })),
  );
  for (const pair of pairs) joinSameTasks(pair);
  const candidates = pairs
    .filter(({ likeness, clashes }) => likeness > 0 && !clashes)
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ ours, theirs, sameTasks }) => ({ ours: ours.row.id, theirs: theirs.row.id, sameTasks }));

  const twins = new Map<number, number>();
  const theirTwinOf = (ours: number) => [...twins].find(([, id]) => id === ours)?.[0];
  for (const { ours, theirs } of candidates)
    if (!twins.has(theirs) && theirTwinOf(ours) === undefined) twins.set(theirs, ours);
  // What is left over on either side may be another part of a list that has been paired. Words alone do not show that.
  for (const { ours, theirs } of candidates.filter(({ sameTasks }) => sameTasks.length > 0)) {
    const [ourPart, theirPart] = [twins.get(theirs), theirTwinOf(ours)];
    if ((ourPart === undefined) === (theirPart === undefined) || !stillAgree(archive, ours, other, theirs)) continue;
    if (ourPart !== undefined) twins.set(theirs, joinParts(archive, [ourPart, ours]) ?? ourPart);
    if (theirPart === undefined) continue;
    const joined = joinParts(other, [theirPart, theirs]) ?? theirPart;
    twins.delete(theirPart);
    twins.set(joined, ours);
  }
  return twins;
}
