import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { SECOND } from '../model/time.ts';
import { loggableMessage } from '../system/crash.ts';

/** By then Claude Code has logged the call behind a write. */
const SOON = 2 * SECOND;
const REST = 20 * SECOND;

/** Has another process find out where lists come from, since the one that captures never looks inside a project. */
export class Settler {
  readonly #job: () => Promise<unknown>;
  readonly #signal: AbortSignal;
  readonly #log: Logger;
  #running: Promise<void> = Promise.resolve();
  #waiting: Promise<void> | undefined;
  #wantedSoon = false;
  #pacing = false;

  constructor(job: () => Promise<unknown>, signal: AbortSignal, log: Logger) {
    this.#job = job;
    this.#signal = signal;
    this.#log = log;
  }

  /** Resolves when a run that started after this call has ended. Calls that come together share one. */
  settle(): Promise<void> {
    this.#waiting ??= this.#running.then(async () => {
      this.#waiting = undefined;
      try {
        if (!this.#signal.aborted) await this.#job();
      } catch (error) {
        if (!this.#signal.aborted)
          this.#log.warn({ problem: loggableMessage(error) }, 'cannot find out where lists come from');
      }
    });
    this.#running = this.#waiting;
    return this.#waiting;
  }

  /** For what only transcripts can tell, which may be asked for on every write. */
  async settleSoon(): Promise<void> {
    this.#wantedSoon = true;
    if (this.#pacing) return;
    this.#pacing = true;
    while (this.#wantedSoon && !this.#signal.aborted) {
      await sleep(SOON, undefined, { ref: false });
      this.#wantedSoon = false;
      await this.settle();
      await sleep(REST, undefined, { ref: false });
    }
    this.#pacing = false;
  }

  get finished(): Promise<void> {
    return this.#running;
  }
}
