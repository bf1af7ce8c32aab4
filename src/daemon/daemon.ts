import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { archiveFile } from '../archive/db/data-dir.ts';
import { hasUnlocated } from '../archive/rows/origins.ts';
import { periodFiles } from '../claude/settings.ts';
import { loadConfig } from '../config/load.ts';
import type { Surroundings } from '../jobs/context.ts';
import { notifyOfProtection } from '../jobs/health/notify.ts';
import { checkProtection } from '../jobs/health/protection.ts';
import { recordFailedPass } from '../jobs/pass.ts';
import { whyPeriodIsInvalid } from '../jobs/retention/policy-in-force.ts';
import { Failure, messageOf } from '../model/errors.ts';
import { isProtected } from '../model/health.ts';
import type { PassSummary } from '../model/run.ts';
import { HOUR, MINUTE, type Moment, SECOND } from '../model/time.ts';
import { loggableMessage } from '../system/crash.ts';
import { statIfPresent } from '../system/files.ts';
import { poll } from '../system/poll.ts';
import { moment } from '../system/system.ts';
import { ChangeDetector } from './change-detector.ts';
import type { ChildJobs } from './child-jobs.ts';
import { Pulse } from './pulse.ts';
import type { DaemonContext } from './resting-archive.ts';
import { ifReadable, RestingArchive } from './resting-archive.ts';
import { Schedule } from './schedule.ts';
import { Settler } from './settler.ts';
import { Watcher } from './watcher.ts';

/** A gap this long between two ticks, by either clock, means a sleep, a stall or a clock that was set. */
const LAPSE = 5 * SECOND;
/** How long a stopping daemon tries to commit what it has read. Service managers wait 20 s at the least. */
const DRAIN = 15 * SECOND;
const MAX_LOGGED_ERRORS = 20;
/** Whatever the schedule, lists are refreshed and the archive is backed up at least this often. */
const UPKEEP = 6 * HOUR;
const CHECK = 10 * MINUTE;
/** An install is taken to be over when its files have been still for this many ticks. */
const UPGRADE_TICKS = 3;

/** The daemon's loop: it keeps the watcher going, follows the config, and starts passes when they are due. */
export class Daemon {
  readonly #ctx: DaemonContext;
  readonly #archive: RestingArchive;
  readonly #settings: ChangeDetector;
  readonly #code: ChangeDetector;
  readonly #log: Logger;
  readonly #jobs: ChildJobs;
  readonly #settler: Settler;
  readonly #watcher: Watcher;
  readonly #stopping = new AbortController();
  readonly #pulse: Pulse;
  #given: unknown;
  #schedule: Schedule;
  #passing: Promise<void> | undefined;
  #lastTick: Moment;
  #reconciledTick: number;
  #upkeptAt: number;
  #checkedTick: number;
  #ticks = 0;
  #wasProtected = true;
  #ready = false;

