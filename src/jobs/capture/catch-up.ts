import { needsScrub } from '../../archive/notes/tombstones.ts';
import { joinCopies } from '../../archive/rows/join-copies.ts';
import type { Captured } from '../../model/capture.ts';
import type { Problem } from '../../model/errors.ts';
import { EMPTY_PLAN, goes } from '../../model/plan.ts';
import { finishErasures } from '../backup/backups.ts';
import type { Context } from '../context.ts';
import { noticePurges } from '../erasure/claude-purge.ts';
import { forbiddenCopies, passVettedCopies } from '../erasure/forbidden-copies.ts';
import { settleOrigins, settleRuleProjects } from '../inventory/settle-origins.ts';
import { carryOut } from '../retention/apply-plan.ts';
import { finishInterrupted, throughGate } from '../retention/gate.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import type { CaptureOptions } from './capture.ts';
import { capture } from './capture.ts';

/** Brings the archive up to date with the disk, and writes down all that can be found out of its lists. */
export async function captureAndSettle(ctx: Context, options?: CaptureOptions): Promise<Captured> {
  settleRuleProjects(ctx);
  const captured = await capture(ctx, options);
  settleOrigins(ctx);
  joinCopies(ctx.archive);
  passVettedCopies(ctx, rulesOf(ctx));
  noticePurges(ctx);
  return captured;
}

/** Erases the copies that have turned out to be forbidden, and finishes any erasure that is pending. Says where text stays. */
export async function eraseForbiddenCopies(ctx: Context): Promise<{ erased: number; problems: readonly Problem[] }> {
  const erasures = forbiddenCopies(ctx, rulesOf(ctx));
  if (erasures.length === 0)
    return { erased: 0, problems: needsScrub(ctx.archive) ? await throughGate(ctx, finishErasures) : [] };
  const outcome = await carryOut(ctx, 'forget', { ...EMPTY_PLAN, erasures });
  return { erased: outcome.erasures.filter(goes).length, problems: outcome.problems };
}

/** What `archive` does. */
export async function catchUp(ctx: Context, options?: CaptureOptions): Promise<Captured & { erased: number }> {
  const crashProblems = await finishInterrupted(ctx);
  const captured = await captureAndSettle(ctx, options);
  const { erased, problems } = await eraseForbiddenCopies(ctx);
  return { ...captured, erased, problems: [...crashProblems, ...captured.problems, ...problems] };
}
