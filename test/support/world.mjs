import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { memfs } from 'memfs';
import { vi } from 'vitest';
import { Archive } from '../../src/archive/db/archive.ts';
import { archiveFile } from '../../src/archive/db/data-dir.ts';
import { NEW_ARCHIVE } from '../../src/archive/db/format-3.ts';
import { openArchive } from '../../src/archive/open/open.ts';
import { allGenerations } from '../../src/archive/read/generations.ts';
import { historyOf } from '../../src/archive/read/tasks.ts';
import { rescueFile } from '../../src/archive/repair/rescue.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { capture } from '../../src/jobs/capture/capture.ts';
import { catchUp } from '../../src/jobs/capture/catch-up.ts';
import { hook } from '../../src/jobs/capture/hook.ts';
import { planForget, planForgetTask } from '../../src/jobs/erasure/forget.ts';
import { assign, planAssignment } from '../../src/jobs/inventory/assign.ts';
import { pass } from '../../src/jobs/pass.ts';
import { listEntries } from '../../src/jobs/queries/list.ts';
import { search } from '../../src/jobs/queries/search.ts';
import { show } from '../../src/jobs/queries/show.ts';
import { recover } from '../../src/jobs/recover/recover.ts';
import { replayTranscripts } from '../../src/jobs/recover/replay-transcripts.ts';
import { restore } from '../../src/jobs/restore/restore.ts';
import { carryOut } from '../../src/jobs/retention/apply-plan.ts';
import { finishInterrupted } from '../../src/jobs/retention/gate.ts';
import { policyOf } from '../../src/jobs/retention/policy-in-force.ts';
import { planPurge } from '../../src/jobs/retention/purge.ts';
import { planMigration } from '../../src/jobs/todos/migrate.ts';
import { DAY, holdsText, readTree, writeTree } from './sandbox.mjs';
import { Simulator } from './simulator.mjs';

const { config: DEFAULT_CONFIG } = parseConfig('');

/** An archive in memory has no file to copy. */
const NO_BACKUPS = { keep: 0 };

/** A machine in memory: a Claude directory on memfs, an archive, a set of running pids and a clock that tests move. */
export class World {
  home = '/home/user';
  claude = `${this.home}/.claude`;
  tasks = `${this.claude}/tasks`;
  pids = new Set();
  #tick = 0;

  constructor() {
    vi.setSystemTime('2030-06-15T12:00:00Z');
    this.disk = memfs().fs;
    this.disk.mkdirSync(this.tasks, { recursive: true });
    this.client = new Simulator(this.tasks, this.disk, () => this.advance(5));
    // Only the remover's lock and the mark of damage are real files, in the test's scratch home.
    const dataDir = `${process.env.HOME}/data`;
    fs.rmSync(rescueFile(dataDir), { force: true });
    const db = new Database(':memory:');
    db.exec(NEW_ARCHIVE);
    db.exec(`UPDATE properties SET value = ${Date.now()} WHERE name = 'createdAt'`);
    this.ctx = {
      claudeDir: this.claude,
      config: { ...DEFAULT_CONFIG, backup: NO_BACKUPS },
      paths: { home: this.home, claudeDir: this.claude, dataDir, dataRoot: dataDir, configFile: '/config.json' },
      archive: new Archive(db, `${dataDir}/archive.db`, this.home, true),
      sys: {
        fs: this.disk,
        now: () => Date.now(),
        tick: () => ++this.#tick,
        hasBirthTimes: () => true,
        platform: 'linux',
        processes: {
          mayBeRunning: (pid) => this.pids.has(pid),
          startOf: () => '1',
          space: () => ({ host: 'host', machineId: 'machine', namespace: 'pid:[1]' }),
        },
      },
    };
  }

  advance(ms) {
    vi.setSystemTime(Date.now() + ms);
  }

  config(value) {
    this.ctx.config = parseConfig(JSON.stringify({ backup: NO_BACKUPS, ...value })).config;
  }

  write(files, ageDays) {
    writeTree(this.claude, files, ageDays, this.disk);
  }

  list(name, files, ageDays) {
    writeTree(`${this.tasks}/${name}`, files, ageDays, this.disk);
  }

