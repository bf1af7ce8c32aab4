import fs from 'node:fs';
import os from 'node:os';
import { once } from '../model/collections.ts';
import { codeOf, ignoringErrors } from '../model/errors.ts';
import { runProgram } from './programs.ts';

export interface Processes {
  /** False only where the process is certainly gone. `start` tells it from a later one with the same pid. */
  mayBeRunning(pid: number, start?: string): boolean;
  startOf(pid: number): string | undefined;
  /** What makes pids comparable: the machine and, on Linux, the pid namespace. */
  space(): { host: string; machineId: string | undefined; namespace: string | undefined };
}

const HIDDEN = ['ENOENT', 'EACCES', 'EPERM', 'ESRCH'];

/** The fields of /proc/<pid>/stat from the third on; the second is a name that may hold anything. */
function procFields(pid: number): string[] | undefined {
  const line = ignoringErrors(HIDDEN, () => fs.readFileSync(`/proc/${pid}/stat`, 'latin1'));
  return line?.slice(line.lastIndexOf(')') + 2).split(' ');
}

const START_FIELD = 22 - 3;

const tidy = (time: string) => time.trim().replace(/\s+/g, ' ');

/** macOS has no /proc. Claude Code notes the same words. */
function startByPs(pid: number): string | undefined {
  const { status, output } = runProgram(
    { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' },
    'ps',
    '-o',
    'lstart=',
    '-p',
    String(pid),
  );
  return status === 0 ? tidy(output) : undefined;
}

export const realProcesses: Processes = {
  mayBeRunning(pid, start) {
    try {
      process.kill(pid, 0);
    } catch (error) {
      if (codeOf(error) === 'ESRCH') return false;
    }
    if (process.platform === 'darwin') return start === undefined || [undefined, tidy(start)].includes(startByPs(pid));
    const fields = procFields(pid);
    return !fields || (fields[0] !== 'Z' && (start === undefined || fields[START_FIELD] === start));
  },
  startOf: (pid) => (process.platform === 'darwin' ? startByPs(pid) : procFields(pid)?.[START_FIELD]),
  space: once(() => ({
    host: os.hostname(),
    machineId: ignoringErrors(HIDDEN, () => fs.readFileSync('/etc/machine-id', 'utf8').trim()),
    namespace: ignoringErrors(HIDDEN, () => fs.readlinkSync('/proc/self/ns/pid')),
  })),
};
