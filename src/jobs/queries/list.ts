import type { Archive } from '../../archive/archive.ts';
import { generationsNamed } from '../../archive/generations.ts';
import { groupBy, newestFirst } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { InspectedList } from '../../model/list.ts';
import type { ListEntry } from '../../model/list-entry.ts';
import type { ListDecision } from '../../model/plan.ts';
import type { Policy } from '../../model/policy.ts';
import type { Expiring } from '../../model/status.ts';
import type { Circumstances } from '../../policy/plan-lists.ts';
import { expiryOf } from '../../policy/plan-lists.ts';
import { retentionOf } from '../../policy/rules.ts';
import { readClock } from '../clock.ts';
import type { Context } from '../context.ts';
import type { KnownList } from '../inventory/catalog.ts';
import { chooseLists, knownList } from '../inventory/catalog.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { Selection } from '../inventory/selection.ts';
import { decideOnLists } from '../retention/purge.ts';

/** The chosen lists, with what a purge would do with each now. */
export class Catalog {
  readonly lists: readonly KnownList[];
  readonly problems: readonly Problem[];
  readonly inventory: Inventory;
  readonly #archive: Archive;
  readonly #circumstances: Circumstances;
  readonly #decisions: ReadonlyMap<string, ListDecision>;

  constructor(ctx: Context, selection: Selection, policy: Policy, onDiskOnly = false) {
    const { lists, inventory } = chooseLists(ctx, selection, onDiskOnly);
    this.#archive = ctx.archive;
    const inspected = new Map(lists.map(({ name, disk }) => [name, disk]));
    // One that was not chosen may point to one that was.
    const concerned = inventory.lists.flatMap((list) => inspected.get(list.name) ?? (list.pointsTo ? list : []));
    this.lists = lists;
    this.inventory = inventory;
    this.#circumstances = { policy, clock: readClock(ctx), request: {} };
    const decisions = decideOnLists(ctx, { ...inventory, lists: concerned }, this.#circumstances);
    this.#decisions = new Map(decisions.map((decision) => [decision.list.name, decision]));
    const unreadable = lists.flatMap(({ name, disk }) =>
      disk?.problem ? { subject: name, message: disk.problem } : [],
    );
    this.problems = [...inventory.problems, ...unreadable];
  }

  #expiryOf(list: InspectedList): number | undefined {
    return expiryOf(list, this.#circumstances.policy, this.#circumstances.clock);
  }

  entryOf({ name, kind, state, projects, disk, copy, generations }: KnownList): ListEntry {
    const decision = this.#decisions.get(name);
    // As in `show`, the tasks that have been wiped from it count too.
    const hasHadMore = copy?.dirId === disk?.dirId && Number(copy?.total) > Number(disk?.progress.total);
    const { total = 0, completed = 0 } = disk?.progress.total && !hasHadMore ? disk.progress : (copy ?? {});
    const title = disk && (disk.origin.title ?? this.inventory.origins.titleOf(disk.origin));
    const entry: ListEntry = {
      name,
      kind,
      state,
      projects,
      onDisk: disk !== undefined,
      archived: copy !== undefined,
      generations: generations.length,
      title: title || copy?.title || disk?.firstSubject || copy?.firstSubject,
      progress: { total, completed },
      activeAt: disk?.activeAt ?? copy?.activeAt ?? 0,
    };
    if (disk && decision) {
      const { action: removal, rule } = retentionOf(disk, this.#circumstances.policy);
      entry.fate = { action: decision.action, reason: decision.reason, expiresAt: this.#expiryOf(disk), removal, rule };
    } else if (copy)
      entry.left = { at: copy.leftAt ?? copy.activeAt, by: copy.leftBy, source: copy.source, machine: copy.machine };
    return entry;
  }

  entries(): ListEntry[] {
    return newestFirst(this.lists.map((list) => this.entryOf(list)));
  }

  /** The lists that the policy as it stands takes off the disk by a time: unfinished work first, then the soonest. */
  expiringBy(time: number): Expiring[] {
    const due = this.lists.flatMap(({ disk }) =>
      disk && !disk.live && (this.#expiryOf(disk) ?? Infinity) <= time ? disk : [],
    );
    const copies = groupBy(
      generationsNamed(
        this.#archive,
        due.map(({ name }) => name),
      ),
      ({ name }) => name,
    );
    const entries = due.map((disk) =>
      Object.assign(this.entryOf(knownList(disk.name, disk, copies.get(disk.name))), {
        unfinished: disk.unfinished,
        holdsTasks: disk.holdsTasks,
      }),
    );
    const rank = ({ state }: Expiring) => Number(state === 'open');
    return entries.sort((a, b) => rank(b) - rank(a) || Number(a.fate?.expiresAt) - Number(b.fate?.expiresAt));
  }
}
