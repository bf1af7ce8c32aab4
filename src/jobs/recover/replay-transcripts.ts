import type { Bookmark } from '../../archive/notes/bookmarks.ts';
import { isArchived } from '../../archive/read/generations.ts';
import type { Life, ReplayedTask } from '../../claude/replay.ts';
import { replay } from '../../claude/replay.ts';
import type { TaskEvent } from '../../claude/task-rows.ts';
import { todoListName, todosToTasks } from '../../claude/todos.ts';
import { memoised, once, sum, unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { kindOf, teamListOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import { hasPlaced, mergeOrigins, startedIn, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import { chooseNames } from '../../policy/choose-names.ts';
import type { Context } from '../context.ts';
import { continueAfterBatch } from '../context.ts';
import { readEvidence } from '../inventory/evidence.ts';
import type { SessionLinker } from '../inventory/session-linker.ts';
import type { Transcript, TranscriptReader } from '../inventory/transcript-reader.ts';
import type { TodoHistory } from '../todos/todo-history.ts';
import { Placement } from './placement.ts';

export interface ReplayOptions {
  /** Session ids, or prefixes of them. By default, every session. */
  sessions?: readonly string[] | undefined;
  /** The named list that those sessions shared. */
  as?: string | undefined;
  /** For a pass: only the transcripts that have changed since this time are due. */
  since?: number;
}

/** The calls that went to one list, replayed. */
export interface ReplayedList {
  name: string;
  /** The oldest first. Each comes from its own sessions, since a name can be used again in another project. */
  lives: { tasks: ReplayedTask[]; origin: Origin }[];
  /** The names that its sessions' tasks were recovered under before. */
  formerNames: string[];
  /** It is named after a session that is not known to have had a list, and that may have used any named one. */
  unplaced: boolean;
  /** Ids were issued or updated that its transcripts did not create. */
  shared: boolean;
}

export interface ReplayedSession {
  /** Its own list first, and then those of its teams. */
  lists: string[];
  todos: TodoHistory[];
  bookmarks: Map<string, Omit<Bookmark, 'list'>>;
}

/** All that the transcripts which have changed say, before it is compared with the archive. */
export interface ReplayedTranscripts {
  lists: ReplayedList[];
  sessions: ReplayedSession[];
  /** The lists of which older tasks were left out, to wait for `recover`. */
  partial: Set<string>;
  sharedGroups: string[][];
  /** Every session was asked for. */
  isOfAll: boolean;
  transcripts: number;
  bytesRead: number;
  skipped: { file: string; rows: number }[];
  problems: Problem[];
}

const isOfTodos = ({ type }: TaskEvent) => type === 'TodoWrite' || type === 'todo_reminder';

/** The todo lists that a transcript's calls wrote, each state in turn. A call that is not understood is skipped. */
function todosIn(
  reader: TranscriptReader,
  path: string,
  events: readonly TaskEvent[],
  originOf: (session: string) => Origin,
): TodoHistory[] {
  return [...Map.groupBy(events.filter(isOfTodos), ({ session, agent }) => todoListName(session, agent))].map(
    ([name, calls]) => {
      const states = calls.flatMap(({ type, input, data, at }) => {
        try {
          return { at, tasks: todosToTasks(type === 'TodoWrite' ? input.todos : data) };
        } catch {
          reader.noteSkipped(path, 1);
          return [];
        }
      });
      const { session, agent } = calls[0] as TaskEvent;
      return { name, origin: agent ? { ...originOf(session), title: undefined } : originOf(session), states };
    },
  );
}

/** The sessions that are due, and all others that have written to the same lists. Undefined where it was interrupted. */
async function readDue(
  ctx: Context,
  { reader }: SessionLinker,
  placement: Placement,
  sessions: Map<string, Transcript[]>,
  due: Set<string>,
) {
  const megabytes = (bytes: number) => Math.round(bytes / 1e6);
  const total = sum(
    [...due].flatMap((session) => sessions.get(session) ?? []),
    ({ file }) => file.size,
  );
  const writersOf = once(() =>
    Map.groupBy(
      [...sessions.keys()].flatMap((session) =>
        unique(placement.recordedFor(session), [
          session,
          placement.knownHome(session) ?? session,
          teamListOf(session),
        ]).map((list) => ({ list, session })),
      ),
      ({ list }) => list,
    ),
  );
  // A set is walked to its end, also where it grows meanwhile.
  for (const session of due) {
    if (!(await continueAfterBatch(ctx, 'Reading transcripts (MB)', megabytes(reader.bytesRead), megabytes(total))))
      return undefined;
    const events = placement.read(session).flatMap((one) => one.events);
    if (due.size === sessions.size || events.length === 0) continue;
    const linked = unique(events.flatMap(({ team, firstSession }) => [team ?? [], firstSession ?? []].flat()));
    for (const list of [
      ...linked,
      ...placement.recordedFor(session),
      placement.knownHome(session) ?? session,
      teamListOf(session),
    ]) {
      for (const writer of writersOf().get(list) ?? []) due.add(writer.session);
    }
  }
  return [...due];
}

type Call = { session: string; event: TaskEvent };

/**
 * Replays the calls that went to one name, and gives its lives, the oldest first. Calls alone do not show every new life,
 * so sessions stay apart where `projectsOf` gives them the projects of different ones. Any other goes with the call before it.
 */
function livesIn(calls: readonly Call[], projectsOf: (session: string) => string) {
  const inOrder = calls.toSorted((a, b) => a.event.at - b.event.at);
  let projects = inOrder.map(({ session }) => projectsOf(session)).find(Boolean);
  const apart = Map.groupBy(inOrder, ({ session }) => {
    projects = projectsOf(session) || projects;
    return projects;
  });
  const replays = [...apart.values()].map((part) => replay(part.map(({ event }) => event)));
  const lifeOf = new Map(replays.flatMap((one) => [...one.lifeOf]));
  const callsByLife = Map.groupBy(inOrder, ({ event }) => lifeOf.get(event) as Life);
  return {
    lives: [...callsByLife].map(([life, ofLife]) => ({ life, users: unique(ofLife.map(({ session }) => session)) })),
    shared: replays.some(({ foreignIds }) => foreignIds.size > 0),
  };
}

const noSuchSession = (id: string) => `There is no transcript of a session "${id}". Nothing was changed.`;

/** Replays the calls of each list that a new or grown transcript has written to. It changes nothing. */
export async function replayTranscripts(ctx: Context, options: ReplayOptions = {}): Promise<ReplayedTranscripts> {
  const evidence = readEvidence(ctx);
  const { origins, linker } = evidence;
  const { reader } = linker;
  const { since, as } = options;
  const grown = reader.all().filter((one) => one.file.mtime >= (since ?? -Infinity) && !reader.isUnchanged(one));
  const sessions = reader.bySession(since !== undefined && grown.length === 0 ? [] : reader.all());
  const eligible = new Set((since === undefined ? sessions : reader.bySession(grown)).keys());
  const chosen = options.sessions?.length
    ? [...chooseNames(options.sessions, eligible, true, noSuchSession)]
    : [...eligible];
  const told = new Map(as ? chosen.map((session) => [session, as]) : []);
  const placement = new Placement(ctx, evidence, sessions, told, since === undefined && grown.length > 0);
  const isDue = (session: string) =>
    sessions.get(session)?.some((one) => !reader.isUnchanged(one) || !reader.bookmarkOf(one)?.list.includes('/')) ||
    (placement.knownHome(session) ?? session) !== placement.recordedFor(session)[0];
  const withOtherWriters = async (some: readonly string[]) =>
    (await readDue(ctx, linker, placement, sessions, new Set(some))) ?? [];
  const unplaced = await withOtherWriters(chosen.filter(isDue));
  const sharedGroups = placement.placeTogether(unplaced);
  // A session may just have been joined to a list that others wrote to.
  const due = await withOtherWriters(unplaced);

  const originOf = memoised((session: string) => {
    const known = origins.of(session);
    const [first] = sessions.get(session) ?? [];
    const started = first && reader.headOf(first)?.project;
    const fromHead = startedIn(known.projects.length === 0 && started ? [started] : [], [session]);
    return origins.withTranscript(origins.located(mergeOrigins(known, fromHead)));
  });
  const calls = due.flatMap((session) =>
    placement
      .read(session)
      .flatMap(({ events }) =>
        events.flatMap((event) => (isOfTodos(event) ? [] : { session, event, list: placement.listOf(session, event) })),
      ),
  );
  const partial = new Set<string>();
  /** What a pass leaves for `recover`. What has been recovered before is kept up whole. */
  const earliestFor = (members: readonly string[]) =>
    (members.some((session) => placement.recordedFor(session).length > 0) ? undefined : since) ?? -Infinity;

  const lists = [...Map.groupBy(calls, ({ list }) => list)].map(([name, ofList]): ReplayedList => {
    const members = unique(ofList.map(({ session }) => session));
    const recordedFor = (users: readonly string[], isLatest = false) =>
      kindOf(name) === 'named' ? placement.originOf(name, users, isLatest) : UNKNOWN_ORIGIN;
    const { lives: whole, shared } = livesIn(
      ofList,
      memoised((session) => recordedFor([session]).projects.toSorted().join('\0')),
    );
    const earliest = earliestFor(members);
    const lives = whole.map(({ life, users }, index) => {
      const recorded = recordedFor(users, index === whole.length - 1);
      const tasks = [...life.values()].filter(({ at }) => at >= earliest);
      if (tasks.length < life.size) partial.add(name);
      const found = users.map((session) =>
        hasPlaced(recorded, session) ? { ...UNKNOWN_ORIGIN, title: originOf(session).title } : originOf(session),
      );
      return { tasks, origin: found.reduce(mergeOrigins, recorded) };
    });
    return {
      name,
      lives,
      formerNames: members.filter((session) => session !== name && isArchived(ctx.archive, session)),
      unplaced: members.includes(name) && !placement.homeOf(name).isKnown,
      shared,
    };
  });
  const teamsOf = Map.groupBy(calls, ({ session }) => session);
  const replayed = due.map((session): ReplayedSession => {
    const read = placement.read(session);
    const own = placement.homeOf(session).name;
    const allTodos = read.flatMap(({ transcript, events }) =>
      todosIn(reader, transcript.path, events, (named) =>
        sessions.has(named) ? originOf(named) : { ...originOf(session), sessions: [named] },
      ),
    );
    const todos = allTodos.filter(({ states }) => states.some(({ at }) => at >= earliestFor([session])));
    if (todos.length < allTodos.length) partial.add(own);
    return {
      lists: unique([own], teamsOf.get(session)?.map(({ list }) => list) ?? []),
      todos,
      bookmarks: new Map(
        read.map(({ transcript, readTo, ranges }) => [transcript.path, { ...transcript.file, readTo, ranges }]),
      ),
    };
  });
  const { bytesRead, problems } = reader;
  const skipped = [...reader.skipped].map(([file, rows]) => ({ file, rows }));
  return {
    lists,
    sessions: replayed,
    partial,
    sharedGroups,
    isOfAll: since === undefined && chosen.length === sessions.size,
    transcripts: reader.all().length,
    bytesRead,
    skipped,
    problems,
  };
}
