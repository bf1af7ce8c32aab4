// A scratch home with a clean environment. Tests, the demo and the benchmark run the product only through this.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = path.join(ROOT, 'dist/taskkeeper.cjs');
export const DAY = 86_400_000;

const inside = (child, parent) => !path.relative(parent, child).startsWith('..');

/** Throws unless a folder is safe to use as a home: taskkeeper and Claude Code both delete things in theirs. */
export function requireScratch(dir) {
  const real = os.userInfo().homedir;
  if (
    inside(real, dir) ||
    ['.claude', '.config', '.local', 'Library'].some((name) => inside(dir, path.join(real, name)))
  ) {
    throw new Error(`${dir} overlaps the real home`);
  }
  return dir;
}

export const scratchDir = (parent = os.tmpdir()) =>
  requireScratch(fs.realpathSync(fs.mkdtempSync(path.join(parent, 'taskkeeper-'))));

/** Inherits nothing, so it has no CLAUDE_CONFIG_DIR, no XDG_* and no way to the user's service manager. */
export const cleanEnv = (home, extra = {}) => ({
  PATH: `${ROOT}test/support/bin:${path.dirname(process.execPath)}:/usr/bin:/bin`,
  LANG: 'C.UTF-8',
  TZ: 'UTC',
  ...extra,
  HOME: requireScratch(home),
});

/** Writes a map of paths to contents under a folder, and dates the files and their folders. */
export function writeTree(root, files, ageDays = 0, disk = fs) {
  const when = new Date(Date.now() - ageDays * DAY);
  disk.mkdirSync(root, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(root, name);
    disk.mkdirSync(path.dirname(file), { recursive: true });
    disk.writeFileSync(
      file,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    disk.utimesSync(file, when, when);
  }
  for (const folder of new Set(Object.keys(files).flatMap((name) => [path.dirname(name), '.']))) {
    disk.utimesSync(path.join(root, folder), when, when);
  }
}

/** The files under a folder, as a map of paths to bytes in Latin-1, without the empty `.lock` files. */
export function readTree(root, disk = fs, prefix = '') {
  const entries = disk.existsSync(root) ? disk.readdirSync(root, { withFileTypes: true }) : [];
  const parts = entries.flatMap((entry) => {
    const [file, name] = [path.join(root, entry.name), prefix + entry.name];
    if (entry.isDirectory()) return Object.entries(readTree(file, disk, `${name}/`));
    return entry.isFile() && entry.name !== '.lock' ? [[name, disk.readFileSync(file, 'latin1')]] : [];
  });
  return Object.fromEntries(parts);
}

/** Whether any file under a folder holds a text. */
export const holdsText = (root, text) => Object.values(readTree(root)).some((bytes) => bytes.includes(text));

export class Sandbox {
  constructor(home = scratchDir()) {
    this.home = home;
    this.claude = path.join(home, '.claude');
    this.tasks = path.join(this.claude, 'tasks');
    this.#layOut(process.platform === 'darwin');
    this.cleanups = [];
    this.bin = BIN;
    this.node = process.execPath;
    this.nodeFlags = [];
    this.defaults = {};
  }

  #layOut(mac) {
    this.data = path.join(this.home, mac ? 'Library/Application Support' : '.local/share', 'taskkeeper/default');
    this.configFile = path.join(this.home, mac ? 'Library/Preferences' : '.config', 'taskkeeper/config.json');
    this.archive = path.join(this.data, 'archive.db');
  }

  /** Runs the product as on macOS, against a stand-in for its file events. A real Mac needs none. */
  actAsMac() {
    this.#layOut(true);
    if (process.platform !== 'darwin')
      this.defaults.env = { ...this.defaults.env, NODE_OPTIONS: `--require "${ROOT}test/support/mac.cjs"` };
  }

  options({ env, ...rest } = {}) {
    return { cwd: this.home, ...this.defaults, ...rest, env: cleanEnv(this.home, { ...this.defaults.env, ...env }) };
  }

  run(args, options) {
    const result = spawnSync(this.node, [this.bin, ...args], {
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
      ...this.options(options),
    });
    return { code: result.status, out: result.stdout, err: result.stderr };
  }

  /** Runs a line as a user would paste it into a shell. */
  shell(line, options) {
    const script = `taskkeeper() { "$TEST_NODE" "$TEST_BIN" "$@"; }\n${line}`;
    const env = { TEST_NODE: this.node, TEST_BIN: this.bin, ...options?.env };
    const { status, stdout, stderr } = spawnSync(
      'sh',
      ['-c', script],
      this.options({ encoding: 'utf8', ...options, env }),
    );
    return { code: status, out: stdout, err: stderr };
  }

  /** Runs a command that must succeed, and returns what it prints with `--json`. */
  json(...args) {
    const { code, out, err } = this.run(['--json', ...args]);
    if (code !== 0) throw new Error(`taskkeeper ${args.join(' ')} exited with ${code}: ${err}`);
    return JSON.parse(out);
  }

  start(args, options) {
    const child = spawn(this.node, [...this.nodeFlags, this.bin, ...args], this.options(options));
    const exit = new Promise((resolve) => child.on('close', (code, signal) => resolve(code ?? signal)));
    child.done = Promise.all([exit, text(child.stdout), text(child.stderr)]).then(([code, out, err]) => ({
      code,
      out,
      err,
    }));
    this.cleanups.push(() => {
      child.kill('SIGTERM');
      return child.done;
    });
    return child;
  }

  config(value) {
    writeTree(path.dirname(this.configFile), { 'config.json': value });
  }

  list(name, files, ageDays = 0) {
    writeTree(path.join(this.tasks, name), files, ageDays);
  }

  write(files, ageDays = 0) {
    writeTree(this.claude, files, ageDays);
  }

  names() {
    return fs.readdirSync(this.tasks).sort();
  }

  files(name = '') {
    return readTree(path.join(this.tasks, name));
  }

  /** Starts the daemon, and resolves when its first pass is over. */
  async daemon(...args) {
    const before = this.passes();
    const child = this.start(['daemon', ...args]);
    while (this.passes() === before) {
      if (child.exitCode !== null) throw new Error(`the daemon exited: ${(await child.done).err}`);
      await sleep(20);
    }
    return child;
  }

  passes() {
    return this.log().split('pass done').length - 1;
  }

  log() {
    const file = path.join(this.data, 'daemon.log');
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  }

  async remove() {
    await Promise.all(this.cleanups.map((cleanup) => cleanup()));
    await fs.promises.rm(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
