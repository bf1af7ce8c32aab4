// Whether an archive or a backup holds all that another backup does, by content.

import { once } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import { sharesProject } from '../../model/origin.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import { findForgotten } from '../erase/apply-tombstones.ts';
import { isBookkeeping } from '../notes/forgotten.ts';
import { allMarks, lacksPinOf, markOn, supersedesMarksOf } from '../notes/marks.ts';
import { assignedBindings, type Binding, bindingOf } from '../notes/sessions.ts';
import type { Tombstones } from '../notes/tombstones.ts';
import {
  allTombstones,
  mayBeRequest,
  tombstonesByHash,
  tombstonesExcusing,
  tombstonesFor,
} from '../notes/tombstones.ts';
import { placedRecords, recordsOf } from '../read/generations.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { rowById, rowsOf } from '../rows/list-rows.ts';
import { movedFiles } from '../rows/moved-files.ts';
import { uncopiedIdentity } from '../rows/open-tasks.ts';
import type { Unvetted } from '../rows/unvetted.ts';
import { hasVersionAfter, unvettedGenerations } from '../rows/unvetted.ts';
import { holdsVersion } from '../rows/versions.ts';
import { withArchiveToRead } from './other-archive.ts';

/** Each version of each task, with the time of the task's dismissal or of its undoing. */
const MARKED_VERSIONS = `SELECT files.id, lists.name AS list, files.name, content, at
  FROM tasks CROSS JOIN marks ON marks.kind = 'closed' AND marks.subject = identity
  CROSS JOIN files ON files.id = tasks.file_id CROSS JOIN lists ON lists.id = files.list_id
  CROSS JOIN versions ON versions.file_id = files.id`;

interface MarkedVersion {
  id: number;
  list: string;
  name: string;
  content: Buffer;
  at: number;
}

/** The files of a backup whose tasks have an earlier mark in `holder`, or none. Identities differ between archives, so bytes tell the task. */
function filesWithLostMarks(holder: Archive, backup: Archive): number[] {
  const keyOf = ({ list, name, content }: MarkedVersion) => `${list}/${name}/${content.toString('latin1')}`;
  const held = Map.groupBy(holder.all<MarkedVersion>(MARKED_VERSIONS), keyOf);
  return backup
    .all<MarkedVersion>(MARKED_VERSIONS)
    .flatMap((version) => (held.get(keyOf(version))?.some(({ at }) => at >= version.at) ? [] : version.id));
}

/** Whether `holder` lacks a mark on a task of a list that a rule forbids copying. Such a task is told by its list's name and its id. */
function lacksMarksWithoutCopy(holder: Archive, backup: Archive, erased: Tombstones): boolean {
  const marks = backup.all<{ name: string; uid: string; subject: string; at: number }>(
    `SELECT name, uid, subject, at FROM lists CROSS JOIN marks ON marks.kind = 'closed' AND subject > uid || '-' AND subject < uid || '.'
     WHERE withheld`,
  );
  return marks.some(({ name, uid, subject, at }) => {
    const id = subject.slice(uid.length + 1);
    const identities = rowsOf(holder, name).flatMap((row) => [
      uncopiedIdentity(row.uid, id),
      ...holder.column<string>('SELECT identity FROM tasks WHERE list_id = ? AND number = ?', row.id, Number(id)),
    ]);
    const isHeld = [subject, ...identities].some((identity) => (markOn(holder, 'closed', identity)?.at ?? -1) >= at);
    return !isHeld && !erased.has({ uid });
  });
}

/** Whether `holder` has no project for a name, of which the backup knows one. */
function lacksProjects(holder: Archive, backup: Archive): boolean {
  const unplaced = holder.column<string>("SELECT name FROM lists GROUP BY name HAVING min(projects = '[]')");
  const sql = `SELECT 1 FROM lists WHERE projects != '[]' AND high_id > 0 AND name ${AMONG}`;
  return backup.get(sql, JSON.stringify(unplaced)) !== undefined;
}

/** Whether `holder` takes for copied under a rule what the backup had from before that rule. */
function misdatesCopies(holder: Archive, backup: Archive): boolean {
  return [...unvettedGenerations(holder)].some(([id, rules]) => {
    const name = rowById(holder, id)?.name ?? '';
    const holdsEarlierCopy = (row: ListRow) => {
      const noted: Unvetted = JSON.parse(row.unvetted ?? '{}');
      return Object.entries(rules).some(([key, time]) => !(key in noted) && hasVersionAfter(backup, row.id, time));
    };
    return rowsOf(holder, name).length === 1 && rowsOf(backup, name).some(holdsEarlierCopy);
  });
}

function holdsAllIn(holder: Archive, backup: Archive, erased: Tombstones): boolean {
  const moved = once(() => movedFiles(backup, holder));
  const excused = once(
    () => new Set([...findForgotten(backup, erased).map(({ file }) => file), ...moved()].map(({ id }) => id)),
  );
  const holdsFilesOf = ([listId, list]: [number, string]) =>
    backup
      .all<{ id: number; name: string; content: Buffer }>(
        'SELECT files.id, name, content FROM files JOIN versions ON file_id = files.id WHERE list_id = ?',
        listId,
      )
      .every((version) => isBookkeeping(version) || holdsVersion(holder, list, version) || excused().has(version.id));
  // A `delete` rule may rest on a project that nothing else shows any more.
  const holdsProjectOf = (record: Generation) => {
    const { id, name, uid, copied, projects, assignedAt = 0 } = record;
    const hasItOrLater = (own: Generation) =>
      (own.assignedAt ?? 0) > assignedAt ||
      ((own.assignedAt ?? 0) === assignedAt && (projects.length === 0 || sharesProject(own, record)));
    return (
      (copied && !assignedAt) ||
      erased.has({ uid }) ||
      recordsOf(holder, name).some(hasItOrLater) ||
      moved().some(({ listId }) => listId === id)
    );
  };
  const holdsAssignmentOf = ({ session, list, assignedAt = 0 }: Binding) =>
    (bindingOf(holder, session)?.assignedAt ?? 0) >= assignedAt ||
    [session, list].some((name) => tombstonesFor(holder, { list: name }).length > 0);
  const holdsMarks = () =>
    allMarks(backup).every(({ kind, subject }) => kind !== 'pin' || !lacksPinOf(holder, backup, subject)) &&
    !lacksMarksWithoutCopy(holder, backup, erased) &&
    filesWithLostMarks(holder, backup).every((id) => excused().has(id));
  return (
    placedRecords(backup).every(holdsProjectOf) &&
    assignedBindings(backup).every(holdsAssignmentOf) &&
    !lacksProjects(holder, backup) &&
    !misdatesCopies(holder, backup) &&
    (supersedesMarksOf(holder, backup) || holdsMarks()) &&
    allTombstones(backup).every((one) => !mayBeRequest(one) || tombstonesByHash(holder, one.hash).length > 0) &&
    backup.rows<[number, string]>('id, name', 'lists').every(holdsFilesOf)
  );
}

/** Whether `holder` has every version, mark, assignment and request to erase that can be read in a backup, less what `archive` has erased. */
export const covers = (holder: Archive, backupFile: string, archive: Archive): boolean =>
  withArchiveToRead(backupFile, archive.home, ({ copy }) =>
    holdsAllIn(holder, copy, tombstonesExcusing(archive, copy)),
  ) ?? true;
