import { generationsById } from '../../archive/read/generations.ts';
import { hasVersionAfter, markVetted, type Unvetted, unvettedGenerations } from '../../archive/rows/unvetted.ts';
import { unique } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import type { Rule } from '../../model/policy.ts';
import { planForbiddenErasures } from '../../policy/plan-erasures.ts';
import { forbidsByProject, vettingBy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';
import { deleteRuleWithKey, rulesOf } from '../retention/policy-in-force.ts';

/** The note of a list that was all copied under each `delete` rule on a project. */
export const asIfAllUnvetted = (ctx: Context): Unvetted =>
  Object.fromEntries(
    rulesOf(ctx)
      .filter(forbidsByProject)
      .map(({ key }) => [key, 0]),
  );

/** Plans the erasure of what was copied under a `delete` rule before the list was known to be of the rule's project. */
export function forbiddenCopies(
  ctx: Context,
  rules: readonly Rule[],
  among?: readonly Generation[],
): ErasureDecision[] {
  const unvetted = unvettedGenerations(ctx.archive);
  if (unvetted.size === 0) return [];
  const formerRules = unique([...unvetted.values()].flatMap(Object.keys))
    .filter((key) => !rules.some((rule) => rule.key === key))
    .map((key) => deleteRuleWithKey(ctx, key));
  return planForbiddenErasures(
    among ?? generationsById(ctx.archive, unvetted.keys()),
    unvetted,
    rules,
    formerRules,
  ).filter(({ generation, copiedAfter }) => !copiedAfter || hasVersionAfter(ctx.archive, generation.id, copiedAfter));
}

/** Clears the copies whose project has turned out to be one that no rule forbids, or that are all from before the rule. */
export function passVettedCopies(ctx: Context, rules: readonly Rule[]): void {
  const { archive } = ctx;
  const generations = generationsById(archive, unvettedGenerations(archive).keys());
  const forbidden = new Set(forbiddenCopies(ctx, rules, generations).map(({ generation }) => generation.id));
  const vet = vettingBy(rules);
  const vetted = generations.filter((one) => !forbidden.has(one.id) && vet(one.name, one).untested.length === 0);
  if (vetted.length > 0) archive.write(() => vetted.map(({ id }) => markVetted(archive, id)));
}
