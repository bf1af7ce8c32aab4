import { leftBefore, purgedByClaude } from '../../archive/read/generations.ts';
import type { ListStat } from '../../model/list.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import { DAY } from '../../model/time.ts';
import { planArchiveExpiry } from '../../policy/plan-erasures.ts';
import type { Circumstances } from '../../policy/plan-lists.ts';
import { mayCopy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';
import { obstaclesIn } from './apply-erasures.ts';

/** Plans the erasure of what `archive.keepDays` and `archive.forgetPurgedAfterDays` say has been kept long enough. */
export function expiredInArchive(
  ctx: Context,
  onDisk: readonly ListStat[],
  circumstances: Circumstances,
): ErasureDecision[] {
  const { policy, clock } = circumstances;
  const leftLongAgo = leftBefore(ctx.archive, clock.now - policy.archive.keepDays * DAY);
  // A record with no copy holds no text, and a `delete` rule needs its project.
  const candidates = new Map(
    [...purgedByClaude(ctx.archive), ...leftLongAgo]
      .filter((one) => one.copied || mayCopy(one.name, one, policy.rules))
      .map((one) => [one.id, one]),
  );
  return candidates.size > 0
    ? planArchiveExpiry([...candidates.values()], circumstances, obstaclesIn(ctx, onDisk))
    : [];
}
