import { allGenerations, archivedNames, generationsOf, meantBy } from '../archive/generations.ts';
import { pinnedNames } from '../archive/notes.ts';
import { listNames } from '../claude/lists.ts';
import { groupBy } from '../model/collections.ts';
import { Failure } from '../model/errors.ts';
import { type Generation, type Kind, kindOf, type Matchable, type State } from '../model/list.ts';
import type { Decision, Filter, Policy } from '../model/plan.ts';
import type { ListEntry } from '../model/results.ts';
import { expiryOf, plan } from '../policy/plan.ts';
import { chooseNames, passes, splitGeneration } from '../policy/select.ts';
import type { Context } from './context.ts';
import { type DiskList, takeInventory } from './inventory.ts';

/** The selectors of a command. Without patterns, every list is chosen. */
export interface Selection extends Filter {
  patterns?: readonly string[] | undefined;
  allowPrefixes?: boolean | undefined;
}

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
  readonly meant: Generation | undefined;

  constructor(name: string, disk: DiskList | undefined, generations: readonly Generation[]) {
    this.name = name;
    this.kind = kindOf(name);
    this.disk = disk;
    this.generations = generations;
    this.meant = meantBy(generations);
  }

  get state(): State {
    return (this.disk ?? this.meant)?.state ?? 'empty';
  }

  get projects(): readonly string[] {
    return this.disk?.projects.length ? this.disk.projects : (this.meant?.projects ?? []);
  }

  entry({ policy, decisions }: Fates): ListEntry {
    const decision = decisions.get(this.name);
    const { name, kind, state, projects, disk, meant } = this;
    const { total = 0, completed = 0 } = disk?.progress.total ? disk.progress : (meant ?? {});
    const entry: ListEntry = {
      name,
      kind,
      state,
      projects,
      onDisk: disk !== undefined,
      archived: meant !== undefined,
      generations: this.generations.length,
      title: disk?.title || meant?.title || disk?.firstSubject || meant?.firstSubject,
      progress: { total, completed },
      activeAt: disk?.activeAt ?? meant?.activeAt ?? 0,
    };
    if (disk && decision)
      entry.fate = { action: decision.action, reason: decision.reason, expiresAt: expiryOf(disk, policy) };
    else if (meant) entry.left = { at: meant.leftAt ?? meant.activeAt, by: meant.leftBy, source: meant.source };
    return entry;
  }
}

const NONE: readonly Generation[] = [];

export const knownNames = (ctx: Context): Set<string> =>
  new Set([...listNames(ctx), ...archivedNames(ctx.archive), ...pinnedNames(ctx.archive)]);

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
    .filter((list) => passes(list, selection));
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
export function* oneByOne(lists: readonly KnownList[]): Generator<KnownList> {
  for (const list of lists) {
    yield list;
    list.disk?.release();
  }
}

export const newestFirst = <List extends { activeAt: number }>(lists: List[]): List[] =>
  lists.sort((a, b) => b.activeAt - a.activeAt);

/** The one list that `NAME`, `NAME@2`, a prefix or a glob means. */
export function chooseOne(
  ctx: Context,
  text: string,
  allowPrefixes = true,
): { name: string; generation: number | undefined } {
  const known = knownNames(ctx);
  const { pattern, generation } = splitGeneration(text, known);
  const [name, ...more] = chooseNames([pattern], known, allowPrefixes);
  if (name === undefined) throw new Failure(`No list matches "${pattern}". "taskkeeper list" shows them all.`);
  if (more.length > 0) throw new Failure(`"${pattern}" matches ${more.length + 1} lists, and this takes one.`, 'usage');
  return { name, generation };
}

export function generationNamed(ctx: Context, name: string, number: number | undefined): Generation {
  const all = generationsOf(ctx.archive, name);
  const generation = number === undefined ? meantBy(all) : all.find((one) => one.generation === number);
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
    const meant = meantBy(generations);
    return generations
      .filter((one) => chosen(one) && passes(one, selection))
      .map((one) => Object.assign(one, { label: one === meant ? one.name : `${one.name}@${one.generation}` }));
  });
}
