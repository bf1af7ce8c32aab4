import fs from 'node:fs';
import { type Logger, pino } from 'pino';
import { logFile } from '../config/paths.ts';
import { ignoringErrors } from '../model/errors.ts';
import { clean } from '../render/safe-text.ts';
import { forFolderOwner } from '../system/ownership.ts';

const MAX_LOG_BYTES = 1024 * 1024;

/** Appends to the log. Once it is full it becomes `daemon.log.1`, so the two never hold much over 2 MiB. */
function append(file: string, line: string): void {
  // A full or missing disk must not stop the daemon, which may be holding tasks in memory.
  ignoringErrors(['ENOSPC', 'EDQUOT', 'EIO', 'ENOENT', 'EROFS', 'EACCES'], () => {
    if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) fs.renameSync(file, `${file}.1`);
    forFolderOwner(file, () => fs.appendFileSync(file, line, { mode: 0o600 }));
  });
}

function forPeople(line: string): string {
  const { time, level, msg, ...fields } = JSON.parse(line);
  const details = Object.entries(fields).map(([key, value]) => ` ${key}=${value}`);
  return `${clean(`${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${msg}${details.join('')}`)}\n`;
}

/** Logs to the data directory and to stdout: as JSON lines, or on a terminal as text. Never give it task text. */
export function createLog(dataDir: string, stdout: { write(text: string): unknown; isTTY?: boolean }): Logger {
  const options = {
    base: null,
    timestamp: () => `,"time":"${new Date().toISOString()}"`,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino(options, {
    write(line) {
      append(logFile(dataDir), line);
      stdout.write(stdout.isTTY ? forPeople(line) : line);
    },
  });
}
