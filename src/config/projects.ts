import path from 'node:path';
import { unique } from '../model/collections.ts';
import { ABSENT, ignoringErrors } from '../model/errors.ts';
import { isGlob } from '../model/glob.ts';
import type { ProjectFilter } from '../model/policy.ts';
import { WINDOWS_PATH } from '../model/project.ts';
import { readText, statIfPresent } from '../system/files.ts';
import type { Files } from '../system/system.ts';
import { absolute, realPath } from './paths.ts';

const UNSEEN = [...ABSENT, 'EACCES', 'EPERM', 'EINVAL', 'ELOOP', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE'];

const exists = (fs: Files, file: string) => ignoringErrors(UNSEEN, () => statIfPresent(fs, file)) !== undefined;

const textIn = (fs: Files, file: string) => ignoringErrors(UNSEEN, () => readText(fs, file))?.trim();

/** The folders that count as a project: the path as given, where it links to, and its git worktrees. */
export function projectFolders(fs: Files, given: string, home: string): string[] {
  if (WINDOWS_PATH.test(given)) return [given];
  const folder = absolute(given, home);
  const registry = `${folder}/.git/worktrees`;
  const worktrees = (ignoringErrors(UNSEEN, () => fs.readdirSync(registry)) ?? []).flatMap((name) => {
    const gitFile = textIn(fs, `${registry}/${name}/gitdir`);
    return gitFile?.endsWith('/.git') ? path.dirname(path.resolve(registry, name, gitFile)) : [];
  });
  return unique([folder, realPath(fs, folder)], worktrees);
}

/** Where a folder is in a linked git worktree: the same place in its repository. */
export function repositoryOf(fs: Files, folder: string): string | undefined {
  if (!path.isAbsolute(folder)) return undefined;
  let root = folder;
  while (root !== '/' && !exists(fs, `${root}/.git`)) root = path.dirname(root);
  const [, gitDir] = /^gitdir: *(.+)/.exec(textIn(fs, `${root}/.git`) ?? '') ?? [];
  // A submodule has such a file too, but no common directory.
  const common = gitDir && textIn(fs, path.resolve(root, gitDir, 'commondir'));
  if (!common) return undefined;
  const shared = path.resolve(root, gitDir, common);
  // A bare repository is a folder of its own, unless it is hidden in the one that holds its worktrees.
  const repository = path.basename(shared).startsWith('.') ? path.dirname(shared) : shared;
  return path.join(repository, path.relative(root, folder));
}

/** What a rule's `project` says, without a look at any folder. */
export function projectAsWritten(given: string, home: string): ProjectFilter & { project: [string] } {
  if (WINDOWS_PATH.test(given)) return { project: [given] };
  const parts = given.replace(/\/+$/, '').split('/');
  const firstGlob = parts.findIndex(isGlob);
  if (firstGlob < 0) return { project: [absolute(given, home)] };
  return {
    project: [absolute(parts.slice(0, firstGlob).join('/') || '/', home)],
    projectGlob: parts.slice(firstGlob).join('/'),
  };
}

/** What a rule's `project` means on this machine. A folder that has the very name of a glob is that folder. */
export function projectOfRule(fs: Files, given: string, home: string): ProjectFilter {
  if (WINDOWS_PATH.test(given) || exists(fs, absolute(given, home)))
    return { project: projectFolders(fs, given, home) };
  const {
    project: [folder],
    projectGlob,
  } = projectAsWritten(given, home);
  return { project: unique([folder, realPath(fs, folder)]), projectGlob, ignoreCase: !exists(fs, folder) };
}
