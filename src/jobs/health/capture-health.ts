import { property } from '../../archive/properties.ts';
import { realPath } from '../../config/paths.ts';
import type { CaptureHealth, Heartbeat } from '../../model/health.ts';
import { MINUTE, WEEK } from '../../model/time.ts';
import { namesIn } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { readHeartbeat } from './heartbeat.ts';

/** A running daemon says at least every minute that capture works. */
const SILENCE = 3 * MINUTE;

/** Whether tasks that are written now would reach the archive. */
export function captureHealth({ sys, paths, archive }: Context): CaptureHealth {
  const hookAt = property(archive, 'hookAt');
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
