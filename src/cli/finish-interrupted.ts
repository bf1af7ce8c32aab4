import { hasUnfinishedRequest } from '../archive/notes/tombstones.ts';
import { finishErasures } from '../jobs/backup/backups.ts';
import type { Context } from '../jobs/context.ts';
import { hasInterruptedWork } from '../jobs/retention/crash-recovery.ts';
import { throughGate } from '../jobs/retention/gate.ts';
import type { Cli } from './cli.ts';
import type { ConfirmFlags } from './confirm.ts';

/** Before a command that is going to remove or erase makes its plan: finishes what a killed run has left. */
export async function finishBeforePlanning(cli: Cli, ctx: Context, { dryRun, yes }: ConfirmFlags): Promise<void> {
  const isErasing = hasUnfinishedRequest(ctx.archive);
  if (dryRun || !(yes || cli.interactive) || !(isErasing || hasInterruptedWork(ctx))) return;
  cli.forWriting(ctx);
  cli.problems(await throughGate(ctx, (gated) => [...gated.crashProblems, ...finishErasures(gated)]));
  if (isErasing && !hasUnfinishedRequest(ctx.archive)) cli.warn(['Finished an erasure that had been interrupted.']);
}
