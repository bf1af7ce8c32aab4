import type { Logger } from 'pino';
import { MIGRATIONS } from '../archive/db/schema.ts';
import type { Surroundings } from '../jobs/context.ts';
import { heartbeatFile } from '../jobs/health/heartbeat.ts';
import { messageOf } from '../model/errors.ts';
import type { Heartbeat } from '../model/health.ts';
import { replaceFile } from '../system/replace-file.ts';

/** Keeps the heartbeat file, and logs each change in how the daemon is doing. */
export class Pulse {
  readonly #ctx: Surroundings;
  readonly #log: Logger;
  readonly #heartbeat: Heartbeat;
  #written = '';

  constructor(ctx: Surroundings, log: Logger) {
    const { sys, claudeDir } = ctx;
    const procStart = sys.processes.startOf(process.pid);
    this.#ctx = ctx;
    this.#log = log;
    this.#heartbeat = {
      pid: process.pid,
      procStart,
      format: MIGRATIONS.length,
      claudeDir,
      startedAt: sys.now(),
      stopped: false,
      polled: 0,
    };
  }

  get captureError(): string | undefined {
    return this.#heartbeat.captureError;
  }

  noteConfigError(error: unknown): void {
    const problem = error === undefined ? undefined : messageOf(error);
    this.#heartbeat.configError = problem;
    if (problem) this.#log.error({ problem }, 'capture goes on, and nothing expires');
  }

  noteStopped(): void {
    this.#heartbeat.stopped = true;
  }

  /** Writes the heartbeat if it has news, or `always`. `isCaughtUp` says that all that has been seen is in the archive. */
  beat(state: Pick<Heartbeat, 'captureError' | 'polled' | 'nextPassAt'>, isCaughtUp: boolean, always: boolean): void {
    const { sys, paths } = this.#ctx;
    const heartbeat = this.#heartbeat;
    const { captureError: problem, polled } = state;
    if (problem && problem !== heartbeat.captureError) this.#log.error({ problem }, 'capture is failing');
    if (!problem && heartbeat.captureError) this.#log.info('capture works again');
    if (polled > 0 && heartbeat.polled === 0)
      this.#log.warn({ lists: polled }, 'no watch for some lists: polling them');
    Object.assign(heartbeat, state);
    if (isCaughtUp && !problem) heartbeat.capturedAt = sys.now();
    const news = JSON.stringify({ ...heartbeat, capturedAt: heartbeat.capturedAt !== undefined });
    if (news === this.#written && !always) return;
    try {
      replaceFile(heartbeatFile(paths.dataDir), JSON.stringify(heartbeat), { mode: 0o600, fsync: false });
      this.#written = news;
    } catch {
      // The disk is full or gone. The heartbeat then goes stale, which `status` reports as a failure.
    }
  }
}
