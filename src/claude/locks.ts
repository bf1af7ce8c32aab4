import { lock } from 'proper-lockfile';
import { codeOf, Failure } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import { poll } from '../system/poll.ts';
import { type Claude, LIST_LOCK, LOCK_STALE_MS, listDir } from './layout.ts';

/** Long enough to outlast the lock of a process that was killed. */
const WAIT = LOCK_STALE_MS + 2 * SECOND;
const POLL = 20;

/** The library's own retries would also wait out a full or read-only disk. */
async function acquire({ sys }: Claude, lockfilePath: string) {
  const attempt = () =>
    lock(lockfilePath, { lockfilePath, fs: { ...sys.fs }, realpath: false, stale: LOCK_STALE_MS }).catch((error) =>
      codeOf(error) === 'ELOCKED' ? undefined : Promise.reject(error),
    );
  const release = await poll(attempt, { every: POLL, timeout: WAIT });
  if (!release) throw new Failure(`Claude Code holds ${lockfilePath}. Nothing was changed: try again.`);
  return release;
}

/**
 * Runs `work` under one of Claude Code's own locks: that of the list, which stops creates and wipes, or that of a task
 * file, which stops updates. Claude Code waits only 2.7 s for a lock, so `work` must be quick.
 */
export async function underLock<T>(claude: Claude, list: string, taskFile: string | undefined, work: () => T) {
  const release = await acquire(claude, `${listDir(claude, list)}/${taskFile ? `${taskFile}.lock` : LIST_LOCK}`);
  try {
    return work();
  } finally {
    await release();
  }
}
