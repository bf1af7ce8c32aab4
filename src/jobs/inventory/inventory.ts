import { pinnedNames } from '../../archive/pins.ts';
import { type Refresh, refreshes } from '../../archive/refreshes.ts';
import { listDir, pointerIn, WATERMARK } from '../../claude/layout.ts';
import {
  type Dir,
  dirOf,
  type Entry,
  holdsTasks,
  isBusy,
  listNames,
  readEntry,
  type Scan,
  scanList,
  stampOf,
} from '../../claude/lists.ts';
import { type Problem, problemWith } from '../../model/errors.ts';
import {
  isTeamList,
  type Kind,
  kindOf,
  type Origin,
  type Progress,
  type State,
  stateOf,
  type TaskList,
} from '../../model/list.ts';
import type { Inventory } from '../../model/plan.ts';
import { byId, isFinished, isInternal, parseTask, type Task, taskIdOf } from '../../model/task.ts';
import { lstatIfPresent, statIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { readListsInUse } from './lists-in-use.ts';
import { Origins } from './origins.ts';

interface Surroundings {
  ctx: Context;
  origins: Origins;
  pins: ReadonlySet<string>;
  refreshes: ReadonlyMap<string, Refresh>;
}

type Brief = Pick<Task, 'id' | 'subject' | 'status'>;

const DONE = { status: 'completed' };
const progressOf = (tasks: readonly Brief[]): Progress => ({
  total: tasks.length,
  completed: tasks.filter(isFinished).length,
});

/** A subject is kept for display only, so that memory does not grow with the size of the tasks. */
const MAX_SUBJECT = 300;
const clip = (text: string) => (text.length > MAX_SUBJECT ? Buffer.from(text.slice(0, MAX_SUBJECT)).toString() : text);

/** A list on disk, which reads each of its facts when it is first asked for it. */
export class DiskList implements TaskList {
  readonly name: string;
  readonly symlink: boolean;
  readonly touchedAt: number;
  readonly dirMtime: number;
  readonly #dir: Dir;
  readonly #around: Surroundings;
  #scan: Scan | undefined;
  #tasks: Brief[] | undefined;
  #entriesRead = 0;
  #kind: Kind | undefined;
  #origin: Origin | undefined;

  constructor(name: string, dir: Dir, around: Surroundings) {
    const refresh = around.refreshes.get(name);
    this.name = name;
    this.symlink = dir.symlink;
    this.dirMtime = dir.mtime;
    const ours = refresh && (dir.mtime === refresh.setTo || dir.mtime === refresh.found);
    this.touchedAt = ours ? refresh.touchedAt : dir.mtime;
    this.#dir = dir;
    this.#around = around;
  }

  get scan(): Scan {
    const { ctx } = this.#around;
    this.#scan ??= scanList(ctx.sys, listDir(ctx, this.name), this.#dir);
    return this.#scan;
  }

  /**
   * Reads on through the tasks that count, to the end or only to the first that is unfinished. Nothing shows that one
   * which cannot be parsed was finished.
   */
  #readTasks(toEnd: boolean): readonly Brief[] {
    const { entries } = this.scan;
    while (this.#entriesRead < entries.length && (toEnd || isFinished(this.#tasks?.at(-1) ?? DONE))) {
      const entry = entries[this.#entriesRead++] as Entry;
      const id = taskIdOf(entry.name);
      const content = id && readEntry(this.#around.ctx.sys.fs, this.scan, entry)?.content;
      if (!content) continue;
      const task = parseTask(entry.name, content);
      if (task && isInternal(task)) continue;
      this.#tasks ??= [];
      this.#tasks.push({
        id,
        subject: task ? clip(task.subject) : `(${entry.name} cannot be parsed)`,
        status: task?.status ?? 'unknown',
      });
    }
    return this.#tasks ?? [];
  }

  /** Lets go of what has been read, for a caller that goes through every list once. It is read again if it is needed. */
  release(): void {
    this.#scan = this.#tasks = this.#origin = undefined;
    this.#entriesRead = 0;
  }

  get origin(): Origin {
    this.#origin ??= this.#around.origins.of(this.name, this.dirId);
    return this.#origin;
  }

  get dirId(): string {
    return this.#dir.id;
  }
  get kind(): Kind {
    this.#kind ??= kindOf(this.name);
    return this.#kind;
  }
  get pinned(): boolean {
    return this.#around.pins.has(this.name);
  }
  get live(): boolean {
    return this.#around.origins.inUse.isLive(this.name);
  }
  get activeAt(): number {
    return Math.max(this.touchedAt, this.scan.newestFile);
  }
  get busy(): boolean {
    return isBusy(this.scan);
  }
  get problem(): string | undefined {
    return this.scan.problem;
  }
  get pointsTo(): string | undefined {
    return isTeamList(this.name) ? pointerIn(this.#around.ctx, this.name) : undefined;
  }
  get holdsTasks(): boolean {
    return holdsTasks(this.scan);
  }
  get progress(): Progress {
    return progressOf(this.#readTasks(true));
  }
  get firstSubject(): string | undefined {
    return this.#readTasks(true).toSorted(byId)[0]?.subject;
  }
  get unfinished(): string[] {
    return this.#readTasks(true)
      .filter((task) => !isFinished(task))
      .sort(byId)
      .map((task) => task.subject);
  }
  get state(): State {
    const idsIssued = this.scan.entries.some(({ name, size }) => name === WATERMARK && size > 0);
    return stateOf(progressOf(this.#readTasks(false)), idsIssued);
  }
  get projects(): string[] {
    return this.origin.projects;
  }
  get title(): string | undefined {
    if (this.origin.title === undefined) this.#origin = this.#around.origins.titled(this.origin);
    return this.origin.title || undefined;
  }
  get fingerprint(): string {
    return `${stampOf(this.scan)}/${this.touchedAt}`;
  }
}

export interface DiskInventory extends Inventory<DiskList> {
  origins: Origins;
  problems: Problem[];
}

/** Finds the lists, or those among `names`. It reads little until a list is asked about. */
export function takeInventory(ctx: Context, names: Iterable<string> = listNames(ctx)): DiskInventory {
  const inUse = readListsInUse(ctx);
  const origins = new Origins(ctx, inUse);
  const around = { ctx, origins, pins: pinnedNames(ctx.archive), refreshes: refreshes(ctx.archive) };
  const lists: DiskList[] = [];
  const problems = [...inUse.problems];
  for (const name of names) {
    try {
      const path = listDir(ctx, name);
      const stats = lstatIfPresent(ctx.sys.fs, path);
      if (!stats && name.includes('\uFFFD')) throw new Error(`${path} has a name that is not UTF-8`);
      const isList = stats?.isDirectory() || (stats?.isSymbolicLink() && !statIfPresent(ctx.sys.fs, path)?.isFile());
      if (stats && isList) lists.push(new DiskList(name, dirOf(stats), around));
    } catch (error) {
      problems.push(problemWith(name, error));
    }
  }
  return { lists, unknownLiveList: inUse.unknownLiveList, origins, problems };
}
