import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { PassSummary } from '../model/run.ts';

/** Hands a pass the last config that was valid, for it to use if the file no longer is. */
export const LAST_GOOD_CONFIG = 'TASKKEEPER_LAST_GOOD_CONFIG';

/** Runs one pass. `given` is the content of the last good config; `signal` asks it to stop after the batch in hand. */
export type PassRunner = (given: unknown, signal: AbortSignal) => Promise<PassSummary>;

/**
 * Runs each pass as `daemon --once` in a process of its own. A pass then never holds up capture, its memory goes when
 * it ends, and a crash in it takes no queued task along.
 */
export const inOwnProcess =
  ([program = '', ...args]: readonly string[]): PassRunner =>
  async (given, signal) => {
    const env = { ...process.env, [LAST_GOOD_CONFIG]: JSON.stringify(given) };
    const child = spawn(program, [...args, '--json', 'daemon', '--once'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    const stop = () => child.kill('SIGTERM');
    signal.addEventListener('abort', stop);
    try {
      const [output, [code, killer]] = await Promise.all([text(child.stdout), once(child, 'close')]);
      if (!output) throw new Error(`its process ended with ${killer ?? `exit code ${code}`}`);
      const summary = JSON.parse(output);
      if (typeof summary.error === 'string') throw new Error(summary.error);
      return summary;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  };
