import type { IndexedTask, IndexedTasks } from '../../archive/read/disk-index.ts';
import { indexedOrigin, indexedTasks } from '../../archive/read/disk-index.ts';
import { listDir, WATERMARK } from '../../claude/layout.ts';
import type { Scan } from '../../claude/lists.ts';
import { bytesIn, isBusy, readEntry, scanList } from '../../claude/lists.ts';
import { sum, unique } from '../../model/collections.ts';
import type { InspectedList, ListStat } from '../../model/list.ts';
import { stateOf } from '../../model/list.ts';
import type { Stamped } from '../../model/stamp.ts';
import { isUnchanged, micros } from '../../model/stamp.ts';
import { byId, isFinished, isInternal, MAX_SUBJECT, parseTask, taskIdOf } from '../../model/task.ts';
import type { Files } from '../../system/system.ts';
import type { Context } from '../context.ts';
import type { Inventory } from './inventory.ts';

const clip = (text: string) => (text.length > MAX_SUBJECT ? Buffer.from(text.slice(0, MAX_SUBJECT)).toString() : text);

/** The tasks that count. Nothing shows that one which cannot be parsed was finished. */
function readTasks(fs: Files, scan: Scan) {
  const tasks = scan.entries.flatMap((entry) => {
    const id = taskIdOf(entry.name);
    const content = id && readEntry(fs, scan, entry)?.content;
    if (!content) return [];
    const task = parseTask(entry.name, content);
    if (!task) return { id, subject: `(${entry.name} cannot be parsed)`, status: 'unknown' };
    return isInternal(task) ? [] : { id, subject: clip(task.subject), status: task.status };
  });
  return tasks.sort(byId);
}

export const scanOf = (ctx: Context, { name, dirId, dirMtime, dirCtime, symlink }: ListStat, known?: Stamped): Scan =>
  scanList(ctx.sys, listDir(ctx, name), { id: dirId, mtime: dirMtime, ctime: dirCtime, symlink }, undefined, known);

/** What a plan remembers of a list, to tell later whether it is still the same. */
export const listFingerprint = (scan: Scan, touchedAt: number): string => `${scan.stamp}/${micros(touchedAt)}`;

/** How many tasks that the archive has as there and unfinished have gone since. */
function unseenSince({ present, closed }: IndexedTasks, tasks: readonly IndexedTask[]): number {
  if (present === tasks) return 0;
  const stillThere = new Set(tasks.map(({ id }) => id));
  return present.filter((task) => !isFinished(task) && !closed[task.id] && !stillThere.has(task.id)).length;
}

/** The second phase of the inventory: looks at the files of one list, and reads them only if they have changed. */
export function inspect(ctx: Context, { origins, linker, index, inUse }: Inventory, list: ListStat): InspectedList {
  // Spelt out, since spreading an object into a larger one takes as long as scanning a list.
  const { name, kind, pinned, symlink, dirId, dirMtime, dirCtime, touchedAt, pointsTo } = list;
  const indexed = index.get(name);
  const scan = scanOf(ctx, list, indexed);
  const captured = isUnchanged(scan, indexed?.stamp);
  const known = indexedTasks(ctx.archive, indexed);
  const taskFiles = sum(scan.entries, (entry) => Number(taskIdOf(entry.name) !== undefined));
  // The archive has no row for a task that is internal, or does not parse.
  const tasks = captured && taskFiles === known.present.length ? known.present : readTasks(ctx.sys.fs, scan);
  const undone = tasks.filter((task) => !isFinished(task));
  const open = undone.filter(({ id }) => !known.closed[id]).map(({ subject }) => subject);
  const unfinished = known.wipedUnfinished.length > 0 ? unique(known.wipedUnfinished, open) : open;
  const idsIssued = scan.entries.some((entry) => entry.name === WATERMARK && entry.size > 0);
  const origin = linker.linkOnDisk(name, scan, origins.of(name, dirId, indexed && indexedOrigin(ctx.archive, indexed)));
  return {
    name,
    kind,
    pinned,
    live: inUse.isInUse(name, origin),
    symlink,
    dirId,
    dirMtime,
    dirCtime,
    touchedAt,
    pointsTo,
    origin,
    projects: origin.projects,
    worktrees: origin.worktrees,
    state: stateOf(unfinished.length > 0, tasks.length > 0 || idsIssued),
    activeAt: Math.max(touchedAt, scan.newestFile),
    busy: isBusy(scan),
    problem: scan.problem,
    captured,
    holdsTasks: taskFiles > 0,
    bytes: bytesIn(scan),
    progress: { total: tasks.length, completed: tasks.length - undone.length },
    firstSubject: tasks[0]?.subject,
    unfinished,
    endsUnseen: known.endsUnseen + unseenSince(known, tasks),
    fingerprint: listFingerprint(scan, touchedAt),
  };
}

export const inspectAll = (ctx: Context, inventory: Inventory): InspectedList[] =>
  inventory.lists.map((list) => inspect(ctx, inventory, list));