  save(transcript, name) {
    return transcript.save(this.claude, name, this.disk);
  }

  session(sessionId, pid = 100 + this.pids.size, cwd = '/home/user/app') {
    this.pids.add(pid);
    this.write({ [`sessions/${pid}.json`]: { pid, sessionId, cwd, startedAt: Date.now() } });
  }

  /** Makes `folder` a linked git worktree of `repository`. */
  worktree(repository, folder) {
    const registry = `${repository}/.git/worktrees/${path.basename(folder)}`;
    writeTree(registry, { commondir: '../..\n', gitdir: `${folder}/.git\n` }, 0, this.disk);
    writeTree(folder, { '.git': `gitdir: ${registry}\n` }, 0, this.disk);
    return () => [registry, folder].map((dir) => this.disk.rmSync(dir, { recursive: true, force: true }));
  }

  /** Whether any row of the archive holds a text, in any letter case. */
  holds(text) {
    const { archive } = this.ctx;
    const tables = archive.column("SELECT name FROM sqlite_master WHERE type = 'table'");
    const cells = tables.flatMap((table) => archive.all(`SELECT * FROM ${table}`).flatMap(Object.values));
    return cells.some((cell) => String(cell).toLowerCase().includes(text.toLowerCase()));
  }

  /** Moves to an archive on the real disk, and returns a test of whether any byte in its folder is some text. */
  useRealArchive() {
    const folder = fs.mkdtempSync(`${process.env.HOME}/archive-`);
    this.close();
    this.ctx.archive = openArchive({ file: archiveFile(folder), home: this.home, write: true, waitMs: 0 });
    return (text) => holdsText(folder, text);
  }

  /** Runs `before(call, ...args)` ahead of each file call that a job makes. */
  intercept(before) {
    this.ctx.sys.fs = Object.fromEntries(
      Object.entries(this.disk)
        .filter(([, call]) => typeof call === 'function')
        .map(([name, call]) => [name, (...args) => (before(name, ...args) === false ? undefined : call(...args))]),
    );
  }

  names = () => this.disk.readdirSync(this.tasks).sort();
  files = (name = '') => readTree(`${this.tasks}/${name}`, this.disk);
  capture = (options) => capture(this.ctx, options);
  archive = () => catchUp(this.ctx);
  hook = (session, project, listId) => hook(this.ctx, { session, project, listId });
  entries = (selection = {}) => listEntries(this.ctx, selection, policyOf(this.ctx)).entries;
  assign = (project, selection) => assign(this.ctx, planAssignment(this.ctx, project, selection));
  pass = (invalidConfig) => pass(this.ctx, { invalidConfig });
  show = (name, history) => show(this.ctx, name, history);
  restore = (name, options) => restore(this.ctx, name, options);
  recover = async (options) => recover(this.ctx, await replayTranscripts(this.ctx, options));
  found = (text) => search(this.ctx, { text }, {}).found.map(({ subject }) => subject);
  forgetTask = (name, id) => this.carryOut('forget', planForgetTask(this.ctx, name, id));

  /** Every version that the archive holds of a name. */
  versions(name) {
    const generations = allGenerations(this.ctx.archive).filter((one) => name === undefined || one.name === name);
    return generations.flatMap(({ id }) => historyOf(this.ctx.archive, id));
  }

  /** `meanwhile` runs between the plan and its execution. Resolves to the outcome. */
  async carryOut(job, plan, meanwhile = () => {}) {
    await meanwhile();
    return carryOut(this.ctx, job, plan);
  }

  async purge(request, meanwhile) {
    await finishInterrupted(this.ctx);
    return this.carryOut('purge', planPurge(this.ctx, request), meanwhile);
  }

  async migrate(meanwhile) {
    return this.carryOut('migrate', planMigration(this.ctx), meanwhile);
  }

  async forget(selection, meanwhile) {
    return this.carryOut('forget', planForget(this.ctx, selection), meanwhile);
  }

  /** Lets days go by, with a pass on each. */
  async passDays(days) {
    for (let day = 0; day < days; day++) await this.pass(this.advance(DAY));
  }

  close() {
    this.ctx.archive.close();
  }
}
