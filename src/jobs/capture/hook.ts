import { bind, bindingOf } from '../../archive/bindings.ts';
import type { HookInput } from '../../claude/hook-input.ts';
import { listDir, listsOfSession } from '../../claude/layout.ts';
import { scanAt } from '../../claude/lists.ts';
import type { Context } from '../context.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import { Origins } from '../inventory/origins.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import { commit, readCapture } from './capture.ts';

/** Records which list and project a session uses, and captures that list. The bytes are read before any lock is taken. */
export function hook(ctx: Context, { session, project: told, listId }: HookInput): void {
  const names = listsOfSession(ctx, session, listId);
  const [list] = names;
  if (list === undefined) return;
  const project = bindingOf(ctx.archive, session)?.project ?? told;
  const binding = { session, list, project, seenAt: ctx.sys.now() };
  const inUse = readListsInUse(ctx);
  inUse.bindings = [...inUse.bindings.filter((other) => other.session !== session), binding];
  const options = { origins: new Origins(ctx, inUse), rules: rulesOf(ctx), settle: true };
  const captures = names.flatMap((name) => {
    const scan = scanAt(ctx.sys, listDir(ctx, name));
    const capture = scan && readCapture(ctx, name, scan, options);
    return capture ? { ...capture, watched: true } : [];
  });
  ctx.archive.write(() => {
    bind(ctx.archive, binding);
    commit(ctx, captures);
  });
}
