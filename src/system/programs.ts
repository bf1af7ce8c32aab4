import { spawn, spawnSync } from 'node:child_process';
import { codeOf, Failure } from '../model/errors.ts';
import { shellCommand } from '../model/shell.ts';
import { MINUTE } from '../model/time.ts';

export interface ProgramResult {
  /** Undefined where the program is not on PATH. */
  status: number | undefined;
  output: string;
}

/** Runs a program with no shell and no stdin. */
export function runProgram(env: NodeJS.ProcessEnv, program: string, ...args: string[]): ProgramResult {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 2 * MINUTE,
  });
  if (codeOf(error) === 'ENOENT') return { status: undefined, output: `${program} is not on PATH` };
  return { status: status ?? 1, output: error?.message ?? `${stdout}${stderr}`.trim() };
}

/** Returns what it printed. */
export function mustRun(env: NodeJS.ProcessEnv, program: string, ...args: string[]): string {
  const { status, output } = runProgram(env, program, ...args);
  if (status !== 0) throw new Failure(`"${shellCommand(program, ...args)}" failed: ${output}`);
  return output;
}

/** Starts a program with no shell, and leaves it to itself. Resolves to why it could not be started, if it could not. */
export function startDetached([program = '', ...args]: readonly string[], input: string): Promise<string | undefined> {
  return new Promise<undefined>((resolve, reject) => {
    const child = spawn(program, args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    child
      .on('error', reject)
      .on('spawn', () => resolve(undefined))
      .unref();
    // It need not read its input.
    child.stdin.on('error', () => {}).end(input);
  }).catch((error) => `cannot run ${program}: ${codeOf(error)}`);
}
