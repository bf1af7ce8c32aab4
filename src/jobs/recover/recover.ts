import { moveRecovered } from '../../archive/capture/converted-lists.ts';
import { rehearse } from '../../archive/db/rehearse.ts';
import { setBookmark } from '../../archive/notes/bookmarks.ts';
import { pinnedNames, setPinned } from '../../archive/notes/marks.ts';
import { property } from '../../archive/notes/properties.ts';
import { isArchived } from '../../archive/read/generations.ts';
import { missingTasks } from '../../archive/read/totals.ts';
import { joinCopies } from '../../archive/rows/join-copies.ts';
import { greatest, sum } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import type { Origin } from '../../model/origin.ts';
import { mergeOrigins, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import type { Rule } from '../../model/policy.ts';
import type { Recovery } from '../../model/recovery.ts';
import { LOG_DELAY } from '../../model/session-work.ts';
import { HOUR } from '../../model/time.ts';
import { forbidsByProject, mayCopy } from '../../policy/rules.ts';
import { asIfCaptured } from '../capture/as-if-captured.ts';
import { captureAndSettle, eraseForbiddenCopies } from '../capture/catch-up.ts';
import type { Context } from '../context.ts';
import { forbiddenNamedLists, mayStore } from '../erasure/may-store.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import { storeTodos } from '../todos/todo-history.ts';
import type { ReplayedList, ReplayedTranscripts } from './replay-transcripts.ts';
import { replayTranscripts } from './replay-transcripts.ts';
import { firstSightings, storeTasks } from './store-tasks.ts';

/**
 * Whether a session with no list of its own may have used a named one that a rule would still forbid copying. Once that
 * list is wiped, only its highest id and its last write are left to tell.
 */
function mayBeOfForbiddenList(
  { unplaced, lives }: ReplayedList,
  forbidden: readonly Generation[],
  rules: readonly Rule[],
): boolean {
  const tasks = lives.flatMap((life) => life.tasks);
  const highId = greatest(tasks, ({ task }) => Number(task.id));
  const lastMade = greatest(tasks, ({ since }) => since);
  const fits = (list: Generation) => list.highId >= highId && list.activeAt >= lastMade - LOG_DELAY;
  const staysForbidden = (list: Generation) =>
    lives.some(({ origin }) => !mayCopy(list.name, mergeOrigins(list, origin), rules));
  return unplaced && forbidden.some((list) => fits(list) && staysForbidden(list));
}

/** Moves into a list what its sessions' own lists held of it, and pins it where one of those was pinned. */
function takeOverFormerLists(
  { archive, sys }: Context,
  { name, formerNames }: ReplayedList,
  all: readonly ReplayedList[],
): void {
  for (const former of formerNames) {
    const hasOwnTasks = all.some((list) => list.name === former);
    const hasMoved = moveRecovered(archive, former, name, !hasOwnTasks);
    if (!hasMoved || !pinnedNames(archive).has(former)) continue;
    setPinned(archive, name, true, sys.now());
    if (!isArchived(archive, former)) setPinned(archive, former, false, sys.now());
  }
}

function store(ctx: Context, replayed: ReplayedTranscripts): Recovery {
  const { archive } = ctx;
  const rules = rulesOf(ctx);
  const forbidden = forbiddenNamedLists(ctx, rules);
  const isFirstSighting = firstSightings(archive, replayed.lists);
  const lists: Recovery['lists'] = [];
  let withheld = 0;
  let revised = 0;
  const add = ({ name, origin }: { name: string; origin: Origin }, tasks: number) => {
    if (tasks > 0) lists.push({ name, project: origin.projects[0], title: origin.title, tasks });
  };
  // What a rule holds back is due again, for the day when the rule has gone.
  const unfinished = new Set(replayed.partial);
  const permissionFor = mayStore(ctx, rules);
  const unsuspected = new Set(replayed.lists.filter((list) => !mayBeOfForbiddenList(list, forbidden, rules)));
  const allowed = [...unsuspected].filter(({ name, lives }) =>
    lives.some(({ origin }) => permissionFor({ ...origin, name }).allowed),
  );
  for (const list of replayed.lists) {
    const counts = unsuspected.has(list)
      ? storeTasks(ctx, list, permissionFor, isFirstSighting)
      : { added: 0, revised: 0, withheld: sum(list.lives, ({ tasks }) => tasks.length) };
    add({ name: list.name, origin: list.lives.at(-1)?.origin ?? UNKNOWN_ORIGIN }, counts.added);
    revised += counts.revised;
    withheld += counts.withheld;
    if (counts.withheld > 0) unfinished.add(list.name);
  }
  for (const list of allowed) takeOverFormerLists(ctx, list, replayed.lists);
  for (const { lists: names, todos, bookmarks } of replayed.sessions) {
    const held = todos.filter((history) => {
      const added = storeTodos(ctx, permissionFor, history, 'transcript');
      add(history, added ?? 0);
      return added === undefined;
    });
    withheld += sum(held, ({ states }) => states.at(-1)?.tasks.length ?? 0);
    const isWhole = held.length === 0 && !names.some((name) => unfinished.has(name));
    for (const [path, bookmark] of bookmarks)
      setBookmark(archive, path, { ...bookmark, list: isWhole ? `${names.join('/')}/` : '' });
  }
  joinCopies(archive);
  const { transcripts, bytesRead, skipped, sharedGroups, problems } = replayed;
  return {
    lists,
    tasks: sum(lists, ({ tasks }) => tasks),
    withheld,
    revised,
    // What has not been read, or not been stored, may hold them.
    beyondRecovery: problems.length + skipped.length + withheld === 0 && replayed.isOfAll ? missingTasks(archive) : 0,
    transcripts,
    bytesRead,
    skippedRows: sum(skipped, ({ rows }) => rows),
    skipped,
    sharedGroups,
    problems,
  };
}

/** What `recover` would add. It changes nothing. */
export const previewRecovery = (ctx: Context, replayed: ReplayedTranscripts): Recovery =>
  rehearse(ctx.archive, () => asIfCaptured(ctx, {}, () => store(ctx, replayed)));

/** Adds the replayed tasks that the archive lacks. What is on disk is captured first, so that it is never doubled. */
export async function recover(ctx: Context, replayed: ReplayedTranscripts): Promise<Recovery> {
  await captureAndSettle(ctx);
  const recovery = ctx.archive.write(() => store(ctx, replayed));
  return { ...recovery, problems: [...recovery.problems, ...(await eraseForbiddenCopies(ctx)).problems] };
}

/** So that the first pass of all still finds the session that has just ended. */
const BEFORE_FIRST_PASS = HOUR;

/** For a pass, after its capture: recovers from what transcripts have gained since the archive was made. */
export async function recoverMissed(given: Context): Promise<Recovery | undefined> {
  // Whether a session's folder is a worktree decides whether it may be copied, and nothing else will find that out.
  const mustLook = given.config.rules.some(forbidsByProject);
  const ctx = { ...given, staysOutOfProjects: given.staysOutOfProjects && !mustLook };
  const since = (property(ctx.archive, 'createdAt') ?? ctx.sys.now()) - BEFORE_FIRST_PASS;
  const replayed = await replayTranscripts(ctx, { since });
  return replayed.sessions.length > 0 ? ctx.archive.write(() => store(ctx, replayed)) : undefined;
}
