import { count, number } from './numbers.ts';

export type RuleFlaw =
  | { code: 'shadowed'; by: number }
  | { code: 'name-case'; list: string }
  | { code: 'name-characters' | 'name-kind' | 'no-folder' };

export interface RuleUsage {
  /** From 1. */
  rule: number;
  /** Of the lists on disk and in the archive. */
  matches: number;
  /** Those of them that no other rule takes first. */
  decides: number;
  flaw: RuleFlaw | undefined;
}

export function explainFlaw(flaw: RuleFlaw): string {
  switch (flaw.code) {
    case 'shadowed':
      return `is shadowed: rule ${flaw.by} is tested first, and takes its lists`;
    case 'name-case':
      return `cannot match ${flaw.list}, whose letter case differs from its "name"`;
    case 'name-characters':
      return 'cannot match: Claude Code writes "-" in a list\'s name for all but letters, digits and "_"';
    case 'name-kind':
      return 'cannot match: no list of its "kind" has that "name"';
    case 'no-folder':
      return 'cannot match: there is no such folder as its "project", and no list comes from one';
  }
}

export function explainUsage({ matches, decides, flaw }: RuleUsage): string {
  const taken = decides < matches && !flaw ? `, of which earlier rules take ${number(matches - decides)}` : '';
  return `matches ${count(matches, 'list')}${taken}${flaw ? `, and ${explainFlaw(flaw)}` : ''}`;
}
