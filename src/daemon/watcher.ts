import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Capture, Recorded } from '../archive/capture/record.ts';
import { lastStamps } from '../archive/read/disk-index.ts';
import { isListName, listDir, tasksDir, WATERMARK } from '../claude/layout.ts';
import { dirAt, fileBeingUpdated, isTransient, listNames, type Scan, scanList } from '../claude/lists.ts';
import { readList, SETTLE_MS } from '../claude/snapshot.ts';
import { noticePurges } from '../jobs/erasure/claude-purge.ts';
import { readListsInUse } from '../jobs/inventory/lists-in-use.ts';
import { Origins } from '../jobs/inventory/origins.ts';
import { batches } from '../model/collections.ts';
import { UNKNOWN_ORIGIN } from '../model/origin.ts';
import { STILL_MS } from '../model/snapshot.ts';
import { isUnchanged, MTIME_GRAIN } from '../model/stamp.ts';
import { taskIdOf } from '../model/task.ts';
import type { Moment } from '../model/time.ts';
import { DAY, SECOND } from '../model/time.ts';
import { forbidsByProject } from '../policy/rules.ts';
import { loggableMessage } from '../system/crash.ts';
import type { WatchFolder } from '../system/one-stream.ts';
import { overOneStream } from '../system/one-stream.ts';
import { moment } from '../system/system.ts';
import { CommitQueue } from './queue.ts';
import type { DaemonContext } from './resting-archive.ts';
import { ifReadable } from './resting-archive.ts';
import { Roots } from './roots.ts';
import type { Settler } from './settler.ts';
import { Watch } from './watch.ts';

/** So many events between two ticks may have overflowed the kernel's queue, which says nothing when it does. */
const BURST = 1000;
/** A reconcile lets events in after this many lists. */
const SLICE = 100;

interface Watched {
  watch: Watch;
  dirId?: string;
  /** Of the bytes queued at the last look at the whole list. */
  stamp?: string | undefined;
  /** Single files have been read since. */
  changedSince?: boolean;
  /** Set for a dormant list, of which a quick look checks only this. */
  idleMtime?: number | undefined;
  problem?: string | undefined;
  /** The folders that the settler has last been asked to look into. */
  askedAbout?: string;
  stillTimer?: NodeJS.Timeout;
  /** The task files whose temporary files have been seen, and that are about to be replaced. */
  updating?: Set<string>;
}

/** What the events since the last look have said of a list. */
interface Changes {
  /** Unset where the whole list must be looked at. */
  files: Set<string> | undefined;
  /** The task files that Claude Code was updating. */
  updated: Set<string>;
}

/**
 * Why a list is looked at. After an `event`, what that named is read. A `deep` look compares every file's times, and a
 * `quick` one trusts the directory's mtime where the list is dormant.
 */
type Cause = 'event' | 'deep' | 'quick';

/**
 * A list with no tasks cannot change unless its directory does. An old client can rewrite a task in place, so a list
 * with tasks must also be watched, and have been left alone for a day.
 */
function isDormant({ entries, at, dirMtime, newestFile }: Scan, watch: Watch): boolean {
  if (Math.abs(at - dirMtime) <= MTIME_GRAIN) return false;
  return entries.every(({ name }) => name.startsWith('.')) || (watch.armed && at - newestFile > DAY);
}

/** Captures each change to a list as it happens. */
export class Watcher {
  readonly queue: CommitQueue;
  /** The lists that no watch could be had for. */
  readonly polled = new Set<string>();
  /** Why `tasks/` could not be listed the last time. */
  error: string | undefined;
  readonly #ctx: DaemonContext;
  readonly #log: Logger;
  readonly #watchFolder: WatchFolder;
  readonly #roots: Roots;
  readonly #lists = new Map<string, Watched>();
  readonly #settler: Settler;
  readonly #dirty = new Map<string, Changes>();
  #origins: Origins | undefined;
  /** Sessions have been read for the batch in hand. */
  #sessionsRead = false;
  #awaited: Promise<void> | undefined;
  #events = 0;
  #lostTick = -Infinity;
  #wanted: Cause | undefined;
  #reconciling: Promise<void> | undefined;
  #stopped = false;

