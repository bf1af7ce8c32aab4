import { codeOf, Failure, ignoringErrors } from '../model/errors.ts';
import { lstatIfPresent, namesIn } from '../system/files.ts';
import { type Claude, listDir, tasksDir } from './layout.ts';

/**
 * What a folder in the staging area holds. After a crash, `staged` lists go back, while `trash` and half-built `new`
 * lists are removed.
 */
type Role = 'staged' | 'trash' | 'new';

/** Inside `tasks/`, so that a rename to or from it is atomic wherever that is mounted or linked. */
export const stagingDir = (claude: Claude): string => `${tasksDir(claude)}/.taskkeeper`;

function checkedStaging(claude: Claude): string {
  const dir = stagingDir(claude);
  if (lstatIfPresent(claude.sys.fs, dir)?.isDirectory() === false) {
    throw new Failure(`${dir} is not a plain folder. taskkeeper needs that name for its work: move it away.`);
  }
  return dir;
}

/** Makes a folder in the staging area, and the area itself, which Claude Code's sweep may have taken. */
export function makeStagingFolder(claude: Claude, role: Role): string {
  const folder = `${checkedStaging(claude)}/${role}-${Math.random().toString(36).slice(2)}`;
  claude.sys.fs.mkdirSync(folder, { recursive: true });
  return folder;
}

export function stagingFolders(claude: Claude, ...roles: Role[]): string[] {
  const dir = checkedStaging(claude);
  return namesIn(claude.sys.fs, dir)
    .filter((name) => roles.some((role) => name.startsWith(`${role}-`)))
    .map((name) => `${dir}/${name}`)
    .filter((path) => lstatIfPresent(claude.sys.fs, path)?.isDirectory());
}

/** Turns a folder of staged lists into trash. This rename is the point after which they are removed. */
export function commitToTrash(claude: Claude, staged: string): string {
  const trash = staged.replace(/staged(-\w*)$/, 'trash$1');
  claude.sys.fs.renameSync(staged, trash);
  return trash;
}

/** Renames a directory into `tasks/`. False where the name is taken; a list is never overwritten. */
export function moveIntoTasks(claude: Claude, from: string, name: string): boolean {
  if (lstatIfPresent(claude.sys.fs, listDir(claude, name))) return false;
  try {
    claude.sys.fs.renameSync(from, listDir(claude, name));
    return true;
  } catch (error) {
    if (['ENOTEMPTY', 'EEXIST'].includes(codeOf(error))) return false;
    throw error;
  }
}

export function removeStagingIfEmpty(claude: Claude): void {
  ignoringErrors(['ENOENT', 'ENOTDIR', 'ENOTEMPTY', 'EEXIST'], () => claude.sys.fs.rmdirSync(stagingDir(claude)));
}
