import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import { lastSeen } from '../archive/generations.ts';
import { isListName, listDir } from '../claude/layout.ts';
import { dirOf, isTransient, listNames, MTIME_GRAIN, type Scan, scanList, stampOf } from '../claude/lists.ts';
import { SETTLE_MS } from '../claude/snapshot.ts';
import { type ReadOptions, readCapture } from '../jobs/capture/capture.ts';
import type { Context } from '../jobs/context.ts';
import { readListsInUse } from '../jobs/inventory/lists-in-use.ts';
import { Origins } from '../jobs/inventory/origins.ts';
import { rulesOf } from '../jobs/retention/policy-in-force.ts';
import { batches } from '../model/collections.ts';
import { DAY } from '../model/time.ts';
import { loggableMessage } from '../system/crash.ts';
import { lstatIfPresent } from '../system/files.ts';
import { moment } from '../system/system.ts';
import { CommitQueue } from './queue.ts';
import { Roots } from './roots.ts';
import { Watch } from './watch.ts';

/** So many events between two ticks may have overflowed the kernel's queue, which says nothing when it does. */
const BURST = 1000;
/** A reconcile lets events in after this many lists. */
const SLICE = 100;

interface Watched {
  watch: Watch;
  dirId?: string;
  /** Of the bytes last queued. */
  stamp?: string | undefined;
  /** Set for a dormant list, of which a quick look checks only this. */
  idleMtime?: number | undefined;
  problem?: string | undefined;
}

/**
 * Why a list is looked at. An `event` always reads it. A `deep` look compares every file's times, and a `quick` one
 * trusts the directory's mtime where the list is dormant.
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
  readonly #ctx: Context;
  readonly #log: Logger;
  readonly #roots: Roots;
  readonly #lists = new Map<string, Watched>();
  readonly #dirty = new Set<string>();
  #reading: ReadOptions | undefined;
  #origins: Origins | undefined;
  #events = 0;
  #wanted: Cause | undefined;
  #reconciling: Promise<void> | undefined;
  #stopped = false;

  constructor(ctx: Context, log: Logger) {
    this.#ctx = ctx;
    this.#log = log;
    this.queue = new CommitQueue(ctx);
    this.#roots = new Roots(ctx, {
      onList: (name) => (name === undefined ? this.reconcile() : this.#onEvent(name, true)),
      onReplaced: () => this.reconcile(),
    });
  }

  /** Starts from what the archive knows, and resolves when every list has been looked at. Call it again when the rules change. */
  start(): Promise<void> {
    for (const list of this.#lists.values()) list.stamp = undefined;
    for (const [name, { stamp }] of lastSeen(this.#ctx.archive)) this.#listFor(name).stamp = stamp ?? undefined;
    this.#roots.check();
    return this.reconcile();
  }

  #listFor(name: string): Watched {
    const list = this.#lists.get(name) ?? { watch: new Watch() };
    this.#lists.set(name, list);
    return list;
  }

  #arm(name: string, list: Watched): void {
    list.watch.arm(this.#ctx.sys.fs, listDir(this.#ctx, name), (file) => {
      if (file !== undefined && isTransient(file)) this.#events++;
      else this.#onEvent(name, false);
    });
    if (list.watch.armed) this.polled.delete(name);
    else this.polled.add(name);
  }

  /** There is no debounce: the list is read as soon as the events that arrived together have been taken. */
  #onEvent(name: string, rearm: boolean): void {
    this.#events++;
    if (!isListName(name) || this.#stopped) return;
    if (rearm) this.#lists.get(name)?.watch.close();
    if (this.#dirty.size === 0) {
      setImmediate(() => {
        const names = [...this.#dirty];
        this.#dirty.clear();
        this.#lookAt(names, 'event');
      });
    }
    this.#dirty.add(name);
  }

  /** Sessions are read once for each batch, and transcripts listed again only for a list that is new. */
  #readOptions(isNew: boolean): ReadOptions {
    if (!this.#reading) {
      const inUse = readListsInUse(this.#ctx);
      this.#origins = (!isNew && this.#origins) || new Origins(this.#ctx, inUse);
      this.#origins.inUse = inUse;
      this.#reading = { origins: this.#origins, rules: rulesOf(this.#ctx), settle: true };
    }
    return this.#reading;
  }

  #look(name: string, cause: Cause): string | undefined {
    const { sys } = this.#ctx;
    const path = listDir(this.#ctx, name);
    const seen = moment(sys);
    const stats = lstatIfPresent(sys.fs, path);
    if (!stats?.isDirectory()) {
      this.#lists.get(name)?.watch.close();
      this.polled.delete(name);
      if (this.#lists.has(name) && this.queue.add({ absent: name, seen })) this.#lists.delete(name);
      return undefined;
    }
    const list = this.#listFor(name);
    const dir = dirOf(stats);
    const isNew = list.dirId !== dir.id;
    if (isNew || (!list.watch.armed && cause !== 'quick')) this.#arm(name, list);
    if (isNew) list.dirId = dir.id;
    else if (cause === 'quick' && list.stamp && list.idleMtime === dir.mtime) return list.problem;

    const scan = scanList(sys, path, dir);
    list.idleMtime = isDormant(scan, list.watch) ? scan.dirMtime : undefined;
    if (list.stamp === stampOf(scan)) return scan.problem;
    const capture = readCapture(this.#ctx, name, scan, this.#readOptions(isNew && cause === 'event'));
    if (!capture) return undefined;
    list.stamp = this.queue.add({ ...capture, watched: cause === 'event' }) ? capture.snapshot.stamp : undefined;
    // An empty file is kept only if it stays empty, and no event will say that it has.
    if (capture.snapshot.partial && !scan.problem) setTimeout(() => this.#onEvent(name, false), SETTLE_MS).unref();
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
    this.#reading = undefined;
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
  }

  /** Stops watching. What is queued goes on being committed. */
  stop(): void {
    this.#lookAt(this.#dirty, 'event');
    this.#stopped = true;
    this.#roots.close();
    for (const { watch } of this.#lists.values()) watch.close();
  }
}
