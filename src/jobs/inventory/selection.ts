import { pinnedNames } from '../../archive/notes/marks.ts';
import {
  allGenerations,
  allRecords,
  archivedNames,
  generationsNamed,
  generationsOf,
  isArchived,
  recordsNamed,
} from '../../archive/read/generations.ts';
import { listNames } from '../../claude/lists.ts';
import { once } from '../../model/collections.ts';
import { Failure } from '../../model/errors.ts';
import type { Generation, LabelledGeneration } from '../../model/generation.ts';
import { defaultGeneration } from '../../model/generation.ts';
import { isGlob } from '../../model/glob.ts';
import type { Filter } from '../../model/policy.ts';
import type { Names } from '../../policy/choose-names.ts';
import { chooseNames, splitGeneration } from '../../policy/choose-names.ts';
import { matchesFilter } from '../../policy/select.ts';
import type { Context } from '../context.ts';

/** The selectors of a command. Without patterns, every list is chosen. */
export interface Selection extends Filter {
  patterns?: readonly string[] | undefined;
  allowPrefixes?: boolean | undefined;
}

/** The names that are in the archive, on disk or pinned. */
export function knownNames(ctx: Context): Names {
  const others = once(() => new Set([...listNames(ctx), ...pinnedNames(ctx.archive)]));
  const all = once(() => new Set([...others(), ...archivedNames(ctx.archive)]));
  return {
    has: (name) => isArchived(ctx.archive, name) || others().has(name),
    [Symbol.iterator]: () => all().values(),
  };
}

export interface ChosenList {
  name: string;
  generation: number | undefined;
}

/** What the patterns of a selection name, or undefined where it has none. Throws for a name that is not there. */
export function listsNamedBy(ctx: Context, { patterns = [], allowPrefixes }: Selection): ChosenList[] | undefined {
  if (patterns.length === 0) return undefined;
  const known = knownNames(ctx);
  return patterns.flatMap((text) => {
    const { pattern, generation } = splitGeneration(text, known);
    return [...chooseNames([pattern], known, allowPrefixes)].map((name) => ({ name, generation }));
  });
}

/** The one list that `NAME`, `NAME@2`, a prefix or a glob means. */
export function chooseOne(ctx: Context, text: string, allowPrefixes = true): ChosenList {
  const [chosen, ...more] = listsNamedBy(ctx, { patterns: [text], allowPrefixes }) ?? [];
  if (!chosen) throw new Failure(`No list matches "${text}". "taskkeeper list" shows them all.`);
  if (more.length > 0) throw new Failure(`"${text}" matches ${more.length + 1} lists, and this takes one.`, 'usage');
  return chosen;
}

export function generationNamed(ctx: Context, name: string, number: number | undefined): Generation {
  const all = generationsOf(ctx.archive, name);
  const generation = number === undefined ? defaultGeneration(all) : all.find((one) => one.generation === number);
  if (generation) return generation;
  if (all.length === 0) throw new Failure(`The archive holds no copy of ${name}.`);
  throw new Failure(`${name} has no generation ${number}; it has ${all.map((one) => one.generation).join(', ')}.`);
}

/**
 * The generations that a selection chooses. A bare name chooses all of its generations, and `NAME@2` one. `load` gives
 * those to choose from, and is told the names if the selection has any.
 */
export function chooseGenerations(
  ctx: Context,
  selection: Selection,
  load = (names?: readonly string[]) => (names ? generationsNamed(ctx.archive, names) : allGenerations(ctx.archive)),
): LabelledGeneration[] {
  const asked = listsNamedBy(ctx, selection);
  const wanted = new Set(asked?.map(({ name, generation = '' }) => `${name}/${generation}`));
  const isChosen = ({ name, generation }: Generation) =>
    !asked || wanted.has(`${name}/`) || wanted.has(`${name}/${generation}`);
  const among = load(asked?.map(({ name }) => name));
  return [...Map.groupBy(among, ({ name }) => name).values()].flatMap((generations) => {
    const defaultCopy = defaultGeneration(generations);
    return generations
      .filter((one) => isChosen(one) && matchesFilter(one, selection))
      .map((one) => Object.assign(one, { label: one === defaultCopy ? one.name : `${one.name}@${one.generation}` }));
  });
}

/** The same, with the records of lists that a rule forbids copying. */
export const chooseRecords = (ctx: Context, selection: Selection): LabelledGeneration[] =>
  chooseGenerations(ctx, selection, (names) => (names ? recordsNamed(ctx.archive, names) : allRecords(ctx.archive)));

/** Whether a selection says anything, so that it may leave some list out. */
export const narrows = ({
  patterns = [],
  project,
  state,
  kind,
}: Omit<Selection, 'project'> & { project?: unknown }): boolean =>
  patterns.length > 0 || (project ?? state ?? kind) !== undefined;

export const matchesSeveral = (ctx: Context, pattern: string): boolean =>
  isGlob(pattern) && chooseNames([pattern], knownNames(ctx)).size > 1;
