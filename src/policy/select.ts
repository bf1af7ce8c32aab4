import { globMatcher } from '../model/glob.ts';
import type { Matchable } from '../model/list.ts';
import type { Request } from '../model/plan.ts';
import type { Filter, ProjectFilter } from '../model/policy.ts';
import { isInside } from '../model/project.ts';
import type { Reason } from '../model/reasons.ts';

const globs = new WeakMap<ProjectFilter, (path: string) => boolean>();

/** Whether a path below one of a filter's folders, or a folder that it is in, matches the filter's glob. */
function matchesBelow(filter: ProjectFilter, glob: string, below: string): boolean {
  const matches = globs.getOrInsertComputed(filter, () => globMatcher(glob));
  const folders = below.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/'));
  return folders.some((folder) => folder === glob || (folder !== '' && matches(folder)));
}

function isInProject(path: string, filter: ProjectFilter): boolean {
  const { project = [], projectGlob, ignoreCase } = filter;
  return project.some((folder) => {
    const inside = ignoreCase ? isInside(path.toLowerCase(), folder.toLowerCase()) : isInside(path, folder);
    return (
      inside &&
      (projectGlob === undefined || matchesBelow(filter, projectGlob, path.slice(folder.length).replace(/^\//, '')))
    );
  });
}

/** How a list stands to a project: all of its projects are inside, some are, none is, or none is known. */
export function relationToProject(
  { projects, worktrees = [] }: Pick<Matchable, 'projects' | 'worktrees'>,
  filter: ProjectFilter,
) {
  if (projects.length === 0) return 'unknown';
  const countInside = (paths: readonly string[]) => paths.filter((path) => isInProject(path, filter)).length;
  const [inside, worktreesInside] = [countInside(projects), countInside(worktrees)];
  // A worktree counts as its repository, and can still be named by its own path.
  const allWorktrees = worktreesInside === worktrees.length && worktreesInside >= projects.length;
  if (inside === projects.length || allWorktrees) return 'inside';
  return inside + worktreesInside === 0 ? 'outside' : 'shared';
}

/** Whether a list passes a filter. A shared list passes for any of its projects. */
export function matchesFilter(list: Matchable, filter: Filter): boolean {
  if (filter.kind && list.kind !== filter.kind) return false;
  if (filter.project && !['inside', 'shared'].includes(relationToProject(list, filter))) return false;
  return !filter.state || list.state === filter.state;
}

/** Why a request's selectors leave something out, if they do. One project's request does not reach what it shares. */
export function whyNotSelected(list: Matchable, { names, project, kind, state }: Request): Reason | undefined {
  if (names?.has(list.name) === false || !matchesFilter(list, { kind, state })) return { code: 'not-selected' };
  const relation = project ? relationToProject(list, { project }) : 'inside';
  if (relation === 'inside') return undefined;
  return { code: relation === 'outside' ? 'not-selected' : `project-${relation}` };
}
