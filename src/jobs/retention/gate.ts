import { isDamage } from '../../archive/db/archive.ts';
import { checkIntegrity } from '../../archive/db/integrity.ts';
import type { Lock } from '../../archive/db/lock.ts';
import { takeLock } from '../../archive/db/lock.ts';
import { refuseIfRescuing, startRescue } from '../../archive/repair/rescue.ts';
import { removeStagingIfEmpty } from '../../claude/staging.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure } from '../../model/errors.ts';
import { MINUTE } from '../../model/time.ts';
import { poll } from '../../system/poll.ts';
import { noteClock } from '../clock.ts';
import type { Context, Surroundings } from '../context.ts';
import { hasInterruptedWork, recoverFromCrash } from './crash-recovery.ts';

const LOCK_WAIT = 2 * MINUTE;
const LOCK_POLL = 50;

/** The context of a job that has come through the gate. Nothing is removed, erased or put into `tasks/` without one. */
export interface GatedContext extends Context {
  /** What a crash had left, and could not be finished. */
  crashProblems: readonly Problem[];
}

export async function takeRemoverLock({ paths, progress, signal }: Surroundings): Promise<Lock> {
  const attempt = () => {
    const lock = takeLock(paths.dataDir, 'remover', 0);
    if (!lock) progress?.('Waiting for another taskkeeper', 0, 0);
    return lock;
  };
  const lock = await poll(attempt, { every: LOCK_POLL, timeout: LOCK_WAIT, signal });
  if (lock) return lock;
  if (signal?.aborted) throw new Failure('Stopped before anything was changed.');
  throw new Failure(
    'Another taskkeeper is removing or restoring lists. Nothing was changed: try again when it is done.',
  );
}

/** Runs `work` as the only process that removes, on an archive that is sound, with nothing left over from a crash. */
export async function throughGate<T>(ctx: Context, work: (gated: GatedContext) => Promise<T> | T): Promise<T> {
  const lock = await takeRemoverLock(ctx);
  try {
    // First, since what a crash left in the trash may be the only good copy of what a damaged archive holds.
    refuseIfRescuing(ctx.paths.dataDir);
    checkIntegrity(ctx.archive);
    noteClock(ctx);
    const result = await work({ ...ctx, crashProblems: recoverFromCrash(ctx) });
    removeStagingIfEmpty(ctx);
    return result;
  } catch (error) {
    if (isDamage(error)) startRescue(ctx.paths.dataDir);
    throw error;
  } finally {
    lock.release();
  }
}

/** For a job that removes nothing, or has yet to plan: brings back the lists that a crash left out of sight. */
export const finishInterrupted = async (ctx: Context): Promise<readonly Problem[]> =>
  hasInterruptedWork(ctx) ? throughGate(ctx, ({ crashProblems }) => crashProblems) : [];
