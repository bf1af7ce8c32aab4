import { archivedNames, generationsNamed } from '../../archive/read/generations.ts';
import { listNames } from '../../claude/lists.ts';
import { batches } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import { defaultGeneration } from '../../model/generation.ts';
import type { InspectedList, Matchable } from '../../model/list.ts';
import { kindOf } from '../../model/list-name.ts';
import { chooseNames } from '../../policy/choose-names.ts';
import { matchesFilter } from '../../policy/select.ts';
import type { Context } from '../context.ts';
import type { Evidence } from './evidence.ts';
import { readEvidence } from './evidence.ts';
import { inspectAll } from './inspect.ts';
import type { Inventory } from './inventory.ts';
import { inventoryOf } from './inventory.ts';
import type { Selection } from './selection.ts';
import { knownNames } from './selection.ts';

/** Lists are gone through this many at a time, so that what is known of each is let go at once. */
const PART = 200;

/** A name that is on disk, in the archive, or both. The disk speaks for it where it can. */
export interface KnownList extends Matchable {
  disk: InspectedList | undefined;
  generations: number;
  /** The generation that its bare name means. */
  copy: Generation | undefined;
}

function knownList(name: string, disk: InspectedList | undefined, generations: readonly Generation[] = []): KnownList {
  const copy = defaultGeneration(generations);
  const placed = disk?.projects.length ? disk : copy;
  return {
    name,
    kind: kindOf(name),
    state: (disk ?? copy)?.state ?? 'empty',
    projects: placed?.projects ?? [],
    worktrees: placed?.worktrees,
    disk,
    generations: generations.length,
    copy,
  };
}

/** Goes through the lists on disk and in the archive. */
export class Catalog {
  readonly evidence: Evidence;
  readonly namesOnDisk: readonly string[];
  /** What could not be read, of the lists that have been gone through. */
  readonly problems: Problem[];
  readonly #ctx: Context;

  constructor(ctx: Context) {
    this.#ctx = ctx;
    this.evidence = readEvidence(ctx);
    this.namesOnDisk = listNames(ctx);
    this.problems = [...this.evidence.inUse.problems];
  }

  /** The lists on disk, a part at a time. */
  *inventories(names: Iterable<string> = this.namesOnDisk): Generator<Inventory> {
    for (const part of batches(names, PART)) {
      const inventory = inventoryOf(this.#ctx, this.evidence, part);
      this.problems.push(...inventory.problems);
      yield inventory;
    }
  }

  /** The same, inspected. */
  *onDisk(names?: Iterable<string>): Generator<InspectedList[]> {
    for (const inventory of this.inventories(names)) yield inspectAll(this.#ctx, inventory);
  }

  #copiesOf(names: readonly string[]): Map<string, Generation[]> {
    return Map.groupBy(generationsNamed(this.#ctx.archive, names), ({ name }) => name);
  }

  withCopies(lists: readonly InspectedList[]): KnownList[] {
    const copies = this.#copiesOf(lists.map(({ name }) => name));
    return lists.map((list) => knownList(list.name, list, copies.get(list.name)));
  }

  /** The lists that a selection chooses, those on disk first. */
  *chosen(selection: Selection): Generator<KnownList> {
    const { patterns = [], allowPrefixes } = selection;
    const named = patterns.length > 0 ? chooseNames(patterns, knownNames(this.#ctx), allowPrefixes) : undefined;
    const elsewhere = new Set(named ?? [...archivedNames(this.#ctx.archive), ...this.evidence.pins()]);
    for (const part of this.onDisk(this.namesOnDisk.filter((name) => named?.has(name) !== false))) {
      for (const list of this.withCopies(part)) {
        elsewhere.delete(list.name);
        if (!matchesFilter(list, selection)) continue;
        if (list.disk?.problem) this.problems.push({ subject: list.name, message: list.disk.problem });
        yield list;
      }
    }
    for (const names of batches(elsewhere, PART)) {
      const copies = this.#copiesOf(names);
      yield* names
        .map((name) => knownList(name, undefined, copies.get(name)))
        .filter((list) => matchesFilter(list, selection));
    }
  }
}

export const chooseLists = (ctx: Context, selection: Selection): KnownList[] => [...new Catalog(ctx).chosen(selection)];
