import { globMatcher, isGlob } from '../model/glob.ts';
import type { Matchable } from '../model/list.ts';
import { kindOf } from '../model/list-name.ts';
import type { Rule } from '../model/policy.ts';
import { isInside } from '../model/project.ts';
import type { RuleUsage } from '../model/rule-usage.ts';
import { matchesRule, ruleFor } from './rules.ts';

/** Whether one rule matches every list that another can. */
function covers(wide: Rule, narrow: Rule): boolean {
  const isPlain = (name: string | undefined): name is string => name !== undefined && !isGlob(name);
  const name =
    [undefined, '*', narrow.name].includes(wide.name) ||
    (isPlain(narrow.name) && globMatcher(wide.name ?? '')(narrow.name));
  const [folder] = narrow.project ?? [];
  const holdsFolder = folder !== undefined && wide.project?.some((own) => isInside(folder, own));
  const sameGlob = wide.projectGlob === narrow.projectGlob && wide.project?.[0] === folder;
  // A `delete` rule leaves the lists that its project shares with another to the rules after it.
  const leavesShared = wide.action === 'delete' && narrow.action !== 'delete';
  const project = !wide.project || (!leavesShared && (wide.projectGlob ? sameGlob : holdsFolder));
  return (
    Boolean(name && project) &&
    [undefined, narrow.kind].includes(wide.kind) &&
    [undefined, narrow.state].includes(wide.state)
  );
}

function flawOf(
  rule: Rule,
  rules: readonly Rule[],
  lists: readonly Matchable[],
  matched: readonly Matchable[],
): RuleUsage['flaw'] {
  const testedFirst = [
    ...rules.filter(({ action }) => action === 'delete'),
    ...rules.filter(({ action }) => action !== 'delete'),
  ];
  const takers = new Set(matched.map((list) => ruleFor(list, rules) as Rule));
  const cover = testedFirst.slice(0, testedFirst.indexOf(rule)).find((other) => covers(other, rule));
  const [taker = cover] = takers;
  if (taker && !takers.has(rule)) return { code: 'shadowed', by: rules.indexOf(cover ?? taker) + 1 };
  if (matched.length > 0) return undefined;

  const { name, kind } = rule;
  if (name !== undefined) {
    const inLowerCase = globMatcher(name.toLowerCase());
    const lookalike = lists.find((list) => inLowerCase(list.name.toLowerCase()) && !globMatcher(name)(list.name));
    if (lookalike) return { code: 'name-case', list: lookalike.name };
    if (/[^\w*?[\]{},!^-]/.test(name)) return { code: 'name-characters' };
    if (kind && !isGlob(name) && kindOf(name) !== kind) return { code: 'name-kind' };
  }
  return rule.ignoreCase ? { code: 'no-folder' } : undefined;
}

/** How many lists each rule matches and decides on, and why it cannot, where that can be told. */
export const ruleUsage = (rules: readonly Rule[], lists: readonly Matchable[]): RuleUsage[] =>
  rules.map((rule, index) => {
    const matched = lists.filter((list) => matchesRule(rule, list));
    return {
      rule: index + 1,
      matches: matched.length,
      decides: matched.filter((list) => ruleFor(list, rules) === rule).length,
      flaw: flawOf(rule, rules, lists, matched),
    };
  });
