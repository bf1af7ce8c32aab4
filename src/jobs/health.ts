import { lastHookAt } from '../archive/notes.ts';
import { realPath } from '../config/paths.ts';
import { isRecord } from '../model/collections.ts';
import { unless } from '../model/errors.ts';
import { parseJson } from '../model/json.ts';
import type { CaptureHealth, Heartbeat } from '../model/results.ts';
import { MINUTE, WEEK } from '../model/time.ts';
import { namesIn, readSmall } from '../system/files.ts';
import type { System } from '../system/system.ts';
import type { Context } from './context.ts';

/** A running daemon says at least every minute that capture works. */
const SILENCE = 3 * MINUTE;

const heartbeatFile = (dataDir: string) => `${dataDir}/daemon.json`;

export function writeHeartbeat({ fs }: System, dataDir: string, heartbeat: Heartbeat): void {
  const file = heartbeatFile(dataDir);
  fs.writeFileSync(`${file}.new`, JSON.stringify(heartbeat), { mode: 0o600 });
  fs.renameSync(`${file}.new`, file);
}

export function readHeartbeat(sys: System, dataDir: string): (Heartbeat & { running: boolean }) | undefined {
  const bytes = unless(['EACCES', 'EINVAL'], () => readSmall(sys.fs, heartbeatFile(dataDir)));
  const value = bytes && parseJson(bytes);
  if (!isRecord(value) || typeof value.pid !== 'number' || typeof value.claudeDir !== 'string') return undefined;
  const heartbeat = value as unknown as Heartbeat;
  return {
    ...heartbeat,
    running: !heartbeat.stopped && sys.processes.mayBeRunning(heartbeat.pid, heartbeat.procStart),
  };
}

/** Whether tasks that are written now would reach the archive. */
export function captureHealth({ sys, paths, archive }: Context): CaptureHealth {
  const hookAt = lastHookAt(archive);
  const daemon = readHeartbeat(sys, paths.dataDir);
  const elsewhere = (one: Heartbeat) => realPath(sys.fs, one.claudeDir) !== realPath(sys.fs, paths.claudeDir);
  if (daemon?.running) {
    if (elsewhere(daemon)) return { state: 'other-directory', daemon, hookAt };
    const silent = sys.now() - (daemon.capturedAt ?? daemon.startedAt) > SILENCE;
    return { state: daemon.captureError || silent ? 'failing' : 'working', daemon, hookAt };
  }
  if (daemon) return { state: 'down', daemon, hookAt };
  if (hookAt !== undefined && sys.now() - hookAt < WEEK) return { state: 'plugin-only', daemon, hookAt };
  const other = namesIn(sys.fs, paths.dataRoot)
    .map((profile) => readHeartbeat(sys, `${paths.dataRoot}/${profile}`))
    .find((one) => one?.running && elsewhere(one));
  return { state: other ? 'other-directory' : 'never', daemon: other, hookAt };
}
