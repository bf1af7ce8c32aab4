// Merges the lists of a private copy of another archive into this one. The copy is changed on the way.

import { isDeepStrictEqual } from 'node:util';
import { greatest } from '../../model/collections.ts';
import { kindOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import { mergeOrigins, misplaces, withoutProjects } from '../../model/origin.ts';
import { stampOf } from '../../model/stamp.ts';
import { taskIdOf } from '../../model/task.ts';
import { isWithinASecond, SECOND } from '../../model/time.ts';
import type { Merged } from '../../model/upkeep.ts';
import type { Archive } from '../db/archive.ts';
import type { MayStore } from '../notes/forgotten.ts';
import { isBookkeeping } from '../notes/forgotten.ts';
import { allMarks, pinnedNames } from '../notes/marks.ts';
import { redirectRemovals } from '../notes/runs.ts';
import { joinCopies } from '../rows/join-copies.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { isStandIn, originOfRow, rowById, rowsOf, setOriginOfRow } from '../rows/list-rows.ts';
import { mergeStoredFile } from '../rows/merge-file.ts';
import { dropMovedFiles } from '../rows/moved-files.ts';
import { recordedOrigins } from '../rows/origins.ts';
import type { Unvetted } from '../rows/unvetted.ts';
import { addUnvetted, mergeUnvetted, noteUnvetted } from '../rows/unvetted.ts';
import type { StoredFile } from '../rows/versions.ts';
import { fileNamed, filesOf } from '../rows/versions.ts';
import {
  dropPinsOfNamesakes,
  mergeLocalTombstones,
  mergeOwnNotes,
  mergeSessions,
  mergeSharedNotes,
} from './merge-notes.ts';
import { findTwins } from './twins.ts';

export interface MergeOptions {
  /** The machine that it is from. Unset where it served this very Claude directory. */
  from: string | undefined;
  /** The name of this machine. */
  here: string;
  /** It is what this archive is rebuilt from, so that all its notes count, and may be fresher than ours. */
  repairing: boolean;
  /** An import of an archive that says it is this machine's, as after the data directory was lost. */
  isOwnImport?: boolean;
  /** Unset for this archive's own remains, whose copies were made under the rules of their day. */
  mayStore: MayStore | undefined;
  /** A note of each `delete` rule on a project, as if all of a list had been copied under it. */
  projectRules?: Unvetted;
  /** This archive was removed, replaced or made anew, and could not heed those rules where it lacked a project that the other has. */
  wasBehind?: boolean;
  now: number;
}

/** A row of `lists` with the columns that only a merge reads. */
type WholeRow = ListRow & {
  machine: string | null;
  active_at: number;
  stamp: string | null;
  erased_tasks: number;
  purge_noticed_at: number | null;
};

const wholeRow = (archive: Archive, id: number) =>
  archive.get<WholeRow>('SELECT * FROM lists WHERE id = ?', id) as WholeRow;

function machineOf({ machine }: WholeRow, { from, here }: MergeOptions): string | null {
  const name = machine ?? from ?? here;
  return name === here ? null : name;
}

/** Adds a generation that only the other archive has, with no files yet. */
function addList(archive: Archive, theirs: WholeRow, options: MergeOptions): ListRow {
  const namesakes = rowsOf(archive, theirs.name);
  // Capture takes it from there, and finds out what has become of it.
  const staysOnDisk = options.repairing && !namesakes.some(({ left_at }) => left_at === null);
  const id = archive.insert('lists', {
    ...theirs,
    id: null,
    uid: namesakes.some(({ uid }) => uid === theirs.uid) ? archive.newUid() : theirs.uid,
    generation: Math.max(theirs.generation, (namesakes[0]?.generation ?? 0) + 1),
    title: theirs.title && null,
    machine: machineOf(theirs, options),
    left_at: theirs.left_at ?? (staysOnDisk ? null : options.now),
    stamp: theirs.withheld ? theirs.stamp : null,
    seen_tick: 0,
    unvetted: null,
  });
  return rowById(archive, id) as ListRow;
}

/** The side that says how a list left the disk. `claude purge` did not take what another machine has done since. */
function witnessOfLeaving(ours: WholeRow, theirs: WholeRow): WholeRow {
  const [earlier, later] = ours.active_at < theirs.active_at ? [ours, theirs] : [theirs, ours];
  if (ours.left_at === null) return ours;
  if (earlier.left_by === 'claude-purge' && !isWithinASecond(earlier.active_at, later.active_at)) return later;
  return ours.left_by ? ours : theirs;
}

function updateList(archive: Archive, id: number, theirs: WholeRow, options: MergeOptions): void {
  const ours = wholeRow(archive, id);
  const { left_by, purge_noticed_at } = witnessOfLeaving(ours, theirs);
  // With this set, no pass takes a mark of `claude purge` on this machine for the end of the list.
  const hasGoneOn = ours.left_at !== null && theirs.active_at > ours.active_at + SECOND;
  const noticedAt = purge_noticed_at ?? ours.purge_noticed_at ?? (hasGoneOn ? options.now : null);
  archive.run(
    `UPDATE lists SET high_id = max(high_id, ?), active_at = max(active_at, ?), erased_tasks = max(erased_tasks, ?),
       machine = min(machine, ?), left_by = ?, purge_noticed_at = ?, dir_id = coalesce(dir_id, ?),
       stamp = iif(withheld, stamp, NULL), left_at = iif(machine IS NULL, left_at, max(left_at, ?))
     WHERE id = ?`,
    ...[theirs.high_id, theirs.active_at, theirs.erased_tasks],
    ...[machineOf(theirs, options), left_by, noticedAt, theirs.dir_id, theirs.left_at ?? options.now, id],
  );
}

/** All that both say of where a list comes from. A list that has a project here keeps it, but for this machine's own `assign`. */
function mergedOrigin(ours: Origin | undefined, theirs: Origin, { repairing, isOwnImport }: MergeOptions): Origin {
  if (!ours) return theirs;
  const { sessions, title, assignedAt } = theirs;
  const takesProjects = ours.projects.length === 0 || repairing || (isOwnImport && assignedAt);
  const taken = takesProjects ? theirs : { projects: [], sessions };
  return mergeOrigins(ours, { ...taken, title: ours.title || title });
}

/** How a file went that the other archive last saw on a disk, and that is not on this one. */
function unseenDeparture(archive: Archive, list: ListRow, name: string, now: number) {
  const wasWiped =
    list.left_at === null && Number(taskIdOf(name)) <= list.watermark && !fileNamed(archive, list.id, name);
  return { gone: wasWiped ? 'wiped' : 'list', goneAt: list.left_at ?? now, endSeen: 0 } as const;
}

/** A session's lists are all of one project, so one that is placed here speaks for the next. A chosen name says nothing. */
function originOfSession(
  archive: Archive,
  name: string,
  theirs: Origin,
  { repairing }: MergeOptions,
): Origin | undefined {
  if (kindOf(name) === 'named' || (repairing && theirs.projects.length > 0)) return undefined;
  const { newest } = recordedOrigins(archive, name, undefined);
  return newest.projects.length > 0 ? { ...newest, title: undefined } : undefined;
}

/** The names, sizes and times of files, by which a list with no copy is known when its folder arrives. */
const stampOfCopies = (files: readonly StoredFile[]) =>
  stampOf(
    '',
    files.map(({ name, content, seenMtime, mode }) => ({
      name,
      size: content.length,
      mtime: seenMtime,
      ctime: 0,
      mode,
    })),
  );

function mergeList(
  archive: Archive,
  other: Archive,
  theirs: WholeRow,
  twin: ListRow | undefined,
  options: MergeOptions,
  merged: Merged,
): void {
  const { name } = theirs;
  const { projectRules = {} } = options;
  const ourOrigin = twin && originOfRow(archive, twin);
  const theirOrigin = originOfRow(other, theirs);
  // A fresh archive and the rescue file have each captured without the record of projects.
  const isRescued = options.repairing && options.mayStore !== undefined;
  const wasMisplaced =
    ourOrigin && options.wasBehind && !isRescued && twin.uid !== theirs.uid && misplaces(ourOrigin, theirOrigin);
  const origin = mergedOrigin(
    wasMisplaced ? withoutProjects(ourOrigin) : (ourOrigin ?? originOfSession(archive, name, theirOrigin, options)),
    ourOrigin && isRescued && misplaces(theirOrigin, ourOrigin) ? withoutProjects(theirOrigin) : theirOrigin,
    options,
  );
  const files = [...filesOf(other, theirs.id).values()];
  const newestMtime = greatest(files, ({ mtime }) => mtime);
  const changesProject = twin && (wasMisplaced || origin.assignedAt !== ourOrigin?.assignedAt);
  // What the other archive holds was copied before the list was in that project, or in spite of that.
  if (changesProject && options.wasBehind)
    addUnvetted(archive, twin, Object.fromEntries(Object.keys(projectRules).map((key) => [key, newestMtime])));
  merged.notes += Number(changesProject || (twin?.projects === '[]' && origin.projects.length > 0));
  // The rescue file has heeded the rules of its day, unless it lacked the list's project.
  const hasHeededRules =
    options.repairing &&
    !theirs.unvetted &&
    (theirOrigin.projects.length === 0 || isDeepStrictEqual(origin.projects, theirOrigin.projects));
  const permission = hasHeededRules ? undefined : options.mayStore?.({ ...origin, name, source: theirs.source });
  if (permission?.allowed === false && (files.length > 0 || !theirs.withheld)) {
    merged.forbidden++;
    // Its project is kept, so that the rule also holds for a copy that does not know it.
    const stamp = theirs.stamp ?? stampOfCopies(files);
    const record = twin ?? addList(archive, { ...theirs, withheld: 1, title: null, stamp }, options);
    setOriginOfRow(archive, record, { ...origin, title: record.title ?? undefined });
    merged.notes += Number(!twin);
    return;
  }
  if (!twin && !options.repairing && theirs.erased_tasks > 0 && files.every(isBookkeeping)) return;
  const list = twin ?? addList(archive, theirs, options);
  if (twin) updateList(archive, twin.id, theirs, options);
  setOriginOfRow(archive, list, twin?.withheld ? { ...origin, title: twin.title ?? undefined } : origin);
  if (permission) noteUnvetted(archive, list, permission.untested);
  else
    mergeUnvetted(
      archive,
      list,
      // A lost row may have noted any rule. What a backup has of it is from before those that the backup does not note.
      { ...(isStandIn(theirs) && projectRules), ...JSON.parse(theirs.unvetted ?? '{}') },
      newestMtime,
      ourOrigin,
    );
  if (options.repairing && list.uid !== theirs.uid) redirectRemovals(other, theirs.uid, list.uid);
  merged[twin ? 'known' : 'lists']++;

  const staysOnDisk = !twin && list.left_at === null;
  for (const file of files) {
    const state =
      file.gone || staysOnDisk ? file : { ...file, ...unseenDeparture(archive, list, file.name, options.now) };
    const { isNewTask, addedVersions } = mergeStoredFile(archive, list.id, other, state, {
      overridesDisk: options.repairing,
    });
    merged.tasks += Number(isNewTask);
    merged.versions += addedVersions;
  }
}

/** Runs inside a transaction. */
export function merge(archive: Archive, other: Archive, options: MergeOptions): Merged {
  const merged: Merged = { lists: 0, known: 0, tasks: 0, versions: 0, forbidden: 0, notes: 0, unpinned: [] };
  const wasEmpty = archive.get('SELECT 1 FROM lists') === undefined;
  const pinsBefore = pinnedNames(archive);
  other.write(() => {
    dropMovedFiles(other, archive);
    if (options.repairing) dropMovedFiles(archive, other);
    const names = other.column<string>('SELECT name FROM lists GROUP BY name ORDER BY min(id)');
    const marked = new Set(allMarks(other).flatMap(({ kind, subject }) => (kind === 'pin' ? subject : [])));
    for (const name of new Set([...names, ...marked])) {
      const twins = findTwins(archive, other, name);
      if (!options.repairing && marked.has(name))
        dropPinsOfNamesakes(archive, other, name, twins, options.from !== undefined);
      for (const { id } of rowsOf(other, name).reverse())
        mergeList(archive, other, wholeRow(other, id), rowById(archive, twins.get(id) ?? -1), options, merged);
    }
  });
  merged.notes += mergeSharedNotes(archive, other, !options.repairing);
  if (options.repairing) mergeOwnNotes(archive, other, wasEmpty);
  if (options.isOwnImport) merged.notes += mergeLocalTombstones(archive, other);
  merged.notes += mergeSessions(archive, other, options.repairing || Boolean(options.isOwnImport));
  joinCopies(archive);
  const pins = pinnedNames(archive);
  return { ...merged, unpinned: [...pinsBefore].filter((name) => !pins.has(name)) };
}
