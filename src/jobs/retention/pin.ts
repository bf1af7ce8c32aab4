import { pinnedNames, setPinned } from '../../archive/notes/marks.ts';
import type { Pinned } from '../../model/list-entry.ts';
import { refuseIfBehindBackups } from '../backup/backups.ts';
import { capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { checkCapturers } from '../health/capturers.ts';
import { chooseLists } from '../inventory/catalog.ts';
import { takeInventory } from '../inventory/inventory.ts';
import type { Selection } from '../inventory/selection.ts';
import { policyOrKeepAll } from './policy-in-force.ts';
import { refresh } from './refresh.ts';

/** Pins lists, and protects them at once: each is copied, and refreshed unless an administrator forbids it. */
export async function pin(ctx: Context, names: readonly string[]): Promise<Pinned> {
  ctx.archive.write(() => names.map((name) => setPinned(ctx.archive, name, true, ctx.sys.now())));
  const { problems } = await capture(ctx, { names });
  const inventory = takeInventory(ctx, names);
  const { period } = policyOrKeepAll(ctx).policy;
  const { ceilingDays } = period;
  problems.push(...refresh(ctx, inventory, period).problems);
  const onDisk = new Set(inventory.lists.map(({ name }) => name));
  const watched = checkCapturers(ctx).state === 'working';
  return { pinned: names, offDisk: names.filter((name) => !onDisk.has(name)), ceilingDays, watched, problems };
}

export function unpin(ctx: Context, selection: Selection): string[] {
  refuseIfBehindBackups(ctx);
  const pins = pinnedNames(ctx.archive);
  const names = chooseLists(ctx, selection).flatMap(({ name }) => (pins.has(name) ? name : []));
  ctx.archive.write(() => names.map((name) => setPinned(ctx.archive, name, false, ctx.sys.now())));
  return names;
}
