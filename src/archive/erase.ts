import { Failure } from '../model/errors.ts';
import { type Generation, kindOf } from '../model/list.ts';
import { isInside, underHome } from '../model/project.ts';
import { parseTask, type Task, taskFileName } from '../model/task.ts';
import type { Archive } from './archive.ts';
import { historyOf } from './tasks.ts';
import { addTombstone } from './tombstones.ts';

type Named = Pick<Generation, 'name' | 'sessions'>;

/** Keeps these tasks from coming back out of transcripts and todo files. */
export function buryTasks(archive: Archive, list: Named, tasks: readonly Task[], at: number): void {
  for (const { id, subject } of tasks) {
    addTombstone(archive, at, 'task', list.name, subject);
    addTombstone(archive, at, 'glimpsed', id, subject);
    if (kindOf(list.name) !== 'session') addTombstone(archive, at, 'shared', id, subject);
  }
}

/** Keeps all that a list held up to `at` from coming back, and drops the notes that name it. */
export function buryList(archive: Archive, list: Named, at: number): void {
  const shared = kindOf(list.name) === 'session' ? [] : list.sessions;
  for (const name of [list.name, ...shared]) addTombstone(archive, at, 'list', name);
  archive.run('DELETE FROM bindings WHERE list = ? AND seen_at <= ?', list.name, at);
}

export function buryProject(archive: Archive, folders: readonly string[], at: number): void {
  for (const folder of folders) addTombstone(archive, at, 'project', folder);
  const bindings = archive.all<{ session: string; project: string }>(
    'SELECT session, project FROM bindings WHERE project IS NOT NULL',
  );
  for (const { session, project } of bindings) {
    if (!folders.some((folder) => isInside(underHome(project, archive.home), folder))) continue;
    archive.run('DELETE FROM bindings WHERE session = ?', session);
  }
}

/** Deletes the files of a generation whose names match a SQLite GLOB, with all their versions. */
export function dropFiles(archive: Archive, listId: number, glob: string): void {
  const chosen = 'SELECT id FROM files WHERE list_id = ? AND name GLOB ?';
  archive.run(`DELETE FROM versions WHERE file_id IN (${chosen})`, listId, glob);
  archive.run(`DELETE FROM tasks WHERE file_id IN (${chosen})`, listId, glob);
  archive.run(`DELETE FROM files WHERE id IN (${chosen})`, listId, glob);
}

export function dropGeneration(archive: Archive, id: number): void {
  dropFiles(archive, id, '*');
  archive.run('DELETE FROM lists WHERE id = ?', id);
}

const everyVersion = (archive: Archive, id: number) =>
  historyOf(archive, id).flatMap(({ name, content }) => parseTask(name, content) ?? []);

const needScrub = (archive: Archive) => archive.run("INSERT OR IGNORE INTO flags VALUES ('scrub')");

/** Erases a generation, inside `archive.write`. `scrub` must follow. */
export function eraseGeneration(archive: Archive, generation: Generation, upTo: number): void {
  buryTasks(archive, generation, everyVersion(archive, generation.id), upTo);
  buryList(archive, generation, upTo);
  dropGeneration(archive, generation.id);
  needScrub(archive);
}

/** Erases one task, and the legacy todo file that it was converted from. `scrub` must follow. */
export function eraseTask(archive: Archive, generation: Generation, taskId: string, at: number): void {
  const versions = everyVersion(archive, generation.id).filter((task) => task.id === taskId);
  buryTasks(archive, generation, versions, at);
  dropFiles(archive, generation.id, taskFileName(taskId));
  if (generation.source === 'todos') dropFiles(archive, generation.id, 'todos/*');
  // The title is a prompt, which may well be where the task's text came from.
  archive.run("UPDATE lists SET title = '' WHERE id = ?", generation.id);
  needScrub(archive);
}

/**
 * Rewrites the file and empties the WAL if anything was erased, also by a run that was cut short. Deleted rows would
 * otherwise linger in free pages, in the gaps of pages that were rebalanced, and in old WAL frames.
 */
export function scrub(archive: Archive): void {
  if (!archive.get("SELECT 1 FROM flags WHERE name = 'scrub'")) return;
  archive.run('VACUUM');
  if (archive.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy) {
    throw new Failure(
      `What was forgotten is still in the WAL of ${archive.file}, because another program is reading it. Close that program; the next pass or forget finishes the job.`,
    );
  }
  archive.run("DELETE FROM flags WHERE name = 'scrub'");
}
