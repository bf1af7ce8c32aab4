import { lock } from 'proper-lockfile';
import { codeOf, Failure } from '../model/errors.ts';
import { type Claude, LIST_LOCK, LOCK_STALE_MS, listDir } from './layout.ts';

/**
 * Runs `work` under one of Claude Code's own locks: that of the list, which stops creates and wipes, or that of a task
 * file, which stops updates. Claude Code waits only 2.7 s for a lock, so `work` must be quick.
 */
export async function underLock<T>(claude: Claude, list: string, taskFile: string | undefined, work: () => T) {
  const lockfilePath = `${listDir(claude, list)}/${taskFile ? `${taskFile}.lock` : LIST_LOCK}`;
  const release = await lock(lockfilePath, {
    lockfilePath,
    fs: { ...claude.sys.fs },
    realpath: false,
    stale: LOCK_STALE_MS,
    // Long enough to outlast the lock of a process that was killed.
    retries: { retries: 130, minTimeout: 5, maxTimeout: 100 },
  }).catch((error) => {
    throw codeOf(error) === 'ELOCKED'
      ? new Failure(`Claude Code holds ${lockfilePath}. Nothing was changed: try again.`)
      : error;
  });
  try {
    return work();
  } finally {
    await release();
  }
}
