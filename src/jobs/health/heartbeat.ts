import { isRecord } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import type { Heartbeat } from '../../model/health.ts';
import { parseJson } from '../../model/json.ts';
import { readSmall } from '../../system/files.ts';
import type { System } from '../../system/system.ts';

const heartbeatFile = (dataDir: string) => `${dataDir}/daemon.json`;

export function writeHeartbeat({ fs }: System, dataDir: string, heartbeat: Heartbeat): void {
  const file = heartbeatFile(dataDir);
  fs.writeFileSync(`${file}.new`, JSON.stringify(heartbeat), { mode: 0o600 });
  fs.renameSync(`${file}.new`, file);
}

export function readHeartbeat(sys: System, dataDir: string): (Heartbeat & { running: boolean }) | undefined {
  const bytes = ignoringErrors(['EACCES', 'EINVAL'], () => readSmall(sys.fs, heartbeatFile(dataDir)));
  const value = bytes && parseJson(bytes);
  if (!isRecord(value) || typeof value.pid !== 'number' || typeof value.claudeDir !== 'string') return undefined;
  const heartbeat = value as unknown as Heartbeat;
  return {
    ...heartbeat,
    running: !heartbeat.stopped && sys.processes.mayBeRunning(heartbeat.pid, heartbeat.procStart),
  };
}
