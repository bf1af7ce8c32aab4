import { isLocked } from '../archive/archive.ts';
import type { PathFlags } from '../config/paths.ts';
import { hook } from '../jobs/capture/hook.ts';
import { checkProtection } from '../jobs/health/protection.ts';
import { isProtected } from '../model/health.ts';
import { verdictLine } from '../render/protection.ts';
import { loggableMessage } from '../system/crash.ts';
import { withHookContext } from './run-hook.ts';

/** Never fails. What it prints is shown to the user, and not to the model. */
export async function runSessionStart(flags: PathFlags): Promise<void> {
  const message = await withHookContext(flags, (ctx, input) => {
    hook(ctx, input);
    const protection = checkProtection(ctx);
    return isProtected(protection)
      ? undefined
      : `${verdictLine(ctx.paths, protection)} Run: ${protection.problems[0]?.fix}`;
  }).catch((error) => (isLocked(error) ? undefined : `taskkeeper: NOT PROTECTED: ${loggableMessage(error)}`));
  if (message) process.stdout.write(JSON.stringify({ systemMessage: message }));
}
