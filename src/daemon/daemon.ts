import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { hasUnlocated } from '../archive/origins.ts';
import { periodFiles } from '../claude/settings.ts';
import { loadConfig } from '../config/load.ts';
import type { Context } from '../jobs/context.ts';
import { heartbeatFile } from '../jobs/health/heartbeat.ts';
import { policyOrKeepAll } from '../jobs/retention/policy-in-force.ts';
import { Failure, messageOf } from '../model/errors.ts';
import type { Heartbeat } from '../model/health.ts';
import type { PassSummary } from '../model/run.ts';
import { MINUTE, type Moment, SECOND } from '../model/time.ts';
import { statIfPresent } from '../system/files.ts';
import { poll } from '../system/poll.ts';
import { replaceFile } from '../system/replace-file.ts';
import { moment } from '../system/system.ts';
import type { ChildJobs } from './child-jobs.ts';
import { Schedule } from './schedule.ts';
import { Settler } from './settler.ts';
import { Watcher } from './watcher.ts';

/** A gap this long between two ticks, by either clock, means a sleep, a stall or a clock that was set. */
const LAPSE = 5 * SECOND;
/** How long a stopping daemon tries to commit what it has read. Service managers wait 20 s at the least. */
const DRAIN = 15 * SECOND;
const MAX_LOGGED_ERRORS = 20;

/** Watches, runs the schedule, follows the config, and says how it is doing. */
export class Daemon {
  readonly #ctx: Context;
  readonly #log: Logger;
  readonly #jobs: ChildJobs;
  readonly #settler: Settler;
  readonly #watcher: Watcher;
  readonly #stopping = new AbortController();
  readonly #heartbeat: Heartbeat;
  #given: unknown;
  #schedule: Schedule;
  #passing: Promise<void> | undefined;
  #lastTick: Moment;
  #reconciledTick: number;
  #settingsStamp = '';
  #reloadDue = false;
  #said = '';
  #ready = false;

  constructor(ctx: Context, given: unknown, log: Logger, jobs: ChildJobs) {
    const { sys, claudeDir } = ctx;
    this.#ctx = ctx;
    this.#given = given;
    this.#log = log;
    this.#jobs = jobs;
    const { signal } = this.#stopping;
    this.#settler = new Settler(() => jobs.settleOrigins(signal), signal, log);
    this.#watcher = new Watcher(ctx, log, this.#settler);
    this.#schedule = new Schedule(ctx.config, sys.now());
    this.#lastTick = moment(sys);
    this.#reconciledTick = sys.tick();
    const procStart = sys.processes.startOf(process.pid);
    this.#heartbeat = { pid: process.pid, procStart, claudeDir, startedAt: sys.now(), stopped: false, polled: 0 };
  }

