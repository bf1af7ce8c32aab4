import { property, setProperty } from '../../archive/notes/properties.ts';
import type { Binding } from '../../archive/notes/sessions.ts';
import { sessionBefore } from '../../archive/notes/sessions.ts';
import type { HookInput } from '../../claude/hook-input.ts';
import { kindOf } from '../../model/list-name.ts';
import type { Offer, Stranded } from '../../model/restore.ts';
import { DAY, WEEK } from '../../model/time.ts';
import { shortHash } from '../../system/digest.ts';
import type { Context } from '../context.ts';
import { throughGate } from '../retention/gate.ts';
import { carryOpenTasks } from './resume.ts';
import { leftBySessionsBefore, strandedIn } from './stranded.ts';

/** A project's latest stranded list, if it is under a week old. Once a day is enough. */
function offerAtStartUp(ctx: Context, project: string): Stranded | undefined {
  const { archive, sys } = ctx;
  const recent = Object.entries(property(archive, 'offers') ?? {}).filter(([, at]) => Math.abs(sys.now() - at) < DAY);
  const key = shortHash(project);
  if (recent.some(([other]) => other === key)) return undefined;
  const [latest] = strandedIn(ctx, project, sys.now() - WEEK);
  if (latest) setProperty(archive, 'offers', Object.fromEntries([...recent, [key, sys.now()]]));
  return latest;
}

/** What a session that starts is told of the tasks that others have left. It writes into a list only under `"resume": "auto"`. */
export async function offerTasks(
  ctx: Context,
  { session, source, transcript }: HookInput,
  { list, project }: Binding,
): Promise<Offer | undefined> {
  const isSuccessor = source === 'clear' || source === 'fork';
  if (ctx.config.resume === 'off' || !list || kindOf(list) === 'named' || (!isSuccessor && source !== 'startup'))
    return undefined;
  const before = isSuccessor ? leftBySessionsBefore(ctx, session, transcript) : undefined;
  // A fork in a new process may not have written its transcript yet, which alone says whose it is.
  const isOfUnknownParent = source === 'fork' && !sessionBefore(ctx.archive, session);
  const nearby = () =>
    source === 'startup' ? offerAtStartUp(ctx, project as string) : strandedIn(ctx, project, ctx.sys.now() - WEEK)[0];
  const left = before ?? (project && (source === 'startup' || isOfUnknownParent) ? nearby() : undefined);
  if (!left || left.generation.name === list) return undefined;
  const carried = before !== undefined && ctx.config.resume === 'auto';
  if (carried) await throughGate(ctx, (gated) => carryOpenTasks(gated, left.generation, list));
  return { ...left, isOfSessionBefore: before !== undefined, carried };
}
