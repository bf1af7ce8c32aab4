import type { Finding } from '../../model/finding.ts';
import { finding } from '../../model/finding.ts';
import type { RuleUsage } from '../../model/rule-usage.ts';
import { explainUsage } from '../../model/rule-usage.ts';
import { editCommand } from '../../model/shell.ts';
import { ruleUsage } from '../../policy/rule-usage.ts';
import type { Context } from '../context.ts';
import { chooseLists } from '../inventory/catalog.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** What each rule matches, of the lists on disk and in the archive. */
export function usageOfRules(ctx: Context): RuleUsage[] {
  const rules = rulesOf(ctx);
  return rules.length > 0 ? ruleUsage(rules, chooseLists(ctx, {})) : [];
}

export const checkRules = (ctx: Context): Finding[] =>
  usageOfRules(ctx).map((usage) => {
    const subject = `rule ${usage.rule}`;
    const problem = `it ${explainUsage(usage)}`;
    if (!usage.flaw)
      return finding('note', 'rule-matches', subject, problem, 'Nothing is wrong with it.', 'taskkeeper config show');
    const forbids = ctx.config.rules[usage.rule - 1]?.action === 'delete' && usage.flaw.code !== 'shadowed';
    const consequence = forbids ? 'The lists that it is meant for are copied.' : 'It has no effect.';
    return finding('warning', 'rule', subject, problem, consequence, editCommand(ctx.paths.configFile));
  });
