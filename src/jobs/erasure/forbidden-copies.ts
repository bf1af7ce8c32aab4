import { generationsById } from '../../archive/read/generations.ts';
import { markVetted, unvettedGenerations } from '../../archive/rows/unvetted.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import type { Rule } from '../../model/policy.ts';
import { planForbiddenErasures } from '../../policy/plan-erasures.ts';
import { vettingBy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';

/** Plans the erasure of what was copied under a `delete` rule before the list was known to be of the rule's project. */
export function forbiddenCopies(ctx: Context, rules: readonly Rule[]): ErasureDecision[] {
  const unvetted = unvettedGenerations(ctx.archive);
  return unvetted.size > 0 ? planForbiddenErasures(generationsById(ctx.archive, unvetted.keys()), unvetted, rules) : [];
}

/** Clears the copies whose project has turned out to be one that no rule forbids. */
export function passVettedCopies(ctx: Context, rules: readonly Rule[]): void {
  const { archive } = ctx;
  const generations = generationsById(archive, unvettedGenerations(archive).keys());
  const vetted = generations.filter((generation) => {
    const { allowed, untested } = vettingBy(rules)(generation.name, generation);
    return allowed && untested.length === 0;
  });
  if (vetted.length > 0) archive.write(() => vetted.map(({ id }) => markVetted(archive, id)));
}
