import { newestFirst } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import type { ListEntry } from '../../model/list-entry.ts';
import { leavingOf } from '../../model/list-entry.ts';
import type { Policy } from '../../model/policy.ts';
import type { Expiring } from '../../model/status.ts';
import type { Context } from '../context.ts';
import type { KnownList } from '../inventory/catalog.ts';
import { Catalog } from '../inventory/catalog.ts';
import type { Selection } from '../inventory/selection.ts';
import { Fates } from './fates.ts';

function entryOf(
  { name, kind, state, projects, disk, copy, generations }: KnownList,
  { evidence }: Catalog,
  fates: Fates,
): ListEntry {
  // As in `show`, the tasks that have been wiped from it count too.
  const hasHadMore = copy?.dirId === disk?.dirId && Number(copy?.total) > Number(disk?.progress.total);
  const progress = disk?.progress.total && !hasHadMore ? disk.progress : copy;
  const title = disk && (disk.origin.title ?? evidence.origins.titleOf(disk.origin));
  return {
    name,
    kind,
    state,
    projects,
    onDisk: disk !== undefined,
    archived: copy !== undefined,
    generations,
    title: title || copy?.title || disk?.firstSubject || copy?.firstSubject,
    progress: { total: progress?.total ?? 0, completed: progress?.completed ?? 0 },
    activeAt: disk?.activeAt ?? copy?.activeAt ?? 0,
    fate: disk && fates.of(disk),
    left: disk ? undefined : copy && leavingOf(copy),
  };
}

/** The entry of a list on disk, with what its going would take. */
export const expiringEntryOf = (list: KnownList, catalog: Catalog, fates: Fates): Expiring =>
  Object.assign(entryOf(list, catalog, fates), {
    unfinished: list.disk?.unfinished ?? [],
    holdsTasks: list.disk?.holdsTasks ?? false,
  });

/** Unfinished work first, and then the soonest. */
export const mostPressingFirst = (lists: Expiring[]): Expiring[] =>
  lists.sort(
    (a, b) =>
      Number(b.state === 'open') - Number(a.state === 'open') || Number(a.fate?.expiresAt) - Number(b.fate?.expiresAt),
  );

/** The chosen lists, the latest first, with what a purge would do with each now. */
export function listEntries(
  ctx: Context,
  selection: Selection,
  policy: Policy,
): { entries: ListEntry[]; problems: Problem[] } {
  const catalog = new Catalog(ctx);
  const fates = new Fates(ctx, catalog, policy);
  const entries = Array.from(catalog.chosen(selection), (list) => entryOf(list, catalog, fates));
  return { entries: newestFirst(entries), problems: catalog.problems };
}

/** Those of them that expire by a time. */
export function listExpiring(
  ctx: Context,
  selection: Selection,
  policy: Policy,
  time: number,
): { entries: Expiring[]; problems: Problem[] } {
  const catalog = new Catalog(ctx);
  const fates = new Fates(ctx, catalog, policy);
  const entries: Expiring[] = [];
  for (const list of catalog.chosen(selection))
    if (list.disk && fates.expiresBy(list.disk, time)) entries.push(expiringEntryOf(list, catalog, fates));
  return { entries: mostPressingFirst(entries), problems: catalog.problems };
}
