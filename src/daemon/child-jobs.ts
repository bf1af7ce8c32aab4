import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { Failure } from '../model/errors.ts';
import type { PassSummary } from '../model/run.ts';
import { MINUTE } from '../model/time.ts';
import { ownFrames } from '../system/crash.ts';

/** Hands a pass the last config that was valid, for it to use if the file no longer is. */
export const LAST_GOOD_CONFIG = 'TASKKEEPER_LAST_GOOD_CONFIG';

/** Set in every process that the daemon starts. */
export const DAEMON_CHILD = 'TASKKEEPER_DAEMON_CHILD';

/** A look inside a project can block for ever, and no pass starts until it is over. */
const SETTLE_LIMIT = 2 * MINUTE;

/** Keeps a stack on stderr as it is, with no colour and no line wrapped. */
const PLAIN_OUTPUT = { COLUMNS: '', FORCE_COLOR: '0' };

/** Where a job crashed, or why V8 gave up on it. The rest of its stderr can quote a task, and is left out. */
function crashIn(stderr: string): string | undefined {
  const frames = ownFrames(stderr);
  if (frames.length > 0) return `crashed ${frames.join(' ')}`;
  return /^FATAL ERROR: .* out of memory$/m.test(stderr) ? 'ran out of memory' : undefined;
}

/** The work that the daemon has others do. `signal` asks each to stop after the batch in hand. */
export interface ChildJobs {
  /** The files of Node and of taskkeeper. */
  programs: readonly string[];
  /** Runs one pass. `given` is the content of the last good config. */
  pass(given: unknown, upkeepOnly: boolean, signal: AbortSignal): Promise<PassSummary>;
  /** Finds out where lists come from, which takes a look inside their projects. */
  settleOrigins(signal: AbortSignal): Promise<unknown>;
}

async function runCommand(
  [program = '', ...args]: readonly string[],
  variables: NodeJS.ProcessEnv,
  signal: AbortSignal,
  timeout?: number,
) {
  const child = spawn(program, args, {
    env: { ...process.env, ...PLAIN_OUTPUT, [DAEMON_CHILD]: '1', ...variables },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout,
    killSignal: 'SIGKILL',
  });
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
    const result = JSON.parse(output);
    if (typeof result.error === 'string') throw new Failure(result.error);
    return result;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

/**
 * Runs each job as a command in a process of its own. A job then never holds up capture, its memory goes when it ends,
 * and a crash in it takes no queued task along.
 */
export const inOwnProcesses = (taskkeeper: readonly string[]): ChildJobs => ({
  // The path that it was started by may be a link, which an upgrade points elsewhere.
  programs: [...taskkeeper.slice(0, 2), process.argv[1] as string],
  pass: (given, upkeepOnly, signal) =>
    runCommand(
      [...taskkeeper, '--json', 'daemon', '--once', ...(upkeepOnly ? ['--upkeep-only'] : [])],
      { [LAST_GOOD_CONFIG]: JSON.stringify(given) },
      signal,
    ),
  settleOrigins: (signal) => runCommand([...taskkeeper, '--json', 'archive'], {}, signal, SETTLE_LIMIT),
});
