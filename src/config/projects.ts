import path from 'node:path';
import { unique } from '../model/collections.ts';
import { ABSENT, ignoringErrors } from '../model/errors.ts';
import type { Files } from '../system/system.ts';
import { absolute, realPath } from './paths.ts';

const UNSEEN = [...ABSENT, 'EACCES', 'EPERM'];

/** The folders that count as a project: the path as given, where it links to, and its git worktrees. */
export function projectFolders(fs: Files, given: string, home: string): string[] {
  const folder = absolute(given, home);
  const registry = `${folder}/.git/worktrees`;
  const worktrees = (ignoringErrors(UNSEEN, () => fs.readdirSync(registry)) ?? []).flatMap((name) => {
    const gitFile = ignoringErrors(UNSEEN, () => fs.readFileSync(`${registry}/${name}/gitdir`, 'utf8').trim());
    return gitFile?.endsWith('/.git') ? path.dirname(path.resolve(registry, name, gitFile)) : [];
  });
  return unique([folder, realPath(fs, folder)], worktrees);
}
