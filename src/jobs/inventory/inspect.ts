import { listDir, WATERMARK } from '../../claude/layout.ts';
import type { Scan } from '../../claude/lists.ts';
import { bytesIn, holdsTasks, isBusy, readEntry, scanList, stampOf } from '../../claude/lists.ts';
import type { InspectedList, ListStat } from '../../model/list.ts';
import { stateOf } from '../../model/list.ts';
import { byId, isFinished, isInternal, parseTask, taskIdOf } from '../../model/task.ts';
import type { Files } from '../../system/system.ts';
import type { Context } from '../context.ts';
import type { Inventory } from './inventory.ts';

/** A subject is kept for display only, so that memory does not grow with the size of the tasks. */
const MAX_SUBJECT = 300;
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

export const scanOf = (ctx: Context, { name, dirId, dirMtime, symlink }: ListStat): Scan =>
  scanList(ctx.sys, listDir(ctx, name), { id: dirId, mtime: dirMtime, symlink });

/** What a plan remembers of a list, to tell later whether it is still the same. */
export const listFingerprint = (scan: Scan, touchedAt: number): string => `${stampOf(scan)}/${touchedAt}`;

/** The second phase of the inventory: looks at the files of one list. */
export function inspect(ctx: Context, { origins }: Inventory, list: ListStat): InspectedList {
  const scan = scanOf(ctx, list);
  const tasks = readTasks(ctx.sys.fs, scan);
  const unfinished = tasks.filter((task) => !isFinished(task)).map(({ subject }) => subject);
  const progress = { total: tasks.length, completed: tasks.length - unfinished.length };
  const idsIssued = scan.entries.some(({ name, size }) => name === WATERMARK && size > 0);
  const { projects, sessions, title } = origins.of(list.name, list.dirId);
  // Spelt out, since spreading an object into a larger one takes as long as scanning a list.
  const { name, kind, pinned, live, symlink, dirId, dirMtime, touchedAt, pointsTo } = list;
  return {
    name,
    kind,
    pinned,
    live,
    symlink,
    dirId,
    dirMtime,
    touchedAt,
    pointsTo,
    projects,
    sessions,
    title,
    state: stateOf(progress, idsIssued),
    activeAt: Math.max(list.touchedAt, scan.newestFile),
    busy: isBusy(scan),
    problem: scan.problem,
    holdsTasks: holdsTasks(scan),
    bytes: bytesIn(scan),
    progress,
    firstSubject: tasks[0]?.subject,
    unfinished,
    fingerprint: listFingerprint(scan, list.touchedAt),
  };
}

export const inspectAll = (ctx: Context, inventory: Inventory): InspectedList[] =>
  inventory.lists.map((list) => inspect(ctx, inventory, list));
