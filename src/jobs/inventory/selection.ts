import { allGenerations, archivedNames, generationsOf } from '../../archive/generations.ts';
import { pinnedNames } from '../../archive/pins.ts';
import { listNames } from '../../claude/lists.ts';
import { groupBy } from '../../model/collections.ts';
import { Failure } from '../../model/errors.ts';
import { isGlob } from '../../model/glob.ts';
import type { Generation } from '../../model/list.ts';
import { defaultGeneration } from '../../model/list.ts';
import type { Filter } from '../../model/policy.ts';
import { chooseNames, matchesFilter, splitGeneration } from '../../policy/select.ts';
import type { Context } from '../context.ts';

/** The selectors of a command. Without patterns, every list is chosen. */
export interface Selection extends Filter {
  patterns?: readonly string[] | undefined;
  allowPrefixes?: boolean | undefined;
}

export const knownNames = (ctx: Context): Set<string> =>
  new Set([...listNames(ctx), ...archivedNames(ctx.archive), ...pinnedNames(ctx.archive)]);

export interface ChosenList {
  name: string;
  generation: number | undefined;
}

/** The one list that `NAME`, `NAME@2`, a prefix or a glob means. */
export function chooseOne(ctx: Context, text: string, allowPrefixes = true): ChosenList {
  const known = knownNames(ctx);
  const { pattern, generation } = splitGeneration(text, known);
  const [name, ...more] = chooseNames([pattern], known, allowPrefixes);
  if (name === undefined) throw new Failure(`No list matches "${pattern}". "taskkeeper list" shows them all.`);
  if (more.length > 0) throw new Failure(`"${pattern}" matches ${more.length + 1} lists, and this takes one.`, 'usage');
  return { name, generation };
}

export function generationNamed(ctx: Context, name: string, number: number | undefined): Generation {
  const all = generationsOf(ctx.archive, name);
  const generation = number === undefined ? defaultGeneration(all) : all.find((one) => one.generation === number);
  if (generation) return generation;
  if (all.length === 0) throw new Failure(`The archive holds no copy of ${name}.`);
  throw new Failure(`${name} has no generation ${number}; it has ${all.map((one) => one.generation).join(', ')}.`);
}

/**
 * The archived generations that a selection chooses, each with the name to show it by. A bare name chooses all of its
 * generations, and `NAME@2` one.
 */
export function chooseGenerations(
  ctx: Context,
  selection: Selection,
  among: readonly Generation[] = allGenerations(ctx.archive),
): (Generation & { label: string })[] {
  const { patterns = [], allowPrefixes } = selection;
  const known = patterns.length > 0 ? knownNames(ctx) : new Set<string>();
  const wanted = new Set(
    patterns.flatMap((text) => {
      const { pattern, generation = '' } = splitGeneration(text, known);
      return [...chooseNames([pattern], known, allowPrefixes)].map((name) => `${name}/${generation}`);
    }),
  );
  const chosen = ({ name, generation }: Generation) =>
    patterns.length === 0 || wanted.has(`${name}/`) || wanted.has(`${name}/${generation}`);
  return [...groupBy(among, ({ name }) => name).values()].flatMap((generations) => {
    const defaultCopy = defaultGeneration(generations);
    return generations
      .filter((one) => chosen(one) && matchesFilter(one, selection))
      .map((one) => Object.assign(one, { label: one === defaultCopy ? one.name : `${one.name}@${one.generation}` }));
  });
}

/** Whether a selection says anything, so that it may leave some list out. */
export const narrows = ({ patterns = [], project, state, kind }: Selection): boolean =>
  patterns.length > 0 || (project ?? state ?? kind) !== undefined;

export const matchesSeveral = (ctx: Context, pattern: string): boolean =>
  isGlob(pattern) && chooseNames([pattern], knownNames(ctx)).size > 1;
