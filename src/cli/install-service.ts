import { logFile } from '../config/paths.ts';
import type { Context } from '../jobs/context.ts';
import { readHeartbeat } from '../jobs/health/heartbeat.ts';
import { Failure, failIfBlocked } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import type { Service } from '../service/service.ts';
import { poll } from '../system/poll.ts';
import type { Cli } from './cli.ts';

const START_WAIT = 15 * SECOND;
const POLL = 100;

/** Installs the service, and waits for the daemon's own word: a manager reports success for a script that is missing. */
export async function installService(cli: Cli, ctx: Context, service: Service): Promise<number> {
  const { sys, paths } = ctx;
  const before = readHeartbeat(sys, paths.dataDir);
  failIfBlocked(service.obstacle());
  if (before?.running && before.pid !== service.pid()) {
    throw new Failure(
      `A daemon is already running outside the service (pid ${before.pid}). Stop it, and run this again.`,
    );
  }
  cli.forWriting(ctx);
  await service.install();
  const startedDaemon = () => {
    const daemon = readHeartbeat(sys, paths.dataDir);
    return daemon?.running && daemon.startedAt !== before?.startedAt && daemon.pid;
  };
  const pid = await poll(startedDaemon, { every: POLL, timeout: START_WAIT, signal: ctx.signal });
  if (pid) return pid;
  throw new Failure(
    `${service.file} is installed, but the daemon has not started. See ${logFile(paths.dataDir)}, or run "taskkeeper daemon" to see why.`,
  );
}
