import { recordRemovals } from '../../archive/capture/record.ts';
import { ArchiveFailure } from '../../archive/db/archive.ts';
import { pinnedNames } from '../../archive/notes/marks.ts';
import type { Refresh } from '../../archive/notes/refreshes.ts';
import { refreshes } from '../../archive/notes/refreshes.ts';
import { joinCopies } from '../../archive/rows/join-copies.ts';
import { listDir } from '../../claude/layout.ts';
import type { Scan } from '../../claude/lists.ts';
import { isBusy, scanAt } from '../../claude/lists.ts';
import { readList } from '../../claude/snapshot.ts';
import { commitToTrash, makeStagingFolder } from '../../claude/staging.ts';
import { batches } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { messageOf } from '../../model/errors.ts';
import type { ListDecision, ListRemoval, Outcome, Plan } from '../../model/plan.ts';
import { goes, isRemoval } from '../../model/plan.ts';
import type { Rule } from '../../model/policy.ts';
import type { Reason } from '../../model/reasons.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import { isUnchanged } from '../../model/stamp.ts';
import { keepPointerTargets } from '../../policy/safeguards.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { moment } from '../../system/system.ts';
import { BATCH_BYTES, BATCH_LISTS, commit } from '../capture/capture.ts';
import { continueAfterBatch } from '../context.ts';
import { eraseWithList } from '../erasure/apply-erasures.ts';
import { listFingerprint } from '../inventory/inspect.ts';
import { touchedAtOf } from '../inventory/inventory.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import { Origins } from '../inventory/origins.ts';
import { putAllBack, putBack } from './crash-recovery.ts';
import { emptyTrash } from './empty-trash.ts';
import type { GatedContext } from './gate.ts';

/** How many batches may wait to be unlinked while the next is copied. */
const TRASH_BATCHES = 10;

const NO_COPIES: Rule = { key: 'every list', action: 'delete' };

const CHANGED: Reason = { code: 'changed' };

/** A list on its way out, with the last scan that showed it to be as planned, and the bytes that were read. */
interface Outgoing extends ListRemoval {
  name: string;
  scan: Scan;
  snapshot: Snapshot;
}

/** One removal of lists. Each is copied and committed, checked, staged, checked again, and only then put in the trash. */
class ListRemover {
  /** The decisions that came out otherwise than planned. */
  readonly revised = new Map<string, ListDecision>();
  readonly #ctx: GatedContext;
  readonly #origins: Origins;
  readonly #refreshes: ReadonlyMap<string, Refresh>;
  /** Unset unless the lists that are deleted are forgotten too. */
  readonly #plannedErasures: ReadonlySet<number> | undefined;

  constructor(ctx: GatedContext, { erasesCopies, erasures }: Plan) {
    this.#ctx = ctx;
    this.#origins = new Origins(ctx);
    this.#refreshes = refreshes(ctx.archive);
    const withLists = erasures.filter((decision) => goes(decision) && decision.withList);
    this.#plannedErasures = erasesCopies ? new Set(withLists.map(({ generation }) => generation.id)) : undefined;
  }

  keep({ list }: ListRemoval, reason: Reason): [] {
    this.revised.set(list.name, { list, action: 'keep', reason });
    return [];
  }

