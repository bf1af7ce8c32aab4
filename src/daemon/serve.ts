import { takeLock } from '../archive/db/lock.ts';
import { loadConfig } from '../config/load.ts';
import type { Paths } from '../config/paths.ts';
import { pathFlags } from '../config/paths.ts';
import { readHeartbeat } from '../jobs/health/heartbeat.ts';
import { Failure } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { loggableMessage } from '../system/crash.ts';
import { realSystem as sys } from '../system/system.ts';
import { inOwnProcesses } from './child-jobs.ts';
import { Daemon } from './daemon.ts';
import { createLog } from './log.ts';

/** Makes this process the daemon of a Claude directory, until SIGTERM or SIGINT. */
export async function serve({ node, script, paths }: { node: string; script: string; paths: Paths }): Promise<void> {
  const log = createLog(paths.dataDir, process.stdout);
  const lock = takeLock(paths.dataDir, 'daemon', SECOND);
  const other = readHeartbeat(sys, paths.dataDir);
  // A daemon's lock goes with its data directory if that is removed, and its heartbeat is written again.
  if (!lock || other?.running) {
    lock?.release();
    throw new Failure(`A daemon is already running${other ? ` for ${other.claudeDir} (pid ${other.pid})` : ''}.`);
  }
  const logFatal = (error: unknown) => log.fatal({ problem: loggableMessage(error) }, 'cannot go on');
  // Node would print the error's message on stderr, which service managers log.
  process.on('uncaughtException', (error) => {
    logFatal(error);
    process.exit(1);
  });
  try {
    const { config, given } = await loadConfig(sys.fs, paths);
    const daemon = new Daemon(
      { sys, claudeDir: paths.claudeDir, paths, config },
      given,
      log,
      inOwnProcesses([node, script, ...pathFlags(paths)]),
    );
    process
      .on('SIGTERM', () => daemon.stop())
      .on('SIGINT', () => daemon.stop())
      .on('SIGHUP', () => daemon.reload());
    await daemon.run();
  } catch (error) {
    logFatal(error);
    throw error instanceof Failure ? error : new Failure(`The daemon cannot go on: ${loggableMessage(error)}`);
  } finally {
    lock.release();
  }
}
