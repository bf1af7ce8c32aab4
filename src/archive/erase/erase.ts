// Erases lists and tasks from the archive, and writes their tombstones. All of it runs inside `archive.write`, and `scrub` must follow.

import { isRecord } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import { parseJson } from '../../model/json.ts';
import { isInside } from '../../model/project.ts';
import { LOG_DELAY } from '../../model/session-work.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { identityOf, taskFileName, taskIdOf } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';
import type { Extent, ListClues } from '../notes/forgotten.ts';
import { bury, buryTitle, cluesOfVersions, isBookkeeping, namesOf } from '../notes/forgotten.ts';
import { markOn, mergeMark } from '../notes/marks.ts';
import { allBindings, bindingOf, bindingsTo, dropSessions } from '../notes/sessions.ts';
import type { TimeSpan, TombstoneKind } from '../notes/tombstones.ts';
import { addTombstone } from '../notes/tombstones.ts';
import { tasksOf } from '../read/tasks.ts';
import { rowsOf } from '../rows/list-rows.ts';
import { uncopiedIdentity } from '../rows/open-tasks.ts';
import type { StoredFile } from '../rows/versions.ts';
import {
  buryUnwanted,
  cluesOfFile,
  dropFile,
  dropGeneration,
  dropVersions,
  fileNamed,
  filesOf,
  oweErasure,
} from '../rows/versions.ts';

/** Why something is erased, and the latest that it can have been made. */
export interface Occasion {
  kind: TombstoneKind;
  upTo: number;
  /** The ids of all the generations that go at this time. */
  going?: ReadonlySet<number>;
}

/**
 * The time in which a generation's tasks were made: between the lives of its name before and after it. Another life may
 * have ended within it, on another machine or before a restore, so a task's span starts before it was `firstSeen`.
 */
function lifeSpan(archive: Archive, generation: Generation, upTo: number, firstSeen = generation.activeAt): TimeSpan {
  const { id, name, activeAt } = generation;
  const others = archive.column<number>(
    "SELECT active_at FROM lists WHERE name = ? AND id != ? AND source != 'todos' AND left_by IS NOT 'overwritten' AND high_id > 0",
    name,
    id,
  );
  const earlier = others.filter((time) => time < Math.min(firstSeen, activeAt) - LOG_DELAY);
  const hasLater = others.some((time) => time > activeAt + LOG_DELAY);
  return { since: Math.max(-1, ...earlier) + 1, until: hasLater ? activeAt + LOG_DELAY : upTo };
}

/** Keeps all that was made in a list in a span from coming back out of transcripts, and drops what the hook noted of it. */
function buryName(archive: Archive, list: ListClues, span: TimeSpan): void {
  for (const name of namesOf(list)) addTombstone(archive, { list: name }, 'local', span);
  const bound = [...bindingsTo(archive, list.name), ...[bindingOf(archive, list.name) ?? []].flat()];
  dropSessions(
    archive,
    bound.flatMap(({ session, seenAt }) => (seenAt <= span.until ? session : [])),
  );
}

/** Buries a list that is being deleted from the disk, with those of its files that were never copied. */
export function buryListOnDisk(archive: Archive, list: ListClues, uncopied: readonly FileCopy[], span: TimeSpan): void {
  for (const file of uncopied)
    if (!isBookkeeping(file)) bury(archive, list, cluesOfVersions([file]), { kind: 'asked', extent: 'copy', span });
  buryName(archive, list, span);
}

export function buryProject(archive: Archive, folders: readonly string[], at: number): void {
  for (const project of folders) addTombstone(archive, { project }, 'local', { since: 0, until: at });
  const inProject = allBindings(archive).filter(
    ({ project }) => project && folders.some((folder) => isInside(project, folder)),
  );
  // Their transcripts may name a folder from before a move.
  for (const { session } of inProject) addTombstone(archive, { list: session }, 'local', { since: 0, until: at });
  dropSessions(
    archive,
    inProject.map(({ session }) => session),
  );
}

/** A todo is buried by its words alone, which another in its list may have too. */
const hasTodoWithSameWords = (archive: Archive, { id, source }: Generation, file: StoredFile) =>
  source === 'todos' &&
  archive.get('SELECT 1 FROM tasks WHERE list_id = ? AND subject = ? AND file_id != ?', id, file.subject, file.id) !==
    undefined;

/** Writes the tombstones of one of a generation's files. */
export function buryFile(
  archive: Archive,
  generation: Generation,
  file: StoredFile,
  extent: Extent,
  { kind, upTo, going }: Occasion,
): void {
  const clues = cluesOfFile(archive, file);
  const holders = () => archive.column<number>('SELECT list_id FROM tasks WHERE identity = ?', clues.identity ?? null);
  const leavesCopies =
    extent === 'copy'
      ? holders().some((id) => id !== generation.id && !going?.has(id))
      : hasTodoWithSameWords(archive, generation, file);
  const leftAt = Math.max(generation.leftAt ?? upTo, generation.activeAt) + LOG_DELAY;
  const { madeAt = generation.activeAt } = clues;
  const lookalikesMadeAt = archive.column<number>(
    `SELECT min(mtime) FROM lists CROSS JOIN tasks ON list_id = lists.id CROSS JOIN versions ON versions.file_id = tasks.file_id
     WHERE name = ? AND lists.id != ? AND number = ? AND subject ${AMONG} GROUP BY tasks.file_id`,
    ...[generation.name, generation.id, Number(clues.id ?? 0), JSON.stringify(clues.subjects)],
  );
  const sameWordsUntil = lookalikesMadeAt.length > 0 ? undefined : upTo;
  const span = lifeSpan(archive, generation, upTo, madeAt);
  // Another life's task with this id and subject is not this one.
  for (const time of lookalikesMadeAt) {
    if (time > madeAt + 2 * LOG_DELAY) span.until = Math.min(span.until, time - LOG_DELAY);
    if (time < madeAt - 2 * LOG_DELAY) span.since = Math.max(span.since, time + LOG_DELAY);
  }
  bury(archive, generation, clues, { kind, extent, span, leftAt, sameWordsUntil, leavesCopies });
  if (extent === 'task') for (const session of generation.sessions) addTombstone(archive, { titleOf: session }, kind);
}

