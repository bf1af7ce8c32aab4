import fs from 'node:fs';
import type { Moment } from '../model/time.ts';
import { type Processes, realProcesses } from './processes.ts';

/** Every file call that taskkeeper makes in a Claude directory. */
export type Files = Pick<
  typeof fs,
  | 'closeSync'
  | 'fstatSync'
  | 'lstatSync'
  | 'mkdir'
  | 'mkdirSync'
  | 'openSync'
  | 'readFileSync'
  | 'readSync'
  | 'readdirSync'
  | 'realpathSync'
  | 'renameSync'
  | 'rmSync'
  | 'rmdir'
  | 'rmdirSync'
  | 'stat'
  | 'statSync'
  | 'unlink'
  | 'utimes'
  | 'utimesSync'
  | 'watch'
  | 'writeFileSync'
>;

/** The seam to the machine. Tests put memfs, a set clock and failing calls here. */
export interface System {
  fs: Files;
  now(): number;
  tick(): number;
  processes: Processes;
  platform: NodeJS.Platform;
}

export const realSystem: System = {
  fs,
  now: () => Date.now(),
  tick: () => Number(process.hrtime.bigint()) / 1e6,
  processes: realProcesses,
  platform: process.platform,
};

export const moment = (sys: System): Moment => ({ at: sys.now(), tick: sys.tick() });
