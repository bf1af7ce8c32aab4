import { ArchiveFailure } from '../../archive/archive.ts';
import { checkIntegrity } from '../../archive/integrity.ts';
import { pinnedNames } from '../../archive/pins.ts';
import { record, recordRemovals } from '../../archive/record.ts';
import { bytesIn, isBusy, rescan, type Scan, sameFiles, scanAt } from '../../claude/lists.ts';
import { readList } from '../../claude/snapshot.ts';
import { commitToTrash, makeStagingFolder } from '../../claude/staging.ts';
import { batches } from '../../model/collections.ts';
import { messageOf, type Problem, problemWith } from '../../model/errors.ts';
import type { Snapshot } from '../../model/list.ts';
import { type Decision, keep, type Reason, removes } from '../../model/plan.ts';
import { keepPointerTargets } from '../../policy/plan.ts';
import { lstatIfPresent, removeAll } from '../../system/files.ts';
import { type Files, moment } from '../../system/system.ts';
import { BATCH_BYTES, BATCH_LISTS } from '../capture/capture.ts';
import { type Context, continueAfterBatch } from '../context.ts';
import type { DiskList } from '../inventory/inventory.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import type { Origins } from '../inventory/origins.ts';
import { putAllBack, putBack } from './crash-recovery.ts';

/** A list on its way out, with the scan that showed it to be as planned and the bytes that were read then. */
export interface Leaving {
  decision: Decision<DiskList>;
  scan: Scan;
  snapshot: Snapshot;
}

export interface ExpireOptions {
  origins: Origins;
  /** Runs in a transaction for each batch, after the last check and before the point of no return. */
  beforeTrash?: ((lists: readonly Leaving[]) => void) | undefined;
}

/** How many batches may wait to be unlinked while the next is copied. */
const TRASH_BATCHES = 10;

const CHANGED: Reason = { code: 'changed' };

/** Runs one step on each list. A list for which it gives a reason, or fails, is kept; the rest are returned. */
function step(lists: readonly Leaving[], obstacle: (list: Leaving) => Reason | undefined): Leaving[] {
  return lists.filter((leaving) => {
    let reason: Reason | undefined;
    try {
      reason = obstacle(leaving);
    } catch (error) {
      if (error instanceof ArchiveFailure) throw error;
      reason = { code: 'failed', cause: messageOf(error) };
    }
    if (reason) Object.assign(leaving.decision, keep(leaving.decision.list, reason));
    return !reason;
  });
}

const differs = (now: Scan, before: Scan) =>
  now.problem !== undefined || now.shifted || isBusy(now) || !sameFiles(now, before);

function readAsPlanned(ctx: Context, leaving: Leaving): Reason | undefined {
  const { list } = leaving.decision;
  const scan = rescan(ctx.sys, list.scan);
  if (!scan) return { code: 'vanished' };
  leaving.scan = scan;
  leaving.snapshot = readList(ctx.sys.fs, list.name, scan);
  if (scan.problem) return { code: 'unreadable', cause: scan.problem };
  return differs(scan, list.scan) || scan.dirMtime !== list.dirMtime ? CHANGED : undefined;
}

function isAsCopied(ctx: Context, staged: string, leaving: Leaving): boolean {
  const { name, stamp, files } = leaving.snapshot;
  const scan = scanAt(ctx.sys, `${staged}/${name}`);
  if (!scan || differs(scan, leaving.scan)) return false;
  leaving.scan = scan;
  if (stamp !== undefined) return true;
  const again = readList(ctx.sys.fs, name, scan);
  return !again.partial && again.files.every(({ content }, index) => files[index]?.content.equals(content));
}

