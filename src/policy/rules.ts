import { globMatcher } from '../model/glob.ts';
import type { Matchable } from '../model/list.ts';
import { kindOf } from '../model/list-name.ts';
import type { Origin } from '../model/origin.ts';
import { isProjectKnown } from '../model/origin.ts';
import type { Policy, Removal, Retention, Rule } from '../model/policy.ts';
import { matchesFilter, relationToProject } from './select.ts';

const globs = new WeakMap<Rule, (name: string) => boolean>();

export function matchesRule(rule: Rule, list: Matchable): boolean {
  const { name } = rule;
  if (name !== undefined && !globs.getOrInsertComputed(rule, () => globMatcher(name))(list.name)) return false;
  // One project's wish to keep no copy does not reach a list that it shares with another.
  if (rule.action === 'delete' && rule.project && relationToProject(list, rule) !== 'inside') return false;
  return matchesFilter(list, rule);
}

const deleteRuleFor = (list: Matchable, rules: readonly Rule[]) =>
  rules.find((rule) => rule.action === 'delete' && matchesRule(rule, list));

/** The rule that decides on a list: `delete` rules are tested first. */
export const ruleFor = (list: Matchable, rules: readonly Rule[]): Rule | undefined =>
  deleteRuleFor(list, rules) ?? rules.find((rule) => matchesRule(rule, list));

/** The rules that forbid copying a list. None of them matches on state, so any state will do. */
export function rulesForbidding(name: string, { projects, worktrees }: Origin, rules: readonly Rule[]): Rule[] {
  const forbidding = rules.filter(({ action }) => action === 'delete');
  if (forbidding.length === 0) return forbidding;
  const list: Matchable = { name, kind: kindOf(name), projects, worktrees, state: 'open' };
  return forbidding.filter((rule) => matchesRule(rule, list));
}

export const mayCopy = (name: string, origin: Origin, rules: readonly Rule[]): boolean =>
  rulesForbidding(name, origin, rules).length === 0;

export const forbidsByProject = ({ action, project }: { action: Removal; project?: unknown }): boolean =>
  action === 'delete' && project !== undefined;

/** What the rules say of copying a list, and which of them cannot say yet. */
export const vettingBy = (rules: readonly Rule[]) => (name: string, origin: Origin) => ({
  allowed: mayCopy(name, origin, rules),
  untested: rules
    .filter((rule) => forbidsByProject(rule) && (rule.unresolved || !isProjectKnown(origin)))
    .map(({ key }) => key),
});

/** How long a list stays on disk (`Infinity` for ever), and what happens to it then. */
export function retentionOf(
  list: Matchable & { pinned: boolean },
  { period, rules }: Policy,
): Retention & { action: Removal } {
  const rule = ruleFor(list, rules);
  const wanted = list.pinned || rule?.days === 'forever' ? Infinity : (rule?.days ?? period.days);
  const days = Math.min(wanted, period.ceilingDays ?? Infinity);
  return {
    days,
    rule: rule && days === wanted ? rules.indexOf(rule) + 1 : undefined,
    action: rule?.action ?? 'archive',
  };
}