  /** Takes each list one step on. One for which the step gives a reason, or fails, is kept. */
  #step<From extends ListRemoval>(lists: readonly From[], step: (list: From) => Outgoing | Reason): Outgoing[] {
    return lists.flatMap((list) => {
      try {
        const next = step(list);
        return 'code' in next ? this.keep(list, next) : next;
      } catch (error) {
        if (error instanceof ArchiveFailure) throw error;
        return this.keep(list, { code: 'failed', cause: messageOf(error) });
      }
    });
  }

  #readAsPlanned(removal: ListRemoval): Outgoing | Reason {
    const { name, fingerprint } = removal.list;
    const scan = scanAt(this.#ctx.sys, listDir(this.#ctx, name));
    if (!scan) return { code: 'vanished' };
    const snapshot = readList(this.#ctx.sys.fs, name, scan);
    if (scan.problem) return { code: 'unreadable', cause: scan.problem };
    const touchedAt = touchedAtOf(this.#ctx, name, scan.dirMtime, this.#refreshes.get(name));
    const asPlanned = !scan.shifted && !isBusy(scan) && listFingerprint(scan, touchedAt) === fingerprint;
    return asPlanned ? { ...removal, name, scan, snapshot } : CHANGED;
  }

  /**
   * Commits the copies durably, or for a list that a rule deletes, where it comes from. One that is to be archived and
   * gets no copy stays: it has been forgotten since it was read, or has turned out to be one that a rule forbids copying.
   */
  #copy(lists: readonly Outgoing[]): Outgoing[] {
    const sighting = ({ snapshot, list }: Outgoing) => ({
      snapshot,
      origin: this.#origins.withTranscript(list.origin),
      leaving: true,
    });
    const archived = lists.filter(({ action }) => action === 'archive');
    const deleted = lists.filter(({ action }) => action === 'delete');
    const [copies, records] = [archived.map(sighting), this.#plannedErasures ? [] : deleted.map(sighting)];
    const results = this.#ctx.archive.write(() => {
      commit(this.#ctx, records, [NO_COPIES]);
      return commit(this.#ctx, copies);
    });
    return [
      ...archived.flatMap((leaving, index) => (results[index]?.copied ? leaving : this.keep(leaving, CHANGED))),
      ...deleted,
    ];
  }

  #stage(lists: readonly Outgoing[], staged: string): Outgoing[] {
    const { fs } = this.#ctx.sys;
    const inUse = readListsInUse(this.#ctx);
    const pins = pinnedNames(this.#ctx.archive);
    return this.#step(lists, (leaving) => {
      const { name, list, scan } = leaving;
      if (inUse.isInUse(name, list.origin)) return { code: 'live' };
      if (pins.has(name) && !list.pinned) return { code: 'pinned' };
      if (lstatIfPresent(fs, scan.path)?.mtimeMs !== scan.dirMtime) return CHANGED;
      fs.renameSync(scan.path, `${staged}/${name}`);
      return leaving;
    });
  }

  /** The scan of a staged list, if that holds just what was read. */
  #scanIfAsRead({ name, scan: before, snapshot }: Outgoing, staged: string): Scan | undefined {
    const scan = scanAt(this.#ctx.sys, `${staged}/${name}`);
    if (!scan || scan.problem || scan.shifted || isBusy(scan) || scan.stamp !== before.stamp) return undefined;
    if (isUnchanged(scan, snapshot.stamp)) return scan;
    // A file was so fresh that a further write could have left its times the same.
    const again = readList(this.#ctx.sys.fs, name, scan);
    const same =
      !again.partial && again.files.every(({ content }, index) => snapshot.files[index]?.content.equals(content));
    return same ? scan : undefined;
  }

  /** Puts back the staged lists that have changed. One whose name has been taken is archived as it is now, and goes. */
  #checkStaged(lists: readonly Outgoing[], staged: string): Outgoing[] {
    return lists.flatMap((leaving) => {
      const { name, list, reason } = leaving;
      const scan = this.#scanIfAsRead(leaving, staged);
      if (scan) return { ...leaving, scan };
      if (putBack(this.#ctx, staged, name)) return this.keep(leaving, CHANGED);
      this.revised.set(name, { list, action: 'archive', reason });
      return { ...leaving, action: 'archive' as const };
    });
  }

  /** Before the trash, so that a run which is cut short leaves the list on disk for the next run to find. */
  #erase(lists: readonly Outgoing[]): void {
    const planned = this.#plannedErasures;
    if (!planned) return;
    this.#ctx.archive.write(() => {
      for (const { action, list, snapshot } of lists)
        if (action === 'delete') eraseWithList(this.#ctx, list, snapshot, planned);
    });
  }

  /** Takes one batch as far as the trash, which it returns with the lists that are in it. */
  moveToTrash(batch: readonly ListRemoval[]): { trash: string; lists: Outgoing[] } | undefined {
    let lists = this.#copy(this.#step(batch, (removal) => this.#readAsPlanned(removal)));
    const staged = makeStagingFolder(this.#ctx, 'staged');
    try {
      lists = this.#stage(lists, staged);
      lists = this.#checkStaged(lists, staged);
      this.#erase(lists);
      return { trash: commitToTrash(this.#ctx, staged), lists };
    } catch (error) {
      const stuck = putAllBack(this.#ctx, staged);
      if (error instanceof ArchiveFailure || stuck.length === lists.length) throw error;
      for (const leaving of lists) this.keep(leaving, { code: 'failed', cause: messageOf(error) });
      return undefined;
    }
  }
}

/** Removes the lists that a plan says go. Returns the decisions as they came out. */
export async function removeLists(ctx: GatedContext, plan: Plan): Promise<Pick<Outcome, 'lists' | 'problems'>> {
  const total = plan.lists.filter(goes).length;
  if (total === 0) return { lists: plan.lists, problems: [] };
  const remover = new ListRemover(ctx, plan);
  const emptying: Promise<Problem[]>[] = [];
  let lists = plan.lists;
  let done = 0;
  try {
    // Pointers go first: one that has to stay keeps its target too.
    for (const pointers of [true, false]) {
      const due = lists.filter(isRemoval).filter(({ list }) => (list.pointsTo !== undefined) === pointers);
      for (const batch of batches(due, BATCH_LISTS, ({ list }) => list.bytes, BATCH_BYTES)) {
        await emptying.at(-TRASH_BATCHES);
        if (!(await continueAfterBatch(ctx, 'Removing', done, total))) {
          for (const removal of batch) remover.keep(removal, { code: 'interrupted' });
          continue;
        }
        done += batch.length;
        const moved = remover.moveToTrash(batch);
        if (!moved) continue;
        emptying.push(emptyTrash(ctx.sys.fs, moved.trash, moved.lists));
        const removed = moved.lists.map(({ snapshot }) => snapshot);
        ctx.archive.write(() => recordRemovals(ctx.archive, removed, moment(ctx.sys)));
      }
      lists = lists.map((decision) => remover.revised.get(decision.list.name) ?? decision);
      if (pointers) lists = keepPointerTargets(lists);
    }
  } finally {
    await Promise.all(emptying);
  }
  joinCopies(ctx.archive);
  return { lists, problems: (await Promise.all(emptying)).flat() };
}
