import { listNameFor, listsOfSession } from '../../claude/layout.ts';
import { unique } from '../../model/collections.ts';
import { Failure } from '../../model/errors.ts';
import { isInside } from '../../model/project.ts';
import { chooseNames } from '../../policy/select.ts';
import type { Context } from '../context.ts';
import { readListsInUse } from './lists-in-use.ts';
import { knownNames } from './selection.ts';

/**
 * The list that `--into` means. `current` is that of the session that runs the command; from a plain shell, that of
 * the one live session in this folder. A live session's list counts although Claude Code has not made it yet.
 */
export function targetList(ctx: Context, text: string, env: NodeJS.ProcessEnv, cwd: string): string {
  const inUse = readListsInUse(ctx);
  const listOf = (session: string) =>
    inUse.bindings.find((binding) => binding.session === session)?.list ?? listsOfSession(ctx, session)[0] ?? [];
  let names: string[];
  if (text !== 'current') {
    names = [...chooseNames([text], new Set([...knownNames(ctx), ...inUse.sessions.flatMap(({ id }) => listOf(id))]))];
  } else {
    const named = listNameFor(env.CLAUDE_CODE_TASK_LIST_ID);
    const here = inUse.sessions.filter(({ project }) => project && isInside(cwd, project)).map(({ id }) => id);
    names = named
      ? [named]
      : unique((env.CLAUDE_CODE_SESSION_ID ? [env.CLAUDE_CODE_SESSION_ID] : here).flatMap(listOf));
  }
  if (names.length === 1) return names[0] as string;
  const found = names.length === 0 ? 'no list' : `several lists (${names.slice(0, 5).join(', ')})`;
  const advice =
    text === 'current' ? 'Run this from inside the session, with a leading "!", or name the list.' : 'Name one.';
  throw new Failure(`--into ${text} finds ${found}. ${advice}`, 'usage');
}
