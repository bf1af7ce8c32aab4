import type { Finding } from '../model/finding.ts';
import { count } from '../model/numbers.ts';
import { command, type Line, type Screen, styled } from './screen.ts';
import { andMore, counted, displayPath, shortName } from './words.ts';

const STYLES = { error: 'red', warning: 'yellow', note: 'dim' } as const;
const PER_CHECK = 3;
/** The check whose notes are facts, with nothing to fix. */
const RULE_COUNTS = 'rule-matches';

export function findingLines(screen: Screen, all: readonly Finding[], verbose: boolean): Line[] {
  const findings = all.filter(({ check }) => check !== RULE_COUNTS);
  const rules = all.flatMap(({ check, subject, problem }) => (check === RULE_COUNTS ? `${subject}: ${problem}.` : []));
  const ruleLines = rules.length > 0 ? [...rules, ''] : [];
  if (findings.length === 0) return [...ruleLines, [styled('green', 'No problems found.')]];
  const bySeverity = (['error', 'warning', 'note'] as const).map((severity) =>
    findings.filter((one) => one.severity === severity),
  );
  const lines = [...Map.groupBy(bySeverity.flat(), ({ check }) => check).values()].flatMap((group) => {
    const shown = verbose ? group : group.slice(0, PER_CHECK);
    const entries = shown.flatMap(({ severity, subject, problem, consequence, fix }): Line[] => [
      [styled(STYLES[severity], `${severity}: `), styled('bold', displayPath(screen, shortName(screen, subject)))],
      `  ${problem.replace(/\.$/, '')}. ${consequence}`,
      command('  Fix: ', fix),
    ]);
    return [...entries, ...andMore(group.length - shown.length, '--verbose shows all'), ''];
  });
  const [errors = 0, warnings = 0, notes = 0] = bySeverity.map((group) => group.length);
  const plural = (amount: number, word: string): [number, string] => [amount, amount === 1 ? word : `${word}s`];
  const fixable = findings.filter((one) => one.fixable).length;
  const total = counted([plural(errors, 'error'), plural(warnings, 'warning'), plural(notes, 'note')]);
  return [
    ...ruleLines,
    ...lines,
    `${total}.${fixable > 0 ? ` "doctor --fix" mends ${count(fixable, 'of them', 'of them')}.` : ''}`,
  ];
}
