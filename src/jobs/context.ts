import { setImmediate } from 'node:timers/promises';
import type { Archive } from '../archive/db/archive.ts';
import type { Claude } from '../claude/layout.ts';
import type { Paths } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';

/** All that a job works with. */
export interface Context extends Claude {
  paths: Paths;
  config: Config;
  archive: Archive;
  /** Set for the daemon and its passes: under launchd, a look inside a project can block for want of consent. */
  staysOutOfProjects?: boolean | undefined;
  /** Asks long work to stop after the batch in hand. */
  signal?: AbortSignal | undefined;
  progress?: ((what: string, done: number, total: number) => void) | undefined;
}

/** A context without the archive, for work that must go on when that cannot be opened. */
export type Surroundings = Omit<Context, 'archive'>;

/** Between two batches: reports progress, lets signals and finished file calls in, and says whether to go on. */
export async function continueAfterBatch(ctx: Context, what: string, done: number, total: number): Promise<boolean> {
  ctx.progress?.(what, done, total);
  await setImmediate();
  return !ctx.signal?.aborted;
}
