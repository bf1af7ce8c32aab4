import { bindingOf, processOf, sessionBefore } from '../../archive/notes/sessions.ts';
import { recordsNamed } from '../../archive/read/generations.ts';
import { namesWithOpenTasks } from '../../archive/rows/open-tasks.ts';
import { listsNamedAfter } from '../../claude/session-list.ts';
import { readForkParent } from '../../claude/transcripts.ts';
import { newestFirst, unique } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import type { Generation } from '../../model/generation.ts';
import { defaultGeneration } from '../../model/generation.ts';
import { sessionOf } from '../../model/list-name.ts';
import type { Stranded } from '../../model/restore.ts';
import { isOpen } from '../../model/task.ts';
import type { Context } from '../context.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import { UNREAD } from '../inventory/origins.ts';
import { tasksWherever } from './carry-tasks.ts';

/** A subagent's todos are steps of its own, and no work of the user's. */
const isOwnList = (name: string) => !sessionOf(name) || sessionOf(name) === name;

/** Those of these names that are stranded, the latest first. Each is taken at the generation that its name means. */
export function strandedAmong(
  ctx: Context,
  names: readonly string[],
  {
    isWanted = () => true,
    exceptProcess,
  }: { isWanted?(generation: Generation): boolean; exceptProcess?: string | undefined } = {},
): Stranded[] {
  const generations = [...Map.groupBy(recordsNamed(ctx.archive, names.filter(isOwnList)), ({ name }) => name).values()]
    .flatMap(
      (ofName) =>
        ofName.find(({ copied, leftAt }) => !copied && leftAt === undefined) ?? defaultGeneration(ofName) ?? [],
    )
    .filter(isWanted);
  if (generations.length === 0) return [];
  const { isInUse } = readListsInUse(ctx, exceptProcess);
  return newestFirst(generations).flatMap((generation) => {
    if (isInUse(generation.name, generation)) return [];
    const open = generation.copied ? generation.open : tasksWherever(ctx, generation).filter(isOpen).length;
    return open > 0 ? { generation, open } : [];
  });
}

/** The stranded lists of a project, or of all. */
export function strandedIn(ctx: Context, project: string | undefined, since = 0): Stranded[] {
  const isHere = ({ projects, worktrees = [], machine, activeAt }: Generation) =>
    activeAt >= since &&
    machine === undefined &&
    (project === undefined || projects.includes(project) || worktrees.includes(project));
  return strandedAmong(ctx, namesWithOpenTasks(ctx.archive, since, project), { isWanted: isHere });
}

/** What the sessions that one has taken over from, by a clear or a fork, have left: the nearest that left anything. */
export function leftBySessionsBefore(
  ctx: Context,
  session: string,
  transcript: string | undefined,
): Stranded | undefined {
  const parent = () => transcript && ignoringErrors(UNREAD, () => readForkParent(ctx.sys.fs, transcript, session));
  const visited = new Set([session]);
  for (
    let before = sessionBefore(ctx.archive, session) ?? parent();
    before && !visited.has(before);
    before = sessionBefore(ctx.archive, before)
  ) {
    visited.add(before);
    const [left] = strandedAmong(
      ctx,
      unique([bindingOf(ctx.archive, before)?.list || before], listsNamedAfter(ctx, before)),
      { exceptProcess: processOf(ctx.archive, session) },
    );
    if (left) return left;
  }
  return undefined;
}
