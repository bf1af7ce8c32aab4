import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Archive } from '../archive/archive.ts';
import { takeLock } from '../archive/lock.ts';
import type { Claude } from '../claude/layout.ts';
import { removeStagingIfEmpty } from '../claude/staging.ts';
import type { Paths } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import { Failure } from '../model/errors.ts';
import { MINUTE } from '../model/time.ts';

/** All that a job works with. */
export interface Context extends Claude {
  paths: Paths;
  config: Config;
  archive: Archive;
  /** Asks long work to stop after the batch in hand. */
  signal?: AbortSignal | undefined;
  progress?: ((what: string, done: number, total: number) => void) | undefined;
}

/** Between two batches: reports progress, lets signals and finished file calls in, and says whether to go on. */
export async function continueAfterBatch(ctx: Context, what: string, done: number, total: number): Promise<boolean> {
  ctx.progress?.(what, done, total);
  await setImmediate();
  return !ctx.signal?.aborted;
}

const LOCK_WAIT = 2 * MINUTE;
const LOCK_POLL = 50;

/** Runs `work` as the only process that removes lists or uses the staging area. */
export async function asRemover<T>(ctx: Context, work: () => Promise<T> | T): Promise<T> {
  for (let waited = 0; waited < LOCK_WAIT && !ctx.signal?.aborted; waited += LOCK_POLL) {
    const lock = takeLock(ctx.paths.dataDir, 'remover', 0);
    if (lock) {
      try {
        const result = await work();
        removeStagingIfEmpty(ctx);
        return result;
      } finally {
        lock.release();
      }
    }
    ctx.progress?.('Waiting for another taskkeeper', 0, 0);
    await setTimeout(LOCK_POLL);
  }
  throw new Failure(
    'Another taskkeeper is removing or restoring lists. Nothing was changed: try again when it is done.',
  );
}
