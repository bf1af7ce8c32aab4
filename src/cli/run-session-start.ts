import { isLocked } from '../archive/db/archive.ts';
import type { HookInput } from '../claude/hook-input.ts';
import type { PathFlags } from '../config/paths.ts';
import { hook } from '../jobs/capture/hook.ts';
import type { Context } from '../jobs/context.ts';
import { notifyOfProtection } from '../jobs/health/notify.ts';
import { checkProtection, REPAIR } from '../jobs/health/protection.ts';
import { offerTasks } from '../jobs/restore/offer.ts';
import { verdictLine } from '../render/protection.ts';
import { offerWords } from '../render/resume.ts';
import { clean } from '../render/safe-text.ts';
import { loggableMessage } from '../system/crash.ts';
import { withHookContext } from './run-hook.ts';

interface Greeting {
  /** Shown to the user, and not to the model. */
  systemMessage?: string;
  hookSpecificOutput?: { hookEventName: 'SessionStart'; additionalContext: string };
}

async function greet(ctx: Context, input: HookInput): Promise<Greeting> {
  const binding = hook(ctx, input);
  if (!binding || !input.attended) return {};
  const protection = checkProtection(ctx);
  await notifyOfProtection(ctx, protection);
  const [problem] = protection.problems;
  const offer = problem?.fix === REPAIR ? undefined : await offerTasks(ctx, input, binding);
  const words = offer && offerWords(offer, ctx.sys.now());
  const lines = [problem && `${clean(verdictLine(ctx.paths, protection))} Run: ${problem.fix}`, words?.user].filter(
    Boolean,
  );
  return {
    systemMessage: lines.join('\n') || undefined,
    hookSpecificOutput: words && { hookEventName: 'SessionStart', additionalContext: words.model },
  };
}

/** Never fails, and says nothing where nobody is there to read it. */
export async function runSessionStart(flags: PathFlags): Promise<void> {
  const greeting = await withHookContext(flags, greet).catch(
    (error): Greeting =>
      isLocked(error) ? {} : { systemMessage: `taskkeeper: NOT PROTECTED: ${clean(loggableMessage(error))}` },
  );
  if (greeting?.systemMessage) process.stdout.write(JSON.stringify(greeting));
}