/** Takes one batch as far as the trash, which it returns with the lists that are in it. */
function moveToTrash(ctx: Context, batch: readonly Decision<DiskList>[], options: ExpireOptions) {
  const { archive, sys } = ctx;
  let lists = batch.map((decision) => ({ decision }) as Leaving);
  lists = step(lists, (leaving) => readAsPlanned(ctx, leaving));
  const origins = new Map(lists.map((one) => [one, options.origins.titled(one.decision.list.origin)]));
  lists = archive.write(() =>
    step(lists, (leaving) => {
      if (leaving.decision.action === 'delete') return undefined;
      const origin = origins.get(leaving) ?? leaving.decision.list.origin;
      return record(archive, { snapshot: leaving.snapshot, origin }, moment(sys)) ? undefined : CHANGED;
    }),
  );

  const inUse = readListsInUse(ctx);
  const pins = pinnedNames(archive);
  const staged = makeStagingFolder(ctx, 'staged');
  try {
    lists = step(lists, ({ decision: { list }, scan }) => {
      if (inUse.isLive(list.name)) return { code: 'live' };
      if (pins.has(list.name) && !list.pinned) return { code: 'pinned' };
      if (lstatIfPresent(sys.fs, scan.path)?.mtimeMs !== scan.dirMtime) return CHANGED;
      sys.fs.renameSync(scan.path, `${staged}/${list.name}`);
      return undefined;
    });
    const returned = new Set<Leaving>();
    for (const leaving of lists) {
      if (isAsCopied(ctx, staged, leaving)) continue;
      if (putBack(ctx, staged, leaving.snapshot.name)) returned.add(leaving);
      else leaving.decision.action = 'archive';
    }
    lists = step(lists, (leaving) => (returned.has(leaving) ? CHANGED : undefined));
    if (options.beforeTrash) archive.write(() => options.beforeTrash?.(lists));
    return { trash: commitToTrash(ctx, staged), lists };
  } catch (error) {
    const stuck = putAllBack(ctx, staged);
    if (error instanceof ArchiveFailure || stuck.length === lists.length) throw error;
    step(lists, () => ({ code: 'failed', cause: messageOf(error) }));
    return undefined;
  }
}

/** Unlinks on the thread pool what the last check saw, and then whatever else is there. Never rejects. */
async function emptyTrash(fs: Files, trash: string, lists: readonly Leaving[]): Promise<Problem[]> {
  const folders = lists.map(({ snapshot }) => `${trash}/${snapshot.name}`);
  const files = lists.flatMap(({ scan }, index) =>
    [...scan.litter, ...scan.entries.map(({ name }) => name)].map((name) => `${folders[index]}/${name}`),
  );
  await removeAll(fs, 'unlink', files);
  await removeAll(fs, 'rmdir', folders);
  if ((await removeAll(fs, 'rmdir', [trash])).size === 0) return [];
  try {
    fs.rmSync(trash, { recursive: true, force: true });
    return [];
  } catch (error) {
    return [problemWith(trash, error)];
  }
}

/**
 * Carries out a plan, as the remover. Each list is copied and committed, checked, renamed into staging, checked again,
 * renamed into the trash and unlinked. The decisions are updated to what happened.
 */
export async function removeLists(
  ctx: Context,
  decisions: Decision<DiskList>[],
  options: ExpireOptions,
): Promise<Problem[]> {
  const waiting = new Set(decisions.filter(removes));
  const total = waiting.size;
  if (total > 0) checkIntegrity(ctx.archive);
  const emptying: Promise<Problem[]>[] = [];
  try {
    // Pointers go first: one that has to stay keeps its target too.
    for (const pointers of [true, false]) {
      const due = [...waiting].filter((one) => removes(one) && (!pointers || one.list.pointsTo !== undefined));
      for (const batch of batches(due, BATCH_LISTS, ({ list }) => bytesIn(list.scan), BATCH_BYTES)) {
        await emptying.at(-TRASH_BATCHES);
        if (!(await continueAfterBatch(ctx, 'Removing', total - waiting.size, total))) break;
        const moved = moveToTrash(ctx, batch, options);
        for (const decision of batch) waiting.delete(decision);
        if (!moved) continue;
        emptying.push(emptyTrash(ctx.sys.fs, moved.trash, moved.lists));
        const removed = moved.lists.map(({ snapshot }) => snapshot);
        ctx.archive.write(() => recordRemovals(ctx.archive, removed, moment(ctx.sys)));
      }
      if (pointers && due.length > 0) keepPointerTargets(decisions);
    }
  } finally {
    await Promise.all(emptying);
  }
  for (const decision of waiting)
    if (removes(decision)) Object.assign(decision, keep(decision.list, { code: 'interrupted' }));
  return (await Promise.all(emptying)).flat();
}
