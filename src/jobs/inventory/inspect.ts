import type { IndexedList, IndexedTask } from '../../archive/disk-index.ts';
import { listDir, WATERMARK } from '../../claude/layout.ts';
import type { Scan } from '../../claude/lists.ts';
import { bytesIn, holdsTasks, isBusy, readEntry, scanList } from '../../claude/lists.ts';
import { sum, unique } from '../../model/collections.ts';
import type { InspectedList, ListStat } from '../../model/list.ts';
import { stateOf } from '../../model/list.ts';
import type { Stamped } from '../../model/stamp.ts';
import { isUnchanged, stampOf } from '../../model/stamp.ts';
import { byId, isFinished, isInternal, parseTask, taskIdOf } from '../../model/task.ts';
import type { Files } from '../../system/system.ts';
import type { Context } from '../context.ts';
import type { Inventory } from './inventory.ts';
import { MAX_SUBJECT } from './inventory.ts';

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
export const listFingerprint = (scan: Scan, touchedAt: number): string => `${stampOf(scan)}/${touchedAt}`;

/** The tasks as the archive has them, where the files are as it last saw them and it has a task for each. */
function indexedTasks(scan: Scan, indexed: IndexedList | undefined): readonly IndexedTask[] | undefined {
  if (!indexed || !isUnchanged(scan, indexed.stamp)) return undefined;
  return sum(scan.entries, ({ name }) => Number(taskIdOf(name) !== undefined)) === indexed.tasks.length
    ? indexed.tasks
    : undefined;
}

/** The second phase of the inventory: looks at the files of one list, and reads them only if they have changed. */
export function inspect(ctx: Context, { origins, linker, index, inUse }: Inventory, list: ListStat): InspectedList {
  // Spelt out, since spreading an object into a larger one takes as long as scanning a list.
  const { name, kind, pinned, live, symlink, dirId, dirMtime, dirCtime, touchedAt, pointsTo } = list;
  const known = index().get(name);
  const indexed = known?.dirId === dirId ? known : undefined;
  const scan = scanOf(ctx, list, indexed);
  const tasks = indexedTasks(scan, indexed) ?? readTasks(ctx.sys.fs, scan);
  const undone = tasks.filter((task) => !isFinished(task));
  const open = undone.filter(({ id }) => !indexed?.closed[id]).map(({ subject }) => subject);
  const unfinished = indexed?.wipedUnfinished.length ? unique(indexed.wipedUnfinished, open) : open;
  const idsIssued = scan.entries.some((entry) => entry.name === WATERMARK && entry.size > 0);
  const origin = linker.linkOnDisk(name, scan, origins.of(name, dirId, indexed?.origin));
  return {
    name,
    kind,
    pinned,
    live: live || (kind === 'named' && inUse.mayUse(origin.sessions, name)),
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
    holdsTasks: holdsTasks(scan),
    bytes: bytesIn(scan),
    progress: { total: tasks.length, completed: tasks.length - undone.length },
    firstSubject: tasks[0]?.subject,
    unfinished,
    endsUnseen: (indexed?.endsUnseen ?? 0) + unseenSince(indexed, tasks),
    fingerprint: listFingerprint(scan, touchedAt),
  };
}

/** How many tasks that the archive has as there and unfinished have gone since. */
function unseenSince(indexed: IndexedList | undefined, tasks: readonly IndexedTask[]): number {
  if (!indexed || indexed.tasks === tasks) return 0;
  const present = new Set(tasks.map(({ id }) => id));
  return indexed.tasks.filter((task) => !isFinished(task) && !indexed.closed[task.id] && !present.has(task.id)).length;
}

export const inspectAll = (ctx: Context, inventory: Inventory): InspectedList[] =>
  inventory.lists.map((list) => inspect(ctx, inventory, list));
