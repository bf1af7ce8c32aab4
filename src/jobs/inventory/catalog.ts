import { allGenerations, generationsNamed } from '../../archive/generations.ts';
import { groupBy, unique } from '../../model/collections.ts';
import type { Generation, InspectedList, Matchable } from '../../model/list.ts';
import { defaultGeneration, isTeamList, kindOf } from '../../model/list.ts';
import { chooseNames, matchesFilter } from '../../policy/select.ts';
import type { Context } from '../context.ts';
import { inspect } from './inspect.ts';
import type { Inventory } from './inventory.ts';
import { takeInventory } from './inventory.ts';
import type { Selection } from './selection.ts';
import { knownNames } from './selection.ts';

/** A name that is on disk, in the archive, or both. The disk speaks for it where it can. */
export interface KnownList extends Matchable {
  disk: InspectedList | undefined;
  generations: readonly Generation[];
  /** The generation that its bare name means. */
  copy: Generation | undefined;
}

export function knownList(
  name: string,
  disk: InspectedList | undefined,
  generations: readonly Generation[] = [],
): KnownList {
  const copy = defaultGeneration(generations);
  const { projects = [], worktrees } = (disk?.projects.length ? disk : copy) ?? {};
  return {
    name,
    kind: kindOf(name),
    state: (disk ?? copy)?.state ?? 'empty',
    projects,
    worktrees,
    disk,
    generations,
    copy,
  };
}

/**
 * The lists that a selection chooses, on disk or archived, each inspected. The inventory also has any that point to one.
 * With `onDiskOnly`, their copies are not looked up.
 */
export function chooseLists(
  ctx: Context,
  selection: Selection,
  onDiskOnly = false,
): { lists: KnownList[]; inventory: Inventory } {
  const { patterns = [], allowPrefixes } = selection;
  const known = patterns.length > 0 ? knownNames(ctx) : undefined;
  const named = known && [...chooseNames(patterns, known, allowPrefixes)];
  const inventory = takeInventory(ctx, named && unique(named, [...(known ?? [])].filter(isTeamList)));
  const onDisk = new Map(inventory.lists.map((list) => [list.name, list]));
  const archived = groupBy(
    onDiskOnly ? [] : named ? generationsNamed(ctx.archive, named) : allGenerations(ctx.archive),
    ({ name }) => name,
  );
  const lists = [...(named ?? new Set([...onDisk.keys(), ...archived.keys()]))].map((name) => {
    const list = onDisk.get(name);
    return knownList(name, list && inspect(ctx, inventory, list), archived.get(name));
  });
  return { lists: lists.filter((list) => matchesFilter(list, selection)), inventory };
}