  constructor(surroundings: Surroundings, given: unknown, log: Logger, jobs: ChildJobs) {
    const { sys, paths } = surroundings;
    const archive = new RestingArchive(sys, paths);
    const configFiles = new ChangeDetector(sys.fs, () => [paths.configFile, ...paths.otherConfigFiles]);
    const ctx: DaemonContext = {
      ...surroundings,
      staysOutOfProjects: true,
      get archive() {
        return archive.current;
      },
      recoverFrom: (error) => archive.recoverFrom(error),
      // What is wrong with a config is said once it has settled, since it may be half written.
      loadChangedConfig: () => (configFiles.hasChanged() ? this.#loadConfig().catch(() => {}) : undefined),
    };
    this.#ctx = ctx;
    this.#archive = archive;
    this.#settings = new ChangeDetector(sys.fs, () => [
      paths.configFile,
      ...paths.otherConfigFiles,
      ...periodFiles(ctx),
    ]);
    this.#code = new ChangeDetector(sys.fs, () => jobs.programs);
    this.#upkeptAt = sys.now();
    this.#checkedTick = sys.tick();
    this.#given = given;
    this.#log = log;
    this.#jobs = jobs;
    const { signal } = this.#stopping;
    this.#settler = new Settler(() => jobs.settleOrigins(signal), signal, log);
    this.#watcher = new Watcher(ctx, log, this.#settler);
    this.#schedule = new Schedule(ctx.config, sys.now());
    this.#lastTick = moment(sys);
    this.#reconciledTick = sys.tick();
    this.#pulse = new Pulse(surroundings, log);
  }

  /** Runs until `stop`. Throws where it has been upgraded, for the service manager to start it afresh. */
  async run(): Promise<void> {
    const { paths, claudeDir } = this.#ctx;
    const { signal } = this.#stopping;
    this.#pulse.noteConfigError(whyPeriodIsInvalid(this.#ctx));
    this.#beat();
    const starting = this.#watcher.start().then(() => {
      this.#ready = true;
      this.#beat();
      this.#log.info(
        { claudeDir, archive: archiveFile(paths.dataDir), schedule: this.#ctx.config.schedule },
        'watching',
      );
      this.#pass();
    });
    try {
      while (await sleep(SECOND, true, { signal }).catch(() => false)) {
        if (this.#archive.outdatedBy) throw this.#archive.outdatedBy;
        if (++this.#ticks % UPGRADE_TICKS === 0 && this.#code.hasSettled())
          throw new Failure('Node or taskkeeper has been upgraded or removed, so the daemon must start again.');
        await this.#tick();
      }
    } finally {
      this.stop();
      this.#watcher.stop();
      await Promise.all([starting, this.#passing, this.#settler.finished, this.#drain()]);
      this.#archive.close();
      this.#pulse.noteStopped();
      this.#beat();
      this.#log.info('stopped');
    }
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #loadConfig(): Promise<void> {
    const ctx = this.#ctx;
    const places = [ctx.paths.configFile, ...ctx.paths.otherConfigFiles];
    const configFile = places.find((file) => statIfPresent(ctx.sys.fs, file)) ?? ctx.paths.configFile;
    ctx.paths = { ...ctx.paths, configFile, otherConfigFiles: places.filter((file) => file !== configFile) };
    ({ config: ctx.config, given: this.#given } = await loadConfig(ctx.sys.fs, ctx.paths));
  }

  /** Reads the config and the settings again. While either is invalid, the last good config stays in force. */
  async reload(): Promise<void> {
    const ctx = this.#ctx;
    try {
      await this.#loadConfig();
      this.#schedule = new Schedule(ctx.config, ctx.sys.now());
      this.#log.info({ schedule: ctx.config.schedule }, 'reloaded');
      this.#pulse.noteConfigError(whyPeriodIsInvalid(ctx));
      void this.#watcher.start();
    } catch (error) {
      this.#pulse.noteConfigError(error);
    }
    this.#beat();
    await this.#checkProtection();
  }

  async #tick(): Promise<void> {
    const now = moment(this.#ctx.sys);
    const lapse = Math.max(Math.abs(now.at - this.#lastTick.at), now.tick - this.#lastTick.tick) > LAPSE;
    const minuteUp = now.tick - this.#reconciledTick >= MINUTE;
    this.#lastTick = now;
    if (this.#archive.tick()) {
      this.#log.warn('the archive is another file now, so every list is read again');
      void this.#watcher.start().then(() => {
        this.#beat(true);
        return this.#checkProtection();
      });
    }
    this.#watcher.tick();
    if (lapse || minuteUp) {
      this.#reconciledTick = now.tick;
      void this.#watcher.reconcile(lapse ? 'deep' : 'quick').then(() => this.#beat(true));
    }
    if (this.#ready && !this.#passing) {
      if (this.#schedule.isDue(now.at)) this.#pass();
      else if (Math.abs(now.at - this.#upkeptAt) > UPKEEP) this.#pass(true);
    }
    if (this.#settings.hasSettled()) await this.reload();
    const troubleBefore = this.#pulse.captureError;
    this.#beat();
    if (troubleBefore !== this.#pulse.captureError || now.tick - this.#checkedTick > CHECK)
      await this.#checkProtection();
  }

  async #checkProtection(): Promise<void> {
    const { sys, claudeDir, paths, config } = this.#ctx;
    const surroundings = { sys, claudeDir, paths, config, staysOutOfProjects: true };
    this.#checkedTick = sys.tick();
    if (this.#stopping.signal.aborted) return;
    try {
      // It knows itself how capture keeps up.
      const protection = checkProtection(surroundings, { suspects: [] });
      // On a full disk it cannot be noted that the user has been told.
      const isRepeat = !this.#wasProtected && !isProtected(protection);
      this.#wasProtected = isProtected(protection);
      for (const { message } of isRepeat ? [] : await notifyOfProtection(surroundings, protection))
        this.#log.warn({ problem: message }, 'cannot notify');
    } catch (error) {
      this.#log.warn({ problem: loggableMessage(error) }, 'cannot check protection');
    }
  }

  /** A pass does not look inside projects either, so what it needs to know of them is found out first. */
  async #runPass(upkeepOnly: boolean): Promise<PassSummary> {
    const ctx = this.#ctx;
    const { signal } = this.#stopping;
    const needsProjects =
      ctx.config.rules.some(({ project }) => project !== undefined) ||
      (ifReadable(ctx, () => hasUnlocated(ctx.archive)) ?? false);
    await (needsProjects ? this.#settler.settle() : this.#settler.finished);
    signal.throwIfAborted();
    return this.#jobs.pass(this.#given, upkeepOnly, signal);
  }

  #noteFailedPass(error: unknown): void {
    if (this.#stopping.signal.aborted) return;
    this.#log.error({ problem: messageOf(error) }, 'pass failed');
    // One that could say why has recorded that itself.
    if (!(error instanceof Failure)) ifReadable(this.#ctx, () => recordFailedPass(this.#ctx, messageOf(error)));
  }

  #pass(upkeepOnly = false): void {
    if (this.#stopping.signal.aborted) return;
    this.#upkeptAt = this.#ctx.sys.now();
    this.#passing = this.#runPass(upkeepOnly)
      .then(({ errors, ...counts }) => {
        for (const { subject, message } of errors.slice(0, MAX_LOGGED_ERRORS))
          this.#log.warn({ subject, problem: message }, 'in a pass');
        this.#log.info(counts, upkeepOnly ? 'upkeep done' : 'pass done');
      })
      .catch((error) => this.#noteFailedPass(error))
      .then(() => this.#watcher.reconcile())
      .then(() => {
        this.#passing = undefined;
        this.#beat(true);
        return this.#checkProtection();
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
    const { queue, error, polled } = this.#watcher;
    const state = { captureError: queue.error ?? error, polled: polled.size, nextPassAt: this.#schedule.next };
    this.#pulse.beat(state, this.#ready && queue.empty, reconciled);
  }
}
