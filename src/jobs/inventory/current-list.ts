import { bindingOf } from '../../archive/notes/sessions.ts';
import { projectOf } from '../../claude/layout.ts';
import { listNames } from '../../claude/lists.ts';
import { listsNamedAfter, listsReadBy, signsIn } from '../../claude/session-list.ts';
import type { Session } from '../../claude/sessions.ts';
import { readActivity } from '../../claude/sessions.ts';
import { readHead } from '../../claude/transcripts.ts';
import { unique } from '../../model/collections.ts';
import { Failure, ignoringErrors } from '../../model/errors.ts';
import { kindOf, listNameFor } from '../../model/list-name.ts';
import { isInside } from '../../model/project.ts';
import { chooseNames } from '../../policy/choose-names.ts';
import { statIfPresent } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { inspectAll } from './inspect.ts';
import { takeInventory } from './inventory.ts';
import { readListsInUse } from './lists-in-use.ts';
import { Origins, UNREAD } from './origins.ts';
import { knownNames } from './selection.ts';

/** Where a command runs. */
export interface Shell {
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** The session that a command is meant for, with the list that it reads. */
export interface Current {
  session: string | undefined;
  list: string;
}

const FROM_INSIDE = 'Run this from inside the session, with a leading "!", or name the list.';

const cannotTell = (why: string, advice = FROM_INSIDE) =>
  new Failure(`Cannot tell which list is current: ${why}. ${advice}`, 'usage');

function fromInside(ctx: Context, session: string, { env }: Shell): Current {
  const origins = new Origins(ctx);
  const transcript = origins.transcriptOf(session);
  const teamName = transcript && ignoringErrors(UNREAD, () => readHead(ctx.sys.fs, transcript).teamName);
  const [list, ...others] = listsReadBy(ctx, origins.inUse, { session, ...signsIn(env), teamName });
  if (list === undefined) throw cannotTell(`${session} is not a session's id`, 'Name the list.');
  if (others.length > 0)
    throw cannotTell(`this session may read any of ${[list, ...others].join(', ')}`, 'Name the list.');
  return { session, list };
}

/** What a session is known to read: by the hook's word, or by the one list that it has written to since it started. */
function seenFromOutside(ctx: Context, { id, startedAt }: Session): string | undefined {
  const binding = bindingOf(ctx.archive, id);
  if (binding?.list && binding.seenAt >= startedAt) return binding.list;
  const own = listsNamedAfter(ctx, id);
  const candidates = inspectAll(
    ctx,
    takeInventory(ctx, [...own, ...listNames(ctx).filter((name) => kindOf(name) === 'named')]),
  );
  const [only, another] = candidates.filter(
    ({ name, origin, state, activeAt }) =>
      (own.includes(name) || origin.sessions.includes(id)) && state !== 'empty' && activeAt >= startedAt,
  );
  return another ? undefined : only?.name;
}

/** The session's folder itself or, where that is a repository other than the home, any folder in it. */
const isWorkingIn = ({ sys, paths }: Context, { project }: Session, folder: string) =>
  project === folder ||
  (project !== undefined &&
    project !== paths.home &&
    isInside(folder, project) &&
    statIfPresent(sys.fs, `${project}/.git`) !== undefined);

/**
 * The list of the session that runs the command or, from a plain shell, of the one live session in this folder. Undefined
 * where there is no such session. It is never a guess: what cannot be told is an error.
 */
export function findCurrent(ctx: Context, shell: Shell): Current | undefined {
  const { CLAUDE_CODE_SESSION_ID: inside, CLAUDE_CODE_TASK_LIST_ID: listId } = shell.env;
  if (inside) return fromInside(ctx, inside, shell);
  const here = readActivity(ctx).sessions.filter(
    (session) => !session.unchecked && isWorkingIn(ctx, session, projectOf(shell.cwd)),
  );
  const lists = unique(here.map((session) => seenFromOutside(ctx, session)));
  const named = listNameFor(listId);
  if (named && (here.length === 0 || lists.includes(named))) return { session: undefined, list: named };
  if (here.length === 0) return undefined;
  const [list] = lists;
  if (lists.length > 1) throw cannotTell(`${here.length} sessions are running in this folder`);
  if (list === undefined)
    throw cannotTell(
      'the session in this folder has made no task yet, and without the plugin nothing else shows its list',
    );
  return { session: here.length === 1 ? here[0]?.id : undefined, list };
}

export function currentList(ctx: Context, shell: Shell): string {
  const current = findCurrent(ctx, shell);
  if (!current) throw cannotTell('no session is running in this folder');
  return current.list;
}

/** The list that `--into` means. A live session's list counts although Claude Code has not made it yet. */
export function targetList(ctx: Context, text: string, shell: Shell): string {
  if (text === 'current') return currentList(ctx, shell);
  const { sessions, bindings } = readListsInUse(ctx);
  const live = sessions.map(({ id }) => bindings.find(({ session }) => session === id)?.list ?? id);
  const [name, ...more] = chooseNames([text], new Set([...knownNames(ctx), ...live]));
  if (name !== undefined && more.length === 0) return name;
  throw new Failure(
    `--into ${text} finds ${name ? `several lists (${[name, ...more].slice(0, 5).join(', ')})` : 'no list'}. Name one.`,
    'usage',
  );
}