  constructor(ctx: DaemonContext, log: Logger, settler: Settler) {
    this.#ctx = ctx;
    this.#log = log;
    this.#settler = settler;
    this.queue = new CommitQueue(ctx, (capture, recorded) => this.#onRecorded(capture, recorded));
    const { fs, platform } = ctx.sys;
    this.#watchFolder =
      platform === 'darwin' ? overOneStream(fs, tasksDir(ctx)) : (path, listener) => fs.watch(path, listener);
    this.#roots = new Roots(ctx, this.#watchFolder, {
      onList: (name) => (name === undefined ? this.reconcile() : this.#onListEvent(name)),
      onReplaced: () => this.reconcile(),
    });
  }

  /** Starts from what the archive knows, and resolves when every list has been looked at. Call it again when the rules change. */
  start(): Promise<void> {
    for (const list of this.#lists.values()) list.stamp = undefined;
    const stamps = ifReadable(this.#ctx, () => lastStamps(this.#ctx.archive)) ?? [];
    for (const [name, { stamp }] of stamps) this.#listFor(name).stamp = stamp;
    if (this.#forbidsByProject) this.#settleFirst();
    this.#roots.check();
    return this.reconcile();
  }

  get #forbidsByProject(): boolean {
    return this.#ctx.config.rules.some(forbidsByProject);
  }

  /** Has projects looked into. Where a rule may forbid a copy, what has been read waits for the answer. */
  #settleFirst(): void {
    const settled = this.#settler.settle();
    if (this.#forbidsByProject && settled !== this.#awaited) void this.queue.holdUntil(settled);
    this.#awaited = settled;
  }

  #listFor(name: string): Watched {
    const list = this.#lists.get(name) ?? { watch: new Watch() };
    this.#lists.set(name, list);
    return list;
  }

  #arm(name: string, list: Watched): void {
    list.watch.arm(this.#watchFolder, listDir(this.#ctx, name), (file) => this.#onFileEvent(name, file));
    if (list.watch.armed) this.polled.delete(name);
    else this.polled.add(name);
  }

  /** There is no debounce: a list is read as soon as the events that arrived together have been taken. */
  #changesOf(name: string): Changes {
    if (this.#dirty.size === 0) {
      setImmediate(() => {
        this.#lookAt([...this.#dirty.keys()], 'event');
      });
    }
    const changes = this.#dirty.get(name) ?? { files: new Set(), updated: new Set() };
    this.#dirty.set(name, changes);
    return changes;
  }

  #onListEvent(name: string): void {
    this.#events++;
    if (!isListName(name) || this.#stopped) return;
    this.#lists.get(name)?.watch.close();
    this.#changesOf(name).files = undefined;
  }

  #onFileEvent(name: string, file: string | undefined): void {
    this.#events++;
    const updating = file && fileBeingUpdated(file);
    const list = this.#listFor(name);
    if (updating) list.updating = (list.updating ?? new Set()).add(updating);
    if (this.#stopped || (file !== undefined && isTransient(file))) return;
    const changes = this.#changesOf(name);
    if (file !== undefined && list.updating?.delete(file)) changes.updated.add(file);
    if (file !== undefined && (file === WATERMARK || taskIdOf(file))) changes.files?.add(file);
    else changes.files = undefined;
  }

