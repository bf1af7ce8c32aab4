import type { Stats } from 'node:fs';
import fs from 'node:fs';
import os from 'node:os';
import { once } from '../model/collections.ts';
import { micros } from '../model/stamp.ts';
import type { Moment } from '../model/time.ts';
import { forFolderOwner } from './ownership.ts';
import { type Processes, realProcesses } from './processes.ts';
import { mustRun } from './programs.ts';

/** Every file call that taskkeeper makes in a Claude directory. */
const CALLS = [
  'closeSync',
  'fstatSync',
  'lstatSync',
  'mkdir',
  'mkdirSync',
  'openSync',
  'readFileSync',
  'readSync',
  'readdirSync',
  'readlinkSync',
  'realpathSync',
  'renameSync',
  'rmSync',
  'rmdir',
  'rmdirSync',
  'stat',
  'statSync',
  'unlink',
  'utimes',
  'utimesSync',
  'watch',
  'writeFileSync',
] as const;

export type Files = Pick<typeof fs, (typeof CALLS)[number]>;

/** The seam to the machine. Tests put memfs, a set clock and failing calls here. */
export interface System {
  fs: Files;
  now(): number;
  tick(): number;
  hasBirthTimes(): boolean;
  processes: Processes;
  platform: NodeJS.Platform;
  userName(): string;
  /** On macOS only. */
  plistAsJson(file: string): Buffer;
}

/** A call that makes what its first argument names. */
const creating = <Call extends (target: never, ...rest: never[]) => unknown>(call: Call) =>
  ((target: never, ...rest: never[]) =>
    typeof target === 'string' ? forFolderOwner(target, () => call(target, ...rest)) : call(target, ...rest)) as Call;

export const realSystem: System = {
  // A copy of all of `fs` would load its streams and promises.
  fs: {
    ...(Object.fromEntries(CALLS.map((call) => [call, fs[call]])) as Files),
    mkdirSync: creating(fs.mkdirSync),
    writeFileSync: creating(fs.writeFileSync),
  },
  now: () => Date.now(),
  tick() {
    const [seconds, nanoseconds] = process.hrtime();
    return seconds * 1e3 + nanoseconds / 1e6;
  },
  // Without `statx`, as on WSL 1, Node gives every file's ctime as its birth time. With it, /proc has none.
  hasBirthTimes: once(() => {
    const stats = fs.statSync('/proc', { throwIfNoEntry: false });
    return !stats || stats.birthtimeMs !== stats.ctimeMs;
  }),
  processes: realProcesses,
  platform: process.platform,
  userName: () => os.userInfo().username,
  plistAsJson: (file) => Buffer.from(mustRun(process.env, 'plutil', '-convert', 'json', '-o', '-', file)),
};

export const moment = (sys: System): Moment => ({ at: sys.now(), tick: sys.tick() });

/** Inodes are reused at once, so the birth time is part of a directory's identity, where the system gives a true one. */
export const dirIdOf = (sys: System, stats: Stats): string =>
  `${stats.ino}:${sys.hasBirthTimes() ? micros(stats.birthtimeMs) : ''}`;
