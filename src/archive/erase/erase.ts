import type { Generation } from '../../model/generation.ts';
import { kindOf } from '../../model/list-name.ts';
import { isInside } from '../../model/project.ts';
import { LOG_DELAY } from '../../model/session-work.ts';
import { type Task, taskFileName, tasksIn } from '../../model/task.ts';
import type { Archive } from '../db/archive.ts';
import { noteErasure } from '../notes/flags.ts';
import { allBindings, bindingOf, bindingsTo, dropSessions } from '../notes/sessions.ts';
import { addTombstone, FOR_EVER, type TimeSpan } from '../notes/tombstones.ts';
import { printsOf } from '../read/prints.ts';
import { historyOf, tasksOf } from '../read/tasks.ts';
import { dropFile, dropGeneration, filesOf, makeLast } from '../rows/versions.ts';

type Named = Pick<Generation, 'name' | 'sessions'>;

/** Why something is erased, and the latest that it can have been made. */
export interface Occasion {
  upTo: number;
  deliberate: boolean;
}

/** The time in which a generation's tasks were made: between the lives of its name before and after it. */
function lifeSpan(archive: Archive, { id, name, activeAt }: Generation, upTo: number): TimeSpan {
  const others = archive.column<number>(
    "SELECT active_at FROM lists WHERE name = ? AND id != ? AND source != 'todos' AND left_by IS NOT 'overwritten' AND high_id > 0",
    name,
    id,
  );
  const earlier = others.filter((time) => time < activeAt - LOG_DELAY);
  const hasLater = others.some((time) => time > activeAt + LOG_DELAY);
  return { since: Math.max(-1, ...earlier) + 1, until: hasLater ? activeAt + LOG_DELAY : upTo };
}

const scopesOf = ({ name, sessions }: Named) => (kindOf(name) === 'session' ? [name] : [name, ...sessions]);

/** Keeps these tasks from coming back out of transcripts, in the list's name or in that of a session that used it. */
export function buryTasks(
  archive: Archive,
  list: Named,
  tasks: readonly Task[],
  span: TimeSpan,
  deliberate = true,
): void {
  const sessionsUnknown = kindOf(list.name) !== 'session' && list.sessions.length === 0;
  for (const { id, subject } of tasks) {
    for (const scope of scopesOf(list)) addTombstone(archive, { list: scope, id, subject }, span, deliberate);
    addTombstone(archive, { anySession: 'seen', id, subject }, span, deliberate);
    if (sessionsUnknown) addTombstone(archive, { anySession: 'made', id, subject }, span, deliberate);
  }
}

/** Keeps all that a list held in a span from coming back, and drops what the hook noted of it. */
export function buryList(archive: Archive, list: Named, span: TimeSpan, deliberate = true): void {
  for (const scope of scopesOf(list)) addTombstone(archive, { list: scope }, span, deliberate);
  const bound = [...bindingsTo(archive, list.name), ...[bindingOf(archive, list.name) ?? []].flat()];
  dropSessions(
    archive,
    bound.flatMap(({ session, seenAt }) => (seenAt <= span.until ? session : [])),
  );
  noteErasure(archive, list.name);
}

export function buryProject(archive: Archive, folders: readonly string[], at: number): void {
  for (const project of folders) addTombstone(archive, { project }, { since: 0, until: at });
  for (const { session, list, project } of allBindings(archive)) {
    if (!project || !folders.some((folder) => isInside(project, folder))) continue;
    dropSessions(archive, [session]);
    noteErasure(archive, list);
  }
}

const everyVersion = (archive: Archive, id: number) => tasksIn(historyOf(archive, id));

/** Buries the tasks of a generation. A todo has no id, and is written again with each change to its list. */
function buryVersions(
  archive: Archive,
  generation: Generation,
  tasks: readonly Task[],
  { upTo, deliberate }: Occasion,
): void {
  if (generation.source !== 'todos')
    buryTasks(archive, generation, tasks, lifeSpan(archive, generation, upTo), deliberate);
  else for (const { subject } of tasks) addTombstone(archive, { list: generation.name, subject }, FOR_EVER, deliberate);
}

/** Erases a generation, inside `archive.write`. `scrub` must follow. */
export function eraseGeneration(archive: Archive, generation: Generation, occasion: Occasion): void {
  buryVersions(archive, generation, everyVersion(archive, generation.id), occasion);
  buryList(archive, generation, lifeSpan(archive, generation, occasion.upTo), occasion.deliberate);
  addTombstone(archive, { uid: generation.uid }, FOR_EVER, occasion.deliberate);
  for (const { print } of occasion.deliberate ? printsOf(archive, generation) : [])
    addTombstone(archive, { print, takes: 'list' }, FOR_EVER);
  dropGeneration(archive, generation.id);
}

/** Erases one task, with the todo file that it was converted from and an editor's copies of its file. `scrub` must follow. */
export function eraseTask(
  archive: Archive,
  generation: Generation,
  task: { id: string; erasesTitle: boolean },
  at: number,
): void {
  const versions = everyVersion(archive, generation.id).filter(({ id }) => id === task.id);
  buryVersions(archive, generation, versions, { upTo: at, deliberate: true });
  const uid = tasksOf(archive, generation.id).find(({ id }) => id === task.id)?.uid;
  if (uid) addTombstone(archive, { uid }, FOR_EVER);
  for (const { id, print } of printsOf(archive, generation))
    if (id === task.id) addTombstone(archive, { print, takes: 'task' }, FOR_EVER);
  archive.run('UPDATE lists SET erased_tasks = erased_tasks + 1 WHERE id = ?', generation.id);
  const holdsIt = new RegExp(
    `^\\W*${taskFileName(task.id).replace('.', '\\.')}${generation.source === 'todos' ? '|^todos/' : ''}`,
  );
  for (const file of filesOf(archive, generation.id).values()) if (holdsIt.test(file.name)) dropFile(archive, file.id);
  for (const session of generation.sessions) addTombstone(archive, { titleOf: session }, FOR_EVER);
  if (task.erasesTitle) {
    const titled = archive.column<string>(
      'SELECT name FROM lists WHERE title = ? AND sessions = ?',
      generation.title,
      JSON.stringify(generation.sessions),
    );
    for (const name of titled) noteErasure(archive, name);
    archive.run(
      "UPDATE lists SET title = '' WHERE title = ? AND sessions = ?",
      generation.title,
      JSON.stringify(generation.sessions),
    );
  }
  noteErasure(archive, generation.name);
}

/** Erases what was copied of a generation after one of its versions, and keeps its record. `scrub` must follow. */
export function eraseVersionsAfter(archive: Archive, { id, name }: Generation, keptUpTo: number): void {
  for (const file of filesOf(archive, id).values()) {
    const last = archive.get<{ id: number; content: Buffer; mtime: number; mode: number }>(
      'SELECT id, content, mtime, mode FROM versions WHERE file_id = ? AND mtime <= ? ORDER BY id DESC',
      file.id,
      keptUpTo,
    );
    if (!last) dropFile(archive, file.id);
    else {
      archive.run(
        'DELETE FROM tasks WHERE file_id = ? AND (SELECT mtime FROM versions WHERE id = version_id) > ?',
        file.id,
        keptUpTo,
      );
      archive.run('DELETE FROM versions WHERE file_id = ? AND mtime > ?', file.id, keptUpTo);
      makeLast(archive, [file.id, id, last.id], { ...last, name: file.name });
    }
  }
  archive.run('UPDATE lists SET withheld = 1, unvetted = NULL, title = iif(?, title, NULL) WHERE id = ?', keptUpTo, id);
  noteErasure(archive, name);
}
