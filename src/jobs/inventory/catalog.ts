import { allGenerations, defaultGeneration } from '../../archive/generations.ts';
import { pinnedNames } from '../../archive/pins.ts';
import { groupBy } from '../../model/collections.ts';
import { type Generation, type Kind, kindOf, type Matchable, type State } from '../../model/list.ts';
import type { ListEntry } from '../../model/list-entry.ts';
import type { Decision, Policy } from '../../model/plan.ts';
import { expiryOf, plan } from '../../policy/plan.ts';
import { chooseNames, matchesFilter } from '../../policy/select.ts';
import type { Context } from '../context.ts';
import { type DiskList, takeInventory } from './inventory.ts';
import type { Selection } from './selection.ts';

export interface Fates {
  policy: Policy;
  decisions: ReadonlyMap<string, Decision>;
}

/** A name that is on disk, in the archive, or both. The disk speaks for it where it can. */
export class KnownList implements Matchable {
  readonly name: string;
  readonly kind: Kind;
  readonly disk: DiskList | undefined;
  readonly generations: readonly Generation[];
  readonly defaultCopy: Generation | undefined;

  constructor(name: string, disk: DiskList | undefined, generations: readonly Generation[]) {
    this.name = name;
    this.kind = kindOf(name);
    this.disk = disk;
    this.generations = generations;
    this.defaultCopy = defaultGeneration(generations);
  }

  get state(): State {
    return (this.disk ?? this.defaultCopy)?.state ?? 'empty';
  }

  get projects(): readonly string[] {
    return this.disk?.projects.length ? this.disk.projects : (this.defaultCopy?.projects ?? []);
  }

  entry({ policy, decisions }: Fates): ListEntry {
    const decision = decisions.get(this.name);
    const { name, kind, state, projects, disk, defaultCopy } = this;
    const { total = 0, completed = 0 } = disk?.progress.total ? disk.progress : (defaultCopy ?? {});
    const entry: ListEntry = {
      name,
      kind,
      state,
      projects,
      onDisk: disk !== undefined,
      archived: defaultCopy !== undefined,
      generations: this.generations.length,
      title: disk?.title || defaultCopy?.title || disk?.firstSubject || defaultCopy?.firstSubject,
      progress: { total, completed },
      activeAt: disk?.activeAt ?? defaultCopy?.activeAt ?? 0,
    };
    if (disk && decision)
      entry.fate = { action: decision.action, reason: decision.reason, expiresAt: expiryOf(disk, policy) };
    else if (defaultCopy)
      entry.left = {
        at: defaultCopy.leftAt ?? defaultCopy.activeAt,
        by: defaultCopy.leftBy,
        source: defaultCopy.source,
      };
    return entry;
  }
}

const NONE: readonly Generation[] = [];

export function chooseLists(ctx: Context, selection: Selection) {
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
  const lists = [...(patterns.length > 0 ? chooseNames(patterns, known, allowPrefixes) : known)]
    .map((name) => new KnownList(name, onDisk.get(name), archived.get(name) ?? NONE))
    .filter((list) => matchesFilter(list, selection));
  return { lists, inventory };
}

/** The chosen lists, and what a purge would do with them now. */
export function catalog(ctx: Context, selection: Selection, policy: Policy) {
  const { lists, inventory } = chooseLists(ctx, selection);
  const decisions = new Map(plan(inventory, policy, ctx.sys.now()).map((decision) => [decision.list.name, decision]));
  const unreadable = lists.flatMap(({ name, disk }) => (disk?.problem ? { subject: name, message: disk.problem } : []));
  return { lists, fates: { policy, decisions }, problems: [...inventory.problems, ...unreadable] };
}

/** Goes through the lists, and lets go of what was read of each before the next, so that memory stays low. */
export function* releasingEach(lists: readonly KnownList[]): Generator<KnownList> {
  for (const list of lists) {
    yield list;
    list.disk?.release();
  }
}

export const newestFirst = <List extends { activeAt: number }>(lists: List[]): List[] =>
  lists.sort((a, b) => b.activeAt - a.activeAt);
