import { bindingOf } from '../../archive/bindings.ts';
import type { Bookmark } from '../../archive/bookmarks.ts';
import { namedRecords } from '../../archive/generations.ts';
import { isListName } from '../../claude/layout.ts';
import { listNames } from '../../claude/lists.ts';
import type { Life } from '../../claude/replay.ts';
import { lastTodos, replay } from '../../claude/replay.ts';
import { todoListName, todosToTasks } from '../../claude/todos.ts';
import { groupBy, memoised, once, sum, unique } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { kindOf, sessionOf, teamListOf } from '../../model/list.ts';
import type { Origin } from '../../model/origin.ts';
import { mergeOrigins, startedIn, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import { mayCopy } from '../../policy/rules.ts';
import { chooseNames } from '../../policy/select.ts';
import type { Context } from '../context.ts';
import { continueAfterBatch } from '../context.ts';
import { scanOf } from '../inventory/inspect.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { knownNames } from '../inventory/selection.ts';
import type { Transcript } from '../inventory/transcript-reader.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import type { TodoList } from '../todos/todo-lists.ts';

export interface ReplayOptions {
  /** Session ids, or prefixes of them. By default, every session. */
  sessions?: readonly string[] | undefined;
  /** The named list that those sessions shared. */
  as?: string | undefined;
  /** For a pass: only the transcripts that have changed since this time are due. */
  since?: number;
}

/** The transcripts of one list, replayed. */
export interface ReplayedList {
  name: string;
  origin: Origin;
  lives: Life[];
  todos: TodoList[];
  /** The names that its sessions' tasks were recovered under before. */
  formerNames: string[];
  /** It is named after a session that is not known to have had a list, and that may have used any named one. */
  unplaced: boolean;
  /** Ids were issued or updated that its transcripts did not create. */
  shared: boolean;
  bookmarks: Map<string, Omit<Bookmark, 'list'>>;
  /** Older tasks were left out, and wait for `recover`. */
  partial?: boolean;
}

/** All that the transcripts which have changed say, before it is compared with the archive. */
export interface ReplayedTranscripts {
  lists: ReplayedList[];
  transcripts: number;
  bytesRead: number;
  skippedRows: number;
  problems: Problem[];
}

type NamedList = { name: string; origin: Origin };

/** The named list that each session is known to have used. `exhaustive` searches every transcript that has no list. */
function namedListsBySession(
  ctx: Context,
  { origins, linker }: Inventory,
  exhaustive: boolean,
): Map<string, NamedList> {
  const archived = namedRecords(ctx.archive).map((record) => ({
    name: record.name,
    origin: exhaustive ? linker.linkArchived(record.id, record, record.activeAt, true) : record,
  }));
  const onDisk = takeInventory(
    ctx,
    listNames(ctx).filter((name) => kindOf(name) === 'named'),
  ).lists.map((list) => ({
    name: list.name,
    origin: linker.linkOnDisk(list.name, scanOf(ctx, list), origins.of(list.name, list.dirId), exhaustive),
  }));
  // A session that has used a list which may not be copied is taken for that list's.
  const rules = rulesOf(ctx);
  const forbiddenLast = [...archived, ...onDisk].sort(
    (a, b) => Number(mayCopy(b.name, b.origin, rules)) - Number(mayCopy(a.name, a.origin, rules)),
  );
  return new Map(forbiddenLast.flatMap((list) => list.origin.sessions.map((session) => [session, list])));
}

function replayList(
  { origins, linker }: Inventory,
  list: NamedList,
  sessions: ReadonlyMap<string, Transcript[]>,
): ReplayedList {
  const { reader } = linker;
  const { name } = list;
  const owners = new Map([...sessions].flatMap(([session, transcripts]) => transcripts.map((one) => [one, session])));
  const read = reader.read([...owners.keys()].sort((a, b) => Number(Boolean(a.agent)) - Number(Boolean(b.agent))));
  const originOf = memoised((session: string) => {
    const known = origins.of(session);
    const [first] = sessions.get(session) ?? [];
    const started = first && reader.headOf(first)?.project;
    const fromHead = startedIn(known.projects.length === 0 && started ? [started] : [], [session]);
    return origins.withTranscript(origins.located(mergeOrigins(known, fromHead)));
  });
  const todos = read.flatMap(({ transcript, events }): TodoList[] => {
    const session = owners.get(transcript) as string;
    const last = lastTodos(events);
    try {
      if (!last) return [];
      const origin = transcript.agent ? { ...originOf(session), title: undefined } : originOf(session);
      return [{ name: todoListName(session, transcript.agent), origin, at: last.at, tasks: todosToTasks(last.items) }];
    } catch {
      reader.skippedRows++;
      return [];
    }
  });
  const { lives, shared } = replay(read.flatMap(({ events }) => events));
  const hasTasks = lives.some((life) => life.size > 0);
  const former = [...owners.keys()].map((transcript) => reader.bookmarkOf(transcript)?.list);
  return {
    name,
    origin: hasTasks ? [...sessions.keys()].map(originOf).reduce(mergeOrigins, list.origin) : list.origin,
    lives: hasTasks ? lives : [],
    todos,
    formerNames: unique(former.filter((other): other is string => Boolean(other) && other !== name)),
    unplaced: hasTasks && sessions.has(name) && !linker.hasKnownList(name),
    shared: shared && sessionOf(name) !== undefined,
    bookmarks: new Map(
      read.map(({ transcript, readTo, ranges }) => [transcript.path, { ...transcript.file, readTo, ranges }]),
    ),
  };
}

function withoutHistory(list: ReplayedList, since: number): ReplayedList {
  const lives = list.lives.map((life) => new Map([...life].filter(([, { at }]) => at >= since)));
  const todos = list.todos.filter(({ at }) => at >= since);
  const partial =
    todos.length < list.todos.length || lives.some((life, index) => life.size !== list.lives[index]?.size);
  return { ...list, lives, todos, partial };
}

/** Replays the transcripts of each list that has a new or grown one. It changes nothing. */
export async function replayTranscripts(ctx: Context, options: ReplayOptions = {}): Promise<ReplayedTranscripts> {
  const inventory = takeInventory(ctx, []);
  const { reader } = inventory.linker;
  const { since } = options;
  const grown = reader.all().filter((one) => one.file.mtime >= (since ?? -Infinity) && !reader.isUnchanged(one));
  const sessions = reader.bySession(since !== undefined && grown.length === 0 ? [] : reader.all());
  const eligible = new Set((since === undefined ? sessions : reader.bySession(grown)).keys());
  const chosen = options.sessions?.length ? chooseNames(options.sessions, eligible) : eligible;
  const known = once(() => knownNames(ctx));
  const named = once(() => namedListsBySession(ctx, inventory, since === undefined && grown.length > 0));

  /** The list that a session's tasks go under. Once that is not its own id it stays, so that no task is recovered twice. */
  const listFor = (session: string, transcripts: readonly Transcript[]): string => {
    const before = transcripts.map((one) => reader.bookmarkOf(one)?.list).find(Boolean);
    const told = () => transcripts.map((one) => reader.headOf(one)?.teamName).find((name) => name && isListName(name));
    const team = teamListOf(session);
    const guess = () => before ?? told() ?? (!known().has(session) && known().has(team) ? team : session);
    const settled = (chosen.has(session) && options.as) || (before !== session && before);
    return settled || bindingOf(ctx.archive, session)?.list || named().get(session)?.name || guess();
  };
  const due = [...groupBy(sessions, ([session, transcripts]) => listFor(session, transcripts))].filter(
    ([name, members]) =>
      members.some(
        ([session, transcripts]) =>
          chosen.has(session) &&
          transcripts.some((one) => !reader.isUnchanged(one) || reader.bookmarkOf(one)?.list !== name),
      ),
  );

  const lists: ReplayedList[] = [];
  const megabytes = (bytes: number) => Math.round(bytes / 1e6);
  const total = sum(
    due.flatMap(([, members]) => members.flatMap(([, transcripts]) => transcripts)),
    ({ file }) => file.size,
  );
  for (const [name, members] of due) {
    if (!(await continueAfterBatch(ctx, 'Reading transcripts (MB)', megabytes(reader.bytesRead), megabytes(total))))
      break;
    const origin =
      members.map(([session]) => named().get(session)).find((list) => list?.name === name)?.origin ?? UNKNOWN_ORIGIN;
    const list = replayList(inventory, { name, origin }, new Map(members));
    const wasRecovered = members.some(([, transcripts]) => transcripts.some((one) => reader.bookmarkOf(one)?.list));
    lists.push(since === undefined || wasRecovered ? list : withoutHistory(list, since));
  }
  const { bytesRead, skippedRows, problems } = reader;
  return { lists, transcripts: sum([...sessions.values()], ({ length }) => length), bytesRead, skippedRows, problems };
}
