import { ignoringErrors } from '../../model/errors.ts';
import type { Heartbeat } from '../../model/health.ts';
import { heartbeatSchema } from '../../model/health.ts';
import { parseJson } from '../../model/json.ts';
import { readSmall } from '../../system/files.ts';
import type { System } from '../../system/system.ts';

export const heartbeatFile = (dataDir: string): string => `${dataDir}/daemon.json`;

export function readHeartbeat(sys: System, dataDir: string): (Heartbeat & { running: boolean }) | undefined {
  const bytes = ignoringErrors(['EACCES', 'EINVAL'], () => readSmall(sys.fs, heartbeatFile(dataDir)));
  const heartbeat = bytes && heartbeatSchema.safeParse(parseJson(bytes)).data;
  if (!heartbeat) return undefined;
  const { stopped, pid, procStart } = heartbeat;
  return { ...heartbeat, running: !stopped && sys.processes.mayBeRunning(pid, procStart) };
}