export function eraseGeneration(archive: Archive, generation: Generation, occasion: Occasion): void {
  for (const file of filesOf(archive, generation.id).values())
    if (!isBookkeeping(file)) buryFile(archive, generation, file, 'copy', occasion);
  buryName(archive, generation, lifeSpan(archive, generation, occasion.upTo));
  // A record with no copy showed the user no task, so it stands for none in another archive.
  addTombstone(archive, { uid: generation.uid }, generation.copied ? occasion.kind : 'local');
  addTombstone(archive, { erasedFrom: generation.name }, occasion.kind);
  dropGeneration(archive, generation.id);
}

/** A task's file, with an editor's or a sync tool's copies of it and the todo file that it was converted from. */
export function filesWithTask(archive: Archive, generation: Generation, id: string): StoredFile[] {
  const holdsTask = new RegExp(`^\\W*${id}\\.json${generation.source === 'todos' ? '|^todos/' : ''}`);
  const files = filesOf(archive, generation.id);
  const own = files.get(taskFileName(id));
  const clues = own && cluesOfFile(archive, own);
  const [subjects, descriptions] = [new Set<unknown>(clues?.subjects), new Set<unknown>(clues?.descriptions)];
  const isCopy = ({ name, content }: StoredFile) => {
    const fields = taskIdOf(name) ? undefined : parseJson(content);
    return (
      isRecord(fields) && fields.id === id && (subjects.has(fields.subject) || descriptions.has(fields.description))
    );
  };
  return [...files.values()].filter((file) => holdsTask.test(file.name) || isCopy(file));
}

/** Notes that a task is gone from a generation, and takes its words out of the title of its session's lists. */
export function clearTracesOfTask(archive: Archive, { id, title, sessions }: Generation, leaksTitle: boolean): void {
  archive.run('UPDATE lists SET erased_tasks = erased_tasks + 1 WHERE id = ?', id);
  if (!leaksTitle || !title) return;
  const sql = "UPDATE lists SET title = '' WHERE title = ? AND sessions = ? RETURNING name";
  for (const name of archive.column<string>(sql, title, JSON.stringify(sessions)))
    buryTitle(archive, name, title, 'local');
}

/** Erases a copy of a task's file from the other generations that have inherited it. One that has to stay is owed. */
function eraseFromNamesakes(
  archive: Archive,
  { id, name }: Generation,
  { name: fileName, content }: StoredFile,
  held: boolean,
): void {
  for (const row of rowsOf(archive, name)) {
    const twin = row.id === id ? undefined : fileNamed(archive, row.id, fileName);
    if (!twin?.content.equals(content)) continue;
    if (twin.gone && !held) dropFile(archive, twin.id);
    else oweErasure(archive, row.id, fileName, 'copy');
  }
}

/** Erases a task on request. Where it is `held`, on disk or by a pin, it is buried now and its erasure is owed. */
export function eraseTask(
  archive: Archive,
  generation: Generation,
  task: { id: string; erasesTitle: boolean },
  upTo: number,
  held: boolean,
): void {
  for (const file of filesWithTask(archive, generation, task.id)) {
    buryFile(archive, generation, file, 'task', { kind: 'asked', upTo });
    if (held) oweErasure(archive, generation.id, file.name, 'task');
    else dropFile(archive, file.id);
    if (!taskIdOf(file.name)) eraseFromNamesakes(archive, generation, file, held);
  }
  if (!held) clearTracesOfTask(archive, generation, task.erasesTitle);
}

/** Erases the versions of a generation's files that a rule forbade, those after an mtime, and keeps its record. */
export function eraseVersionsAfter(archive: Archive, generation: Generation, keptUpTo: number): void {
  const { id, uid, name, title } = generation;
  // A task that stays on disk stays dismissed or moved.
  for (const task of tasksOf(archive, id)) {
    if (!task.closed) continue;
    const at = markOn(archive, 'closed', identityOf(task))?.at ?? 0;
    mergeMark(archive, { kind: 'closed', subject: uncopiedIdentity(uid, task.id), value: task.closed, at });
  }
  for (const file of filesOf(archive, id).values()) {
    buryUnwanted(archive, generation, file);
    dropVersions(archive, id, file, ({ mtime }) => mtime > keptUpTo);
  }
  if (title && !keptUpTo) buryTitle(archive, name, title, 'local');
  archive.run('UPDATE lists SET withheld = 1, unvetted = NULL, title = iif(?, title, NULL) WHERE id = ?', keptUpTo, id);
}

/** Has the backups let go of a list that erasures have left empty, and keeps its transcript from giving it a title again. */
export function buryEmptiedList(archive: Archive, { uid, name, title, sessions }: Generation): void {
  for (const key of [{ uid }, { erasedFrom: name }]) addTombstone(archive, key, 'local');
  if (!title) return;
  buryTitle(archive, name, title, 'local');
  for (const titleOf of sessions) addTombstone(archive, { titleOf }, 'local');
}
