import { rejoin } from '../capture/continuity.ts';
import type { Archive } from '../db/archive.ts';
import type { ListRow } from '../rows/list-rows.ts';
import { rowById } from '../rows/list-rows.ts';

// Which generations of the attached archive are this archive's own, as another copy of it or another machine saw them.

/** Some tools copy only the whole seconds of a time. */
export const SAME_VERSION = `our_version.content = their_version.content AND abs(our_version.mtime - their_version.mtime) < 1000`;

const SAME_FILES = `other.files AS their_file JOIN files AS our_file ON our_file.list_id = ours.id AND our_file.name = their_file.name`;

const versionsOfBoth = (match: string) => `SELECT 1 FROM other.versions AS their_version
  JOIN versions AS our_version ON our_version.file_id = our_file.id AND ${match} WHERE their_version.file_id = their_file.id`;

const TASKS_OF_BOTH = `${SAME_FILES} JOIN other.tasks AS their_task ON their_task.file_id = their_file.id
  JOIN tasks AS our_task ON our_task.file_id = our_file.id WHERE their_file.list_id = theirs.id`;

/** A session's list is that session's wherever it is. A name that somebody chose says nothing. */
const LIKENESS = `iif(ours.uid = theirs.uid, 1e9, iif(ours.dir_id = theirs.dir_id, 1e8,
  (SELECT count(*) FROM ${SAME_FILES} WHERE their_file.list_id = theirs.id AND EXISTS (${versionsOfBoth(SAME_VERSION)}))
  + iif(ours.kind = 'named', 0, (SELECT count(*) FROM ${TASKS_OF_BOTH} AND our_task.subject = their_task.subject))))`;

/** Two tasks under one id. Joining such generations would hide one of them. */
const CLASH = `EXISTS (SELECT 1 FROM ${TASKS_OF_BOTH} AND our_task.subject != their_task.subject AND our_task.uid != their_task.uid
  AND NOT EXISTS (${versionsOfBoth('our_version.content = their_version.content')}))`;

/** Joins two generations of one archive that the other shows to be parts of one list. Returns the one that is left. */
function joinParts(archive: Archive, ids: [number, number]): number {
  const clash =
    'SELECT 1 FROM tasks AS a JOIN tasks AS b USING (number) WHERE a.list_id = ? AND b.list_id = ? AND a.subject != b.subject';
  if (archive.get(clash, ...ids)) return ids[0];
  const order = 'SELECT id FROM lists WHERE id IN (?, ?) ORDER BY left_at IS NULL, active_at';
  const [earlier, later] = archive.column<number>(order, ...ids).map((id) => rowById(archive, id)) as [
    ListRow,
    ListRow,
  ];
  rejoin(archive, later, earlier);
  return earlier.id;
}

type Side = 'ourId' | 'theirId';

/** For each generation of one side, the other side's, both by id. Where that is several, `join` makes them one. */
function pairUp(
  archive: Archive,
  [one, other]: [Side, Side],
  join: (ids: [number, number]) => number,
): Map<number, number> {
  const candidates = archive.all<Record<Side, number>>(
    `SELECT theirs.id AS theirId, ours.id AS ourId, ${LIKENESS} AS likeness
     FROM other.lists AS theirs JOIN lists AS ours ON ours.name = theirs.name AND (ours.source = 'todos') = (theirs.source = 'todos')
     WHERE likeness > 0 AND NOT ${CLASH} ORDER BY likeness DESC, theirId, ourId`,
  );
  const twins = new Map<number, number>();
  const taken = new Set<number>();
  for (const mayJoin of [false, true]) {
    for (const { [one]: own, [other]: id } of candidates) {
      const twin = twins.get(own);
      if (taken.has(id) || (twin !== undefined && !mayJoin)) continue;
      taken.add(id);
      twins.set(own, twin === undefined ? id : join([twin, id]));
    }
  }
  return twins;
}

/** Comes before the merge's transaction, which locks the copy. */
export function joinTheirParts(archive: Archive, copy: Archive): void {
  pairUp(archive, ['ourId', 'theirId'], (ids) => copy.write(() => joinParts(copy, ids)));
}

/** Our generation for each of theirs that we have. */
export const findTwins = (archive: Archive): Map<number, number> =>
  pairUp(archive, ['theirId', 'ourId'], (ids) => joinParts(archive, ids));
