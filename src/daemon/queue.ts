import { setTimeout as sleep } from 'node:timers/promises';
import type { Capture, Recorded } from '../archive/capture/record.ts';
import { isLocked } from '../archive/db/archive.ts';
import { BATCH_BYTES, BATCH_LISTS, bytesOf, commit, type Sighting } from '../jobs/capture/capture.ts';
import { batches, sum } from '../model/collections.ts';
import { SECOND } from '../model/time.ts';
import { loggableMessage } from '../system/crash.ts';
import { MIB } from '../system/files.ts';
import type { DaemonContext } from './resting-archive.ts';

const LOCKED_RETRY = 5;
const FAILED_RETRY = SECOND;
const MAX_HOLD = 3 * SECOND;
const MAX_QUEUE_BYTES = 256 * MIB;
const OVERHEAD_BYTES = 1024;

const weightOf = (sighting: Sighting) => bytesOf(sighting) + OVERHEAD_BYTES;

/**
 * Holds what has been read until it is committed, in order. Another process may hold the write lock for longer than a
 * wipe takes, so it never waits for the lock: it tries again.
 */
export class CommitQueue {
  /** Why the last commit failed, other than for the lock. */
  error: string | undefined;
  readonly #ctx: DaemonContext;
  readonly #onRecorded: (capture: Capture, recorded: Recorded) => void;
  #waiting: Sighting[] = [];
  #holds = 0;
  #bytes = 0;
  #retry: NodeJS.Timeout | undefined;

  constructor(ctx: DaemonContext, onRecorded: (capture: Capture, recorded: Recorded) => void) {
    this.#ctx = ctx;
    this.#onRecorded = onRecorded;
  }

  get empty(): boolean {
    return this.#waiting.length === 0;
  }

  /** False where the queue is full, and the list must be read again later. */
  add(sighting: Sighting): boolean {
    if (this.#bytes > MAX_QUEUE_BYTES) return false;
    this.#waiting.push(sighting);
    this.#bytes += weightOf(sighting);
    return true;
  }

  /** Commits nothing until `ready` resolves, or a few seconds have passed. What is read meanwhile is kept. */
  async holdUntil(ready: Promise<unknown>): Promise<void> {
    this.#holds++;
    await Promise.race([ready, sleep(MAX_HOLD, undefined, { ref: false })]);
    this.#holds--;
    this.flush();
  }

  flush(): void {
    if (this.#holds > 0 || this.#retry || this.empty) return;
    const loading = this.#ctx.loadChangedConfig();
    if (loading) return void this.holdUntil(loading);
    const [batch = []] = batches(this.#waiting, BATCH_LISTS, bytesOf, BATCH_BYTES);
    let delay = 0;
    try {
      const results = commit(this.#ctx, batch);
      this.#waiting = this.#waiting.slice(batch.length);
      this.#bytes -= sum(batch, weightOf);
      this.error = undefined;
      for (const [index, sighting] of batch.entries()) {
        const recorded = results[index];
        if (recorded && 'snapshot' in sighting) this.#onRecorded(sighting, recorded);
      }
    } catch (error) {
      const isPassing = isLocked(error) || this.#ctx.recoverFrom(error);
      if (!isPassing) this.error = loggableMessage(error);
      delay = isPassing ? LOCKED_RETRY : FAILED_RETRY;
    }
    if (this.empty) return;
    this.#retry = setTimeout(() => {
      this.#retry = undefined;
      this.flush();
    }, delay);
  }

  stop(): void {
    clearTimeout(this.#retry);
  }
}
