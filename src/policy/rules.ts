import { globMatcher } from '../model/glob.ts';
import type { Matchable } from '../model/list.ts';
import type { Policy, Removal, Retention, Rule } from '../model/policy.ts';
import { matchesFilter, relationToProject } from './select.ts';

const globs = new WeakMap<Rule, (name: string) => boolean>();

function matches(rule: Rule, list: Matchable): boolean {
  if (rule.name !== undefined) {
    const glob = globs.get(rule) ?? globMatcher(rule.name);
    globs.set(rule, glob);
    if (!glob(list.name)) return false;
  }
  // One project's wish to keep no copy does not reach a list that it shares with another.
  if (rule.action === 'delete' && rule.project && relationToProject(list, rule.project) !== 'inside') return false;
  return matchesFilter(list, rule);
}

const deleteRuleFor = (list: Matchable, rules: readonly Rule[]) =>
  rules.find((rule) => rule.action === 'delete' && matches(rule, list));

/** Whether a list may be copied into the archive. */
export const mayCopy = (list: Matchable, rules: readonly Rule[]): boolean => !deleteRuleFor(list, rules);

/** How long a list stays on disk (`Infinity` for ever), and what happens to it then. */
export function retentionOf(
  list: Matchable & { pinned: boolean },
  { period, rules }: Policy,
): Retention & { action: Removal } {
  const rule =
    deleteRuleFor(list, rules) ?? rules.find((candidate) => candidate.action !== 'delete' && matches(candidate, list));
  const wanted = list.pinned || rule?.days === 'forever' ? Infinity : (rule?.days ?? period.days);
  const days = Math.min(wanted, period.ceilingDays ?? Infinity);
  return {
    days,
    rule: rule && days === wanted ? rules.indexOf(rule) + 1 : undefined,
    action: rule?.action ?? 'archive',
  };
}
