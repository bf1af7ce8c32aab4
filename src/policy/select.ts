import { Failure } from '../model/errors.ts';
import { globMatcher } from '../model/glob.ts';
import type { Matchable } from '../model/list.ts';
import type { Request } from '../model/plan.ts';
import type { Filter } from '../model/policy.ts';
import { isInside } from '../model/project.ts';
import type { Reason } from '../model/reasons.ts';

/** How a list stands to a project: all of its projects are inside, some are, none is, or none is known. */
export function relationToProject(list: Pick<Matchable, 'projects'>, folders: readonly string[]) {
  if (list.projects.length === 0) return 'unknown';
  const inside = list.projects.filter((project) => folders.some((folder) => isInside(project, folder))).length;
  if (inside === 0) return 'outside';
  return inside === list.projects.length ? 'inside' : 'shared';
}

/** Whether a list passes a filter. A shared list passes for any of its projects. */
export function matchesFilter(list: Matchable, { kind, project, state }: Filter): boolean {
  if (kind && list.kind !== kind) return false;
  if (project && !['inside', 'shared'].includes(relationToProject(list, project))) return false;
  return !state || list.state === state;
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
      if (/[*?[{]/.test(pattern)) return [...known].filter(globMatcher(pattern));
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
  const relation = project ? relationToProject(list, project) : 'inside';
  if (relation === 'inside') return undefined;
  return { code: relation === 'outside' ? 'not-selected' : `project-${relation}` };
}
