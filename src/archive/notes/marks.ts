// What the user has said of a list or a task, and when. Taking a mark back is a mark too, so the later one wins in a merge.

import type { Closed } from '../../model/task.ts';
import { timeFromName } from '../../model/time.ts';
import type { Archive } from '../db/archive.ts';
import { property } from './properties.ts';

export interface Mark {
  /**
   * A `pin` is on a list's name, and `unpinned` names a pin that was taken back or replaced. `closed` is on a task's identity.
   * `migration` has the time of the last run before format 3.
   */
  kind: 'pin' | 'unpinned' | 'closed' | 'migration';
  subject: string;
  /** Null where the mark was taken back. */
  value: 'pinned' | Closed | null;
  at: number;
}

/** Sets a mark. It is dated after the one that it replaces, whatever the clock says. */
export function setMark(archive: Archive, mark: Mark): void {
  archive.run(
    `INSERT INTO marks (kind, subject, value, at) VALUES (@kind, @subject, @value, @at)
     ON CONFLICT DO UPDATE SET value = excluded.value, at = max(excluded.at, at + 1)`,
    mark,
  );
}

/** Takes in a mark from elsewhere, if it is later than ours. At a tie, one that is set wins. Says whether it was taken. */
export function mergeMark(archive: Archive, mark: Mark): boolean {
  const sql = `INSERT INTO marks (kind, subject, value, at) VALUES (@kind, @subject, @value, @at)
    ON CONFLICT DO UPDATE SET value = excluded.value, at = excluded.at
    WHERE (excluded.at, ifnull(excluded.value, '')) > (at, ifnull(value, ''))`;
  return archive.call(sql, (statement) => statement.run(mark)).changes > 0;
}

const MARKS = 'SELECT kind, subject, value, at FROM marks';

export const allMarks = (archive: Archive): Mark[] => archive.all(MARKS);

export const markOn = (archive: Archive, kind: Mark['kind'], subject: string): Mark | undefined =>
  archive.get(`${MARKS} WHERE kind = ? AND subject = ?`, kind, subject);

/**
 * Whether an archive went on from the state in a backup of an earlier format, and was then migrated. Those formats did not
 * record that a mark was taken back, so a mark that only the backup has was undone.
 */
export function supersedesMarksOf(archive: Archive, backup: Archive): boolean {
  const [ours = 0, theirs = 0] = [archive, backup].map((one) => markOn(one, 'migration', '')?.at);
  const hasRun = (from: number, to: number) =>
    archive.get('SELECT 1 FROM runs WHERE at BETWEEN ? AND ?', from, to) !== undefined;
  // A daily backup lacks the pass that made it, and so does an older archive that was put back.
  const madeAt = timeFromName(backup.file.slice(backup.file.lastIndexOf('/')));
  return (
    backup.wasMigratedOnOpening &&
    ours > theirs &&
    property(archive, 'createdAt') === property(backup, 'createdAt') &&
    (madeAt ? hasRun(theirs + 1, madeAt) : theirs === 0 || hasRun(theirs, theirs))
  );
}

export const pinnedNames = (archive: Archive): Set<string> =>
  new Set(archive.column<string>("SELECT subject FROM marks WHERE kind = 'pin' AND value IS NOT NULL"));

export function dropPinMark(archive: Archive, name: string): void {
  archive.run("DELETE FROM marks WHERE kind = 'pin' AND subject = ?", name);
}

/** Names the pin that an archive has on a name. One from an earlier format has no time to be told by. */
function pinIdOf(archive: Archive, name: string): string | undefined {
  const pin = markOn(archive, 'pin', name);
  return pin?.value && pin.at > 0 ? `${name}/${pin.at}` : undefined;
}

/** Whether `other` has taken back the very pin that `archive` has on a name. */
export const hasUndonePin = (other: Archive, archive: Archive, name: string): boolean =>
  markOn(other, 'unpinned', pinIdOf(archive, name) ?? '') !== undefined;

export function setPinned(archive: Archive, name: string, pinned: boolean, at: number): void {
  const replaced = pinIdOf(archive, name);
  if (replaced) setMark(archive, { kind: 'unpinned', subject: replaced, value: null, at });
  setMark(archive, { kind: 'pin', subject: name, value: pinned ? 'pinned' : null, at });
}

/** Whether a backup has a later pin or unpin on a name than an archive does. */
export const lacksPinOf = (archive: Archive, backup: Archive, name: string): boolean =>
  (markOn(archive, 'pin', name)?.at ?? -1) < (markOn(backup, 'pin', name)?.at ?? -1) &&
  !supersedesMarksOf(archive, backup);
