import { setTimeout as sleep } from 'node:timers/promises';
import { logFile } from '../config/paths.ts';
import type { Context } from '../jobs/context.ts';
import { readHeartbeat } from '../jobs/health/heartbeat.ts';
import { Failure, failIfBlocked } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import type { Service } from '../service/service.ts';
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
  for (let waited = 0; waited < START_WAIT && !ctx.signal?.aborted; waited += POLL) {
    const daemon = readHeartbeat(sys, paths.dataDir);
    if (daemon?.running && daemon.startedAt !== before?.startedAt) return daemon.pid;
    await sleep(POLL);
  }
  throw new Failure(
    `${service.file} is installed, but the daemon has not started. See ${logFile(paths.dataDir)}, or run "taskkeeper daemon" to see why.`,
  );
}