  /** Runs until `stop`. Throws where its archive is taken away, for the service manager to start it afresh. */
  async run(): Promise<void> {
    const { sys, archive, claudeDir } = this.#ctx;
    const { signal } = this.#stopping;
    const inode = () => statIfPresent(sys.fs, archive.file)?.ino;
    const opened = inode();
    this.#settingsChanged();
    this.#noteConfigError(policyOrKeepAll(this.#ctx).invalid);
    this.#beat();
    const starting = this.#watcher.start().then(() => {
      this.#ready = true;
      this.#beat();
      this.#log.info({ claudeDir, archive: archive.file, schedule: this.#ctx.config.schedule }, 'watching');
      this.#pass();
    });
    try {
      while (await sleep(SECOND, true, { signal }).catch(() => false)) {
        if (inode() !== opened)
          throw new Failure(`The archive ${archive.file} was removed or replaced while the daemon ran.`);
        await this.#tick();
      }
    } finally {
      this.stop();
      this.#watcher.stop();
      await Promise.all([starting, this.#passing, this.#settler.finished, this.#drain()]);
      this.#heartbeat.stopped = true;
      this.#beat();
      this.#log.info('stopped');
    }
  }

  stop(): void {
    this.#stopping.abort();
  }

  /** Reads the config and the settings again. While either is invalid, the last good config stays in force. */
  async reload(): Promise<void> {
    const ctx = this.#ctx;
    try {
      ({ config: ctx.config, given: this.#given } = await loadConfig(ctx.sys.fs, ctx.paths));
      this.#schedule = new Schedule(ctx.config, ctx.sys.now());
      this.#log.info({ schedule: ctx.config.schedule }, 'reloaded');
      this.#noteConfigError(policyOrKeepAll(ctx).invalid);
      void this.#watcher.start();
    } catch (error) {
      this.#noteConfigError(error);
    }
    this.#beat();
  }

  #noteConfigError(error: unknown): void {
    const problem = error === undefined ? undefined : messageOf(error);
    this.#heartbeat.configError = problem;
    if (problem) this.#log.error({ problem }, 'capture goes on, and nothing expires');
  }

  #settingsChanged(): boolean {
    const before = this.#settingsStamp;
    try {
      const files = [this.#ctx.paths.configFile, ...periodFiles(this.#ctx)].map((file) =>
        statIfPresent(this.#ctx.sys.fs, file),
      );
      this.#settingsStamp = files.map((stats) => stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`).join();
    } catch (error) {
      this.#settingsStamp = messageOf(error);
    }
    return this.#settingsStamp !== before;
  }

  async #tick(): Promise<void> {
    const now = moment(this.#ctx.sys);
    const lapse = Math.max(Math.abs(now.at - this.#lastTick.at), now.tick - this.#lastTick.tick) > LAPSE;
    const minuteUp = now.tick - this.#reconciledTick >= MINUTE;
    this.#lastTick = now;
    this.#watcher.tick();
    if (lapse || minuteUp) {
      this.#reconciledTick = now.tick;
      void this.#watcher.reconcile(lapse ? 'deep' : 'quick').then(() => this.#beat(true));
    }
    if (this.#ready && !this.#passing && this.#schedule.isDue(now.at)) this.#pass();
    // Only once the files have been still for a tick: an editor that is saving one may have taken it away.
    const changing = this.#settingsChanged();
    if (this.#reloadDue && !changing) await this.reload();
    this.#reloadDue = changing;
    this.#beat();
  }

  /** A pass does not look inside projects either, so what it needs to know of them is found out first. */
  async #runPass(): Promise<PassSummary> {
    const { archive, config } = this.#ctx;
    const { signal } = this.#stopping;
    const needsProjects = config.rules.some(({ project }) => project !== undefined) || hasUnlocated(archive);
    await (needsProjects ? this.#settler.settle() : this.#settler.finished);
    signal.throwIfAborted();
    return this.#jobs.pass(this.#given, signal);
  }

  #pass(): void {
    if (this.#stopping.signal.aborted) return;
    this.#passing = this.#runPass()
      .then(({ errors, ...counts }) => {
        for (const { subject, message } of errors.slice(0, MAX_LOGGED_ERRORS))
          this.#log.warn({ subject, problem: message }, 'in a pass');
        this.#log.info(counts, 'pass done');
      })
      .catch((error) => this.#stopping.signal.aborted || this.#log.error({ problem: messageOf(error) }, 'pass failed'))
      .then(() => this.#watcher.reconcile())
      .then(() => {
        this.#passing = undefined;
        this.#beat(true);
      });
  }

  async #drain(): Promise<void> {
    const { queue } = this.#watcher;
    await poll(() => queue.empty || queue.error, { every: 20, timeout: DRAIN });
    if (!queue.empty)
      this.#log.error({ problem: queue.error ?? 'the archive stayed locked' }, 'stopping with changes not archived');
    queue.stop();
  }

  /** Writes the heartbeat if it has news, or after a reconcile. */
  #beat(reconciled = false): void {
    const { sys, paths } = this.#ctx;
    const heartbeat = this.#heartbeat;
    const problem = this.#watcher.queue.error ?? this.#watcher.error;
    if (problem && problem !== heartbeat.captureError) this.#log.error({ problem }, 'capture is failing');
    if (!problem && heartbeat.captureError) this.#log.info('capture works again');
    const polled = this.#watcher.polled.size;
    if (polled > 0 && heartbeat.polled === 0)
      this.#log.warn({ lists: polled }, 'no watch for some lists: polling them');
    Object.assign(heartbeat, { captureError: problem, polled, nextPassAt: this.#schedule.next });
    if (this.#ready && !problem && this.#watcher.queue.empty) heartbeat.capturedAt = sys.now();
    const news = JSON.stringify({ ...heartbeat, capturedAt: heartbeat.capturedAt !== undefined });
    if (news === this.#said && !reconciled) return;
    try {
      replaceFile(heartbeatFile(paths.dataDir), JSON.stringify(heartbeat), { mode: 0o600, fsync: false });
      this.#said = news;
    } catch {
      // The disk is full or gone. The heartbeat then goes stale, which `status` reports as a failure.
    }
  }
}
