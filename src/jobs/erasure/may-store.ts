import type { MayStore } from '../../archive/notes/forgotten.ts';
import { cluesOfVersions, forgottenExtent, isBookkeeping, namesOf } from '../../archive/notes/forgotten.ts';
import { askedTombstones, everyTombstone } from '../../archive/notes/tombstones.ts';
import { once } from '../../model/collections.ts';
import type { Rule } from '../../model/policy.ts';
import { vettingBy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** The one test that every way into the archive asks: no `delete` rule forbids the list, and the task is not forgotten. */
export function mayStore(ctx: Context, rules: readonly Rule[] = rulesOf(ctx)): MayStore {
  const vet = vettingBy(rules);
  // What only expired here is a list like any other once it is on the disk again.
  const [every, asked] = [everyTombstone(ctx.archive), askedTombstones(ctx.archive)];
  return (list) => {
    const isConcerned = once(() => asked.concern(namesOf(list)));
    return {
      ...vet(list.name, list),
      forgetsWords: (file) => forgottenExtent(every, list, file) !== undefined,
      forgetsFile: (file) =>
        isConcerned() && !isBookkeeping(file) ? forgottenExtent(asked, list, cluesOfVersions([file])) : undefined,
    };
  };
}
