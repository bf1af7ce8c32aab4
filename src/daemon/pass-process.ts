import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { PassSummary } from '../model/run.ts';
import { ownFrames } from '../system/crash.ts';

/** Hands a pass the last config that was valid, for it to use if the file no longer is. */
export const LAST_GOOD_CONFIG = 'TASKKEEPER_LAST_GOOD_CONFIG';

/** Runs one pass. `given` is the content of the last good config; `signal` asks it to stop after the batch in hand. */
export type PassRunner = (given: unknown, signal: AbortSignal) => Promise<PassSummary>;

/** Keeps a stack on stderr as it is, with no colour and no line wrapped. */
const PLAIN_OUTPUT = { COLUMNS: '', FORCE_COLOR: '0' };

/** Where a pass crashed, or why V8 gave up on it. The rest of its stderr can quote a task, and is left out. */
function crashIn(stderr: string): string | undefined {
  const frames = ownFrames(stderr);
  if (frames.length > 0) return `crashed ${frames.join(' ')}`;
  return /^FATAL ERROR: .* out of memory$/m.test(stderr) ? 'ran out of memory' : undefined;
}

/**
 * Runs each pass as `daemon --once` in a process of its own. A pass then never holds up capture, its memory goes when
 * it ends, and a crash in it takes no queued task along.
 */
export const inOwnProcess =
  ([program = '', ...args]: readonly string[]): PassRunner =>
  async (given, signal) => {
    const env = { ...process.env, ...PLAIN_OUTPUT, [LAST_GOOD_CONFIG]: JSON.stringify(given) };
    const child = spawn(program, [...args, '--json', 'daemon', '--once'], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    const stop = () => child.kill('SIGTERM');
    signal.addEventListener('abort', stop);
    try {
      const [output, stderr, [code, killer]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      const crash = crashIn(stderr);
      if (crash) throw new Error(`its process ${crash}`);
      if (!output) throw new Error(`its process ended with ${killer ?? `exit code ${code}`}`);
      const summary = JSON.parse(output);
      if (typeof summary.error === 'string') throw new Error(summary.error);
      return summary;
    } finally {
      signal.removeEventListener('abort', stop);
    }
  };