  /** Looks at a list again, at all of it or only at its directory, though no event will say so. */
  #lookLater(name: string, delay: number, whole: boolean): NodeJS.Timeout {
    return setTimeout(() => {
      const changes = this.#changesOf(name);
      if (whole) changes.files = undefined;
    }, delay).unref();
  }

  #onRecorded({ snapshot: { name, partial } }: Capture, { incomplete, undecided, unvetted }: Recorded): void {
    const list = this.#lists.get(name);
    if (unvetted) void this.#settler.settleSoon();
    if (list && incomplete && !partial) {
      list.stamp = undefined;
      this.#lookLater(name, 0, true);
    }
    if (list && undecided) {
      clearTimeout(list.stillTimer);
      list.stillTimer = this.#lookLater(name, STILL_MS + SECOND / 10, false);
    }
  }

  /** Sessions are read once for each batch, and transcripts listed again only for a list that is new. */
  #originsFor(isNew: boolean): Origins {
    if (!this.#origins || !this.#sessionsRead) {
      const inUse = readListsInUse(this.#ctx);
      this.#origins = (!isNew && this.#origins) || new Origins(this.#ctx, inUse);
      this.#origins.inUse = inUse;
      this.#sessionsRead = true;
    }
    return this.#origins;
  }

  #noteAbsence(name: string, seen: Moment): void {
    this.#lists.get(name)?.watch.close();
    this.polled.delete(name);
    if (this.#lists.has(name) && this.queue.add({ absent: name, seen })) {
      this.#lists.delete(name);
      this.#lostTick = seen.tick;
    }
  }

  #look(name: string, cause: Cause): string | undefined {
    const { sys } = this.#ctx;
    const path = listDir(this.#ctx, name);
    const changes = this.#dirty.get(name);
    this.#dirty.delete(name);
    const seen = moment(sys);
    const dir = dirAt(sys, path);
    if (!dir) return void this.#noteAbsence(name, seen);
    const list = this.#listFor(name);
    const isNew = list.dirId !== dir.id;
    const wasWatched = list.watch.armed && !isNew;
    if (isNew || (!list.watch.armed && cause !== 'quick')) this.#arm(name, list);
    if (isNew) list.dirId = dir.id;
    else if (cause === 'quick' && !changes && list.stamp && list.idleMtime === dir.mtime) return list.problem;

    // The watermark is looked at last, since it is raised before a file goes.
    const named = cause === 'event' && wasWatched && !list.problem && changes?.files;
    const scan = scanList(
      sys,
      path,
      dir,
      named ? [...[...named].filter((file) => file !== WATERMARK), WATERMARK] : undefined,
    );
    list.idleMtime = scan.whole && isDormant(scan, list.watch) ? scan.dirMtime : undefined;
    if (scan.whole && !list.changedSince && isUnchanged(scan, list.stamp)) return scan.problem;
    const snapshot = readList(sys.fs, name, scan, { settle: true, knownStamp: scan.whole ? list.stamp : undefined });
    const origin =
      ifReadable(this.#ctx, () => this.#originsFor(isNew && cause === 'event').ofDirectory(name, dir.id)) ??
      UNKNOWN_ORIGIN;
    const queued = this.queue.add({
      snapshot,
      origin,
      watched: changes !== undefined,
      updated: [...(changes?.updated ?? []), ...(list.updating ?? [])],
    });
    list.changedSince = !scan.whole;
    if (scan.whole || !queued) list.stamp = queued ? snapshot.stamp : undefined;
    if (origin.unlocated && list.askedAbout !== origin.unlocated.join()) this.#settleFirst();
    list.askedAbout = origin.unlocated?.join();
    // An empty file is kept only if it stays empty, and no event will say that it has.
    if (snapshot.partial && !scan.problem) this.#lookLater(name, SETTLE_MS, true);
    return scan.problem;
  }

  #lookAt(names: Iterable<string>, cause: Cause): void {
    if (this.#stopped) return;
    for (const name of names) {
      let problem: string | undefined;
      try {
        problem = this.#look(name, cause);
      } catch (error) {
        problem = loggableMessage(error);
      }
      const list = problem ? this.#listFor(name) : this.#lists.get(name);
      if (problem && problem !== list?.problem) this.#log.warn({ list: name, problem }, 'cannot read a list whole');
      if (list) list.problem = problem;
    }
    this.#sessionsRead = false;
    this.queue.flush();
  }

  /** Looks at every list, in slices. One that is asked for while another runs follows it. */
  reconcile(cause: 'deep' | 'quick' = 'deep'): Promise<void> {
    this.#wanted = this.#wanted === 'deep' ? 'deep' : cause;
    this.#reconciling ??= this.#reconcileWhileWanted();
    return this.#reconciling;
  }

  async #reconcileWhileWanted(): Promise<void> {
    await nextTurn();
    while (this.#wanted) {
      const cause = this.#wanted;
      this.#wanted = undefined;
      this.#origins = undefined;
      let names = new Set<string>();
      try {
        names = new Set([...listNames(this.#ctx), ...this.#lists.keys()]);
        this.error = undefined;
      } catch (error) {
        this.error = loggableMessage(error);
      }
      for (const slice of batches(names, SLICE)) {
        this.#lookAt(slice, cause);
        await nextTurn();
      }
    }
    this.#reconciling = undefined;
  }

  /** To be called every second. */
  tick(): void {
    this.#roots.check();
    if (this.#events > BURST) void this.reconcile();
    else if (this.#roots.blind || this.error) void this.reconcile('quick');
    else this.#lookAt([...this.polled], 'quick');
    this.#events = 0;
    // `claude purge` leaves its mark a moment after it has removed a list.
    if (this.#ctx.sys.tick() - this.#lostTick < STILL_MS) ifReadable(this.#ctx, () => noticePurges(this.#ctx));
  }

  /** Stops watching. What is queued goes on being committed. */
  stop(): void {
    this.#lookAt([...this.#dirty.keys()], 'event');
    this.#stopped = true;
    this.#roots.close();
    for (const { watch } of this.#lists.values()) watch.close();
  }
}
