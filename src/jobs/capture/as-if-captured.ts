import { rehearse, rehearseUntilClosed } from '../../archive/db/rehearse.ts';
import type { Context } from '../context.ts';
import type { CaptureOptions } from './capture.ts';
import { commit, newsInBatches, nothingCaptured } from './capture.ts';

/** A capture to rehearse. Undefined where there is nothing new. */
function pendingCapture(ctx: Context, options: CaptureOptions): (() => void) | undefined {
  const news = newsInBatches(ctx, { ...options, rehearsing: true }, nothingCaptured());
  let batch = news.next();
  const commitAll = () => {
    for (; !batch.done; batch = news.next()) commit(ctx, batch.value, options.rules);
  };
  return batch.done ? undefined : commitAll;
}

/**
 * Runs `look` on the archive as it would be after a capture, and leaves the archive as it is. `scope` names all the
 * lists that `look` reads, if they are few.
 */
export function asIfCaptured<T>(ctx: Context, options: CaptureOptions, look: () => T, scope?: readonly string[]): T {
  const commitAll = pendingCapture(ctx, options);
  const captureAndLook = () => {
    commitAll?.();
    return look();
  };
  return commitAll ? rehearse(ctx.archive, captureAndLook, scope) : look();
}

/** The same for the rest of a command, which reads its tasks while it writes them out. */
export function goOnAsIfCaptured(ctx: Context): void {
  const commitAll = pendingCapture(ctx, {});
  if (commitAll) rehearseUntilClosed(ctx.archive, commitAll);
}
