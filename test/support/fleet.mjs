// Machines that share nothing but files: each has a Claude directory in memory, a real data directory and its own clock.
import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import { allGenerations } from '../../src/archive/read/generations.ts';
import { historyOf, tasksOf } from '../../src/archive/read/tasks.ts';
import { listBackups } from '../../src/jobs/backup/backups.ts';
import { erasuresOwedToArchive } from '../../src/jobs/erasure/erase-forgotten.ts';
import { openArchiveOf } from '../../src/jobs/open-archive.ts';
import { exportArchive } from '../../src/jobs/queries/export.ts';
import { importArchive } from '../../src/jobs/upkeep/import.ts';
import { scratchDir } from './sandbox.mjs';
import { World } from './world.mjs';

/** The calls that jobs make on a data directory or an export through `sys.fs`. */
const CALLS_ON_REAL_FILES = ['statSync', 'lstatSync', 'renameSync', 'rmSync'];

/** A disk in memory on which a real folder is mounted. */
function withRealFolder(disk, root) {
  const routed = { ...disk };
  for (const name of CALLS_ON_REAL_FILES)
    routed[name] = (file, ...rest) => (file.startsWith(root) ? fs : disk)[name](file, ...rest);
  return routed;
}

export class Machine extends World {
  /** How far its clock is ahead. */
  skew = 0;

  constructor(fleet, host) {
    super();
    this.close();
    Object.assign(this, { fleet, host, machineId: host, mountPoint: `${fleet.root}/mount-${host}` });
    this.ctx.sys.processes.space = () => ({ host, machineId: this.machineId, namespace: 'pid:[1]' });
    this.ctx.sys.fs = withRealFolder(this.disk, fleet.root);
    this.useDataDir(fleet.newPath('data'));
    this.config({ backup: { keep: 2 } });
    this.mount();
  }

  useDataDir(dataDir) {
    Object.assign(this.ctx.paths, { dataDir, dataRoot: dataDir });
    Object.assign(this, { dataDir, archiveFile: `${dataDir}/archive.db` });
  }

  /** Makes `mountPoint` lead to the disk that the fleet shares. */
  mount() {
    fs.rmSync(this.mountPoint, { recursive: true, force: true });
    fs.symlinkSync(this.fleet.sharedDisk, this.mountPoint);
    this.isMounted = true;
  }

  unmount(leavesFolder) {
    fs.unlinkSync(this.mountPoint);
    if (leavesFolder) fs.mkdirSync(this.mountPoint);
    this.isMounted = false;
  }

  /** Lets time go by for the whole fleet, and sets the clock to this machine's. */
  advance(ms) {
    this.fleet.now += ms;
    vi.setSystemTime(this.fleet.now + this.skew);
  }

  /** Runs a job as a command does, on an archive that is open for that long. */
  async command(job, write = true) {
    this.advance(10_000);
    this.ctx.archive = openArchiveOf(this.ctx.sys, this.ctx.paths, { write });
    try {
      return await job(this.ctx);
    } finally {
      this.close();
    }
  }

  /** Runs a change to the lists on disk, and archives it once they have been still. */
  async work(change) {
    this.advance(10_000);
    change(this.client);
    this.advance(10_000);
    await this.command(this.archive);
  }

  /** The same, with no archiving unless the machine `isWatched`. */
  async change(change) {
    if (this.isWatched) return this.work(change);
    this.advance(20_000);
    change(this.client);
  }

  async exportTo(file) {
    await this.command((ctx) => exportArchive(ctx, {}, file));
    return file;
  }

  import = (file) => this.command((ctx) => importArchive(ctx, file));

  /** Replaces a list on disk by another machine's, as `rsync -a` does. */
  async receive(other, name) {
    const dir = `${this.tasks}/${name}`;
    if (this.disk.existsSync(dir)) await this.work((client) => client.sweep(name));
    await this.work(() => {
      this.disk.mkdirSync(dir);
      for (const file of other.disk.readdirSync(dir).map((entry) => `${dir}/${entry}`)) {
        const { mtime } = other.disk.statSync(file);
        this.disk.writeFileSync(file, other.disk.readFileSync(file));
        this.disk.utimesSync(file, mtime, mtime);
      }
    });
  }

  /** What the archive shows a user. */
  look() {
    return this.command((ctx) => {
      const { archive } = ctx;
      const generations = allGenerations(archive);
      const inEach = (read) => generations.flatMap((one) => read(one).map((item) => ({ ...item, list: one.name })));
      return {
        tasks: inEach(({ id, name, generation }) =>
          tasksOf(archive, id).map((task) => ({ ...task, address: `${name}@${generation}` })),
        ),
        versions: inEach(({ id }) =>
          historyOf(archive, id).flatMap(({ name, content }) => (name.endsWith('.json') ? JSON.parse(content) : [])),
        ),
        pins: archive.column("SELECT subject FROM marks WHERE kind = 'pin' AND value IS NOT NULL"),
        owedToLists: erasuresOwedToArchive(ctx).map(({ subject }) => subject),
        owedToFolders: listBackups(ctx).owed.map(({ subject }) => subject),
      };
    }, false);
  }
}

export class Fleet {
  root = scratchDir(process.env.HOME);
  sharedDisk = `${this.root}/shared`;
  now = Date.parse('2030-06-15T12:00:00Z');
  #paths = 0;

  constructor() {
    fs.mkdirSync(this.sharedDisk);
    this.machines = ['desk', 'laptop', 'server'].map((host) => new Machine(this, host));
  }

  newPath(kind) {
    return `${this.root}/${kind}-${++this.#paths}`;
  }

  /** Every file of the fleet's by its path, with a stamp that any write changes. Mounts are not followed. */
  stamps(dir = this.root) {
    return fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(dir, entry.name);
      if (!entry.isFile()) return entry.isDirectory() ? this.stamps(file) : [];
      const { ino, size, mtimeMs } = fs.statSync(file);
      return [[file, `${ino} ${size} ${mtimeMs}`]];
    });
  }

  remove() {
    fs.rmSync(this.root, { recursive: true });
  }
}
