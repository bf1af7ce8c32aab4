import type { MayStore } from '../../archive/notes/forgotten.ts';
import { cluesOfVersions, forgottenExtent, isBookkeeping, namesOf } from '../../archive/notes/forgotten.ts';
import { askedTombstones, everyTombstone } from '../../archive/notes/tombstones.ts';
import { namedRecords } from '../../archive/read/generations.ts';
import { once } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import type { Rule } from '../../model/policy.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { carriedFromOf, parseTask, taskIdOf } from '../../model/task.ts';
import { mayCopy, vettingBy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** A carried task names its identity, so it is known in a list that nothing was erased from. Other files are not parsed. */
function carriedIdentityIn({ name, content }: FileCopy): string | undefined {
  const task = content.includes('"restoredFromId"') ? parseTask(name, content) : undefined;
  return task && carriedFromOf(task);
}

export const forbiddenNamedLists = ({ archive }: Context, rules: readonly Rule[]): Generation[] =>
  rules.length > 0 ? namedRecords(archive).filter((list) => !mayCopy(list.name, list, rules)) : [];

/** The one test that every way into the archive asks: no `delete` rule forbids the list, and the task is not forgotten. */
export function mayStore(ctx: Context, rules: readonly Rule[] = rulesOf(ctx)): MayStore {
  const vet = vettingBy(rules);
  // What only expired here is a list like any other once it is on the disk again.
  const [every, asked] = [everyTombstone(ctx.archive), askedTombstones(ctx.archive)];
  const sessionsOfForbiddenLists = once(
    () => new Set(forbiddenNamedLists(ctx, rules).flatMap(({ sessions }) => sessions)),
  );
  return (list) => {
    const { allowed, untested } = vet(list.name, list);
    const isConcerned = once(() => asked.concern(namesOf(list)));
    return {
      // Where the named list that a session used was not known, its tasks were recovered under the session's id.
      allowed: allowed && !(list.source === 'transcript' && sessionsOfForbiddenLists().has(list.name)),
      untested,
      forgetsWords: (file) => forgottenExtent(every, list, file) !== undefined,
      forgottenAmong(files) {
        const forgotten = (sharesErasedFile: boolean) =>
          files.flatMap((file) => {
            const identity = carriedIdentityIn(file);
            if (isBookkeeping(file) || !(identity || isConcerned())) return [];
            const extent = forgottenExtent(
              asked,
              { ...list, sharesErasedFile },
              { ...cluesOfVersions([file]), identity },
            );
            return extent ? { name: file.name, extent } : [];
          });
        const alone = forgotten(false);
        return alone.some(({ name }) => taskIdOf(name)) ? forgotten(true) : alone;
      },
    };
  };
}
