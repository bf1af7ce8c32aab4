import { allGenerations, defaultGeneration } from '../../archive/generations.ts';
import { pinnedNames } from '../../archive/pins.ts';
import { groupBy } from '../../model/collections.ts';
import type { Generation, InspectedList, Matchable } from '../../model/list.ts';
import { kindOf } from '../../model/list.ts';
import { chooseNames, matchesFilter } from '../../policy/select.ts';
import type { Context } from '../context.ts';
import { inspect } from './inspect.ts';
import type { Inventory } from './inventory.ts';
import { takeInventory } from './inventory.ts';
import type { Selection } from './selection.ts';

/** A name that is on disk, in the archive, or both. The disk speaks for it where it can. */
export interface KnownList extends Matchable {
  disk: InspectedList | undefined;
  generations: readonly Generation[];
  /** The generation that its bare name means. */
  copy: Generation | undefined;
}

function knownList(name: string, disk: InspectedList | undefined, generations: readonly Generation[] = []): KnownList {
  const copy = defaultGeneration(generations);
  const projects = disk?.projects.length ? disk.projects : (copy?.projects ?? []);
  return { name, kind: kindOf(name), state: (disk ?? copy)?.state ?? 'empty', projects, disk, generations, copy };
}

/** The lists that a selection chooses, on disk or archived, each inspected. */
export function chooseLists(ctx: Context, selection: Selection): { lists: KnownList[]; inventory: Inventory } {
  const { patterns = [], allowPrefixes } = selection;
  const inventory = takeInventory(ctx);
  const onDisk = new Map(inventory.lists.map((list) => [list.name, list]));
  const archived = groupBy(allGenerations(ctx.archive), ({ name }) => name);
  inventory.origins.recall(archived);
  const known = new Set([
    ...onDisk.keys(),
    ...archived.keys(),
    ...(patterns.length > 0 ? pinnedNames(ctx.archive) : []),
  ]);
  const lists = [...(patterns.length > 0 ? chooseNames(patterns, known, allowPrefixes) : known)].map((name) => {
    const list = onDisk.get(name);
    return knownList(name, list && inspect(ctx, inventory, list), archived.get(name));
  });
  return { lists: lists.filter((list) => matchesFilter(list, selection)), inventory };
}
