import { Failure } from '../model/errors.ts';
import { globMatcher, isGlob } from '../model/glob.ts';
import type { Matchable } from '../model/list.ts';
import type { Request } from '../model/plan.ts';
import type { Filter, ProjectFilter } from '../model/policy.ts';
import { isInside } from '../model/project.ts';
import type { Reason } from '../model/reasons.ts';

const globs = new WeakMap<ProjectFilter, (path: string) => boolean>();

/** Whether a path below one of a filter's folders, or a folder that it is in, matches the filter's glob. */
function matchesBelow(filter: ProjectFilter, glob: string, below: string): boolean {
  const matches = globs.get(filter) ?? globMatcher(glob);
  globs.set(filter, matches);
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

function byPrefix(prefix: string, known: ReadonlySet<string>, allowPrefixes: boolean): string {
  const lower = prefix.toLowerCase();
  const starting = [...known].filter((name) => name.toLowerCase().startsWith(lower));
  const whole = starting.filter((name) => name.length === prefix.length);
  const [first, second] = whole.length > 0 ? whole : starting;
  if (first === undefined) throw new Failure(`No list is named "${prefix}". "taskkeeper list" shows them all.`);
  if (second !== undefined) {
    const some = starting.slice(0, 5).join(', ') + (starting.length > 5 ? ', …' : '');
    throw new Failure(`"${prefix}" could mean ${starting.length} lists: ${some}. Give more of the name.`, 'usage');
  }
  if (!allowPrefixes) throw new Failure(`With --yes, give the whole name. Did you mean ${first}?`, 'usage');
  return first;
}

/** The names that patterns choose: each is a whole name, a glob or a unique prefix, tried in that order. */
export function chooseNames(
  patterns: readonly string[],
  known: ReadonlySet<string>,
  allowPrefixes = true,
): Set<string> {
  return new Set(
    patterns.flatMap((pattern) => {
      if (known.has(pattern)) return pattern;
      if (pattern.trim() === '') throw new Failure('The name of a list cannot be empty.', 'usage');
      if (isGlob(pattern)) return [...known].filter(globMatcher(pattern));
      return byPrefix(pattern, known, allowPrefixes);
    }),
  );
}

/** Splits `NAME@2`, unless a list has that very name. */
export function splitGeneration(text: string, known: ReadonlySet<string>): { pattern: string; generation?: number } {
  const [, pattern, generation] = (!known.has(text) && /^(.+)@(\d+)$/s.exec(text)) || [];
  return pattern ? { pattern, generation: Number(generation) } : { pattern: text };
}

/** Why a request's selectors leave something out, if they do. One project's request does not reach what it shares. */
export function whyNotSelected(list: Matchable, { names, project, kind, state }: Request): Reason | undefined {
  if (names?.has(list.name) === false || !matchesFilter(list, { kind, state })) return { code: 'not-selected' };
  const relation = project ? relationToProject(list, { project }) : 'inside';
  if (relation === 'inside') return undefined;
  return { code: relation === 'outside' ? 'not-selected' : `project-${relation}` };
}
