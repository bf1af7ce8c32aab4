import type { Heartbeat } from '../../model/health.ts';
import { fieldsIn } from '../../system/files.ts';
import type { System } from '../../system/system.ts';

export const heartbeatFile = (dataDir: string): string => `${dataDir}/daemon.json`;

const OPTIONAL = {
  procStart: 'string',
  format: 'number',
  capturedAt: 'number',
  nextPassAt: 'number',
  captureError: 'string',
  configError: 'string',
};
const REQUIRED = { claudeDir: 'string', startedAt: 'number', stopped: 'boolean', polled: 'number' };

/** Not by zod, which takes longer to load than a status line can spare. */
const isHeartbeat = (fields: Record<string, unknown>): fields is Heartbeat & typeof fields =>
  Number.isInteger(fields.pid) &&
  Number(fields.pid) > 0 &&
  Object.entries({ ...REQUIRED, ...OPTIONAL }).every(
    ([key, type]) => typeof fields[key] === type || (key in OPTIONAL && fields[key] === undefined),
  );

export function readHeartbeat(sys: System, dataDir: string): (Heartbeat & { running: boolean }) | undefined {
  const heartbeat = fieldsIn(sys.fs, heartbeatFile(dataDir));
  if (!isHeartbeat(heartbeat)) return undefined;
  const { stopped, pid, procStart } = heartbeat;
  return { ...heartbeat, running: !stopped && sys.processes.mayBeRunning(pid, procStart) };
}
