import type { Bookmark } from '../../archive/notes/bookmarks.ts';
import { bindingOf } from '../../archive/notes/sessions.ts';
import { namedRecords } from '../../archive/read/generations.ts';
import { archivedPointer } from '../../archive/read/tasks.ts';
import { isListName, pointerIn, WATERMARK } from '../../claude/layout.ts';
import { listNames } from '../../claude/lists.ts';
import { workIn } from '../../claude/replay.ts';
import { readList } from '../../claude/snapshot.ts';
import type { TaskEvent } from '../../claude/task-rows.ts';
import { memoised, once, unique } from '../../model/collections.ts';
import { isTeamList, kindOf, teamListOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import { startedIn, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import { mayCopy } from '../../policy/rules.ts';
import { groupBySharedList, shellOf } from '../../policy/shared-lists.ts';
import type { Context } from '../context.ts';
import type { Evidence } from '../inventory/evidence.ts';
import { scanOf } from '../inventory/inspect.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { knownNames } from '../inventory/selection.ts';
import type { Transcript } from '../inventory/transcript-reader.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

export type NamedList = { name: string; origin: Origin };

/** The named lists that are on disk or in the archive, with the sessions that are known to have used them. */
function namedLists(ctx: Context, { origins, linker }: Evidence, exhaustive: boolean) {
  const archived = namedRecords(ctx.archive).map((record) => ({
    name: record.name,
    origin: exhaustive ? linker.linkArchived(record.id, record, record.activeAt, true) : record,
    // While it is on disk, its watermark says how much of it has been wiped.
    highId: record.leftAt === undefined || !record.dirId ? 0 : record.highId,
    activeAt: record.activeAt,
    wasOnDisk: record.source === 'disk' || record.dirId !== undefined,
  }));
  const names = listNames(ctx).filter((name) => kindOf(name) === 'named');
  const onDisk = takeInventory(ctx, names).lists.map((list) => {
    const scan = scanOf(ctx, list);
    const { watermark } = readList(ctx.sys.fs, list.name, {
      ...scan,
      entries: scan.entries.filter(({ name }) => name === WATERMARK),
    });
    const origin = linker.linkOnDisk(list.name, scan, origins.of(list.name, list.dirId), exhaustive);
    return { name: list.name, origin, highId: watermark?.id ?? 0, activeAt: watermark?.at ?? 0, wasOnDisk: true };
  });
  // A session that has used a list which may not be copied is taken for that list's.
  const rules = rulesOf(ctx);
  return [...archived, ...onDisk].sort(
    (a, b) => Number(mayCopy(b.name, b.origin, rules)) - Number(mayCopy(a.name, a.origin, rules)),
  );
}

/** The lists that a transcript's tasks were last recovered into, its session's own first. */
const listsIn = (bookmark: Bookmark | undefined): string[] => bookmark?.list.split('/').filter(Boolean) ?? [];

const namesBySession = (lists: readonly NamedList[]) =>
  new Map(lists.flatMap(({ name, origin }) => origin.sessions.map((session) => [session, name])));

/** Decides which list each call of a session went to. */
export class Placement {
  readonly #ctx: Context;
  readonly #evidence: Evidence;
  readonly #sessions: ReadonlyMap<string, Transcript[]>;
  /** What the user has said, and what the calls of several sessions have shown. */
  readonly #told: Map<string, string>;
  readonly #known = once(() => knownNames(this.#ctx));
  readonly #named: () => ReturnType<typeof namedLists>;
  readonly #namedBySession = once(() => namesBySession(this.#named().filter(({ wasOnDisk }) => wasOnDisk)));
  readonly #recoveredBySession = once(() => namesBySession(this.#named().filter(({ wasOnDisk }) => !wasOnDisk)));
  /** The teams that the calls read so far name. */
  readonly #teams = new Set<string>();

  constructor(
    ctx: Context,
    evidence: Evidence,
    sessions: ReadonlyMap<string, Transcript[]>,
    told: Map<string, string>,
    exhaustive: boolean,
  ) {
    this.#ctx = ctx;
    this.#evidence = evidence;
    this.#sessions = sessions;
    this.#told = told;
    this.#named = once(() => namedLists(ctx, evidence, exhaustive));
  }

  /** A session's transcripts, read. */
  readonly read = memoised((session: string) => {
    const read = this.#evidence.linker.reader.read(this.#sessions.get(session) ?? []);
    for (const { events } of read) for (const { team } of events) if (team) this.#teams.add(team);
    return read;
  });

  readonly #ownEvents = (session: string) =>
    this.read(session).flatMap(({ events }) => events.filter(({ team }) => !team));

  readonly #workOf = memoised((session: string) => workIn(session, this.#ownEvents(session)));

  /** What is recorded of the life of a named list that some sessions used. One that nothing ties to them can only be its latest. */
  originOf(name: string, sessions: readonly string[], isLatest: boolean): Origin {
    const lives = this.#named().filter((list) => list.name === name);
    const used = lives.findLast(({ origin }) => origin.sessions.some((session) => sessions.includes(session)));
    return (used ?? (isLatest ? lives.at(-1) : undefined))?.origin ?? UNKNOWN_ORIGIN;
  }

  /** The lists that an earlier run put a session's tasks in. */
  recordedFor(session: string): string[] {
    const { reader } = this.#evidence.linker;
    return unique(...(this.#sessions.get(session) ?? []).map((one) => listsIn(reader.bookmarkOf(one))));
  }

  /** What is known without reading a call. Once that is not the session's own id it stays, so that no task is recovered twice. */
  knownHome(session: string): string | undefined {
    const [before] = this.recordedFor(session);
    const told = this.#told.get(session) ?? (before === session ? undefined : before);
    const noted = told ?? (bindingOf(this.#ctx.archive, session)?.list || this.#namedBySession().get(session));
    if (noted) return noted;
    if (this.#known().has(session) && this.#evidence.linker.hasKnownList(session)) return session;
    const team = teamListOf(session);
    return this.#known().has(team)
      ? (pointerIn(this.#ctx, team) ?? archivedPointer(this.#ctx.archive, team) ?? team)
      : undefined;
  }

  /** The list of the calls that name no team. Undefined where nothing shows it. */
  #shownHome(session: string, visited = new Set<string>()): string | undefined {
    const known = this.knownHome(session);
    if (known || visited.has(session)) return known;
    const calls = this.read(session).flatMap(({ events }) => events);
    // What `recover --as` was told outlives the bookmarks. A team that was made by name is no session's own list.
    const recoveredAs = this.#recoveredBySession().get(session);
    if (recoveredAs && !calls.some(({ team }) => team === recoveredAs)) return recoveredAs;
    const ofTeammates = calls.find(({ agent, team }) => agent && team && isTeamList(team))?.team;
    if (ofTeammates || this.#teams.has(teamListOf(session))) return ofTeammates ?? teamListOf(session);
    // After a clear, only a team's list or a named one goes on with the tasks that were there.
    const first =
      this.#workOf(session).foreignIds.size > 0 &&
      this.#ownEvents(session).find(({ firstSession }) => firstSession)?.firstSession;
    if (!first || first === session || !isListName(first)) return undefined;
    return this.#shownHome(first, visited.add(session)) ?? (this.#sessions.has(first) ? teamListOf(first) : undefined);
  }

  /** A list of two projects is under the `delete` rule of neither, so timing alone joins no session to one across such a rule. */
  #isRuledAlike(session: string, { name, origin }: NamedList): boolean {
    const { origins } = this.#evidence;
    const rules = rulesOf(this.#ctx);
    const ofSession = origins.located(startedIn(origins.foldersOf(session)));
    return origin.projects.length === 0 || mayCopy(name, ofSession, rules) === mayCopy(name, origin, rules);
  }

  /** Joins the sessions that have no list to a wiped one that fits. Returns the groups that shared a list which nothing names. */
  placeTogether(sessions: readonly string[]): string[][] {
    for (const session of sessions) this.read(session);
    // The first session of a process learns its list from those that carried on with it.
    for (const session of sessions.filter((one) => !this.knownHome(one))) {
      const home = this.#shownHome(session);
      if (home && isTeamList(home)) this.#teams.add(home);
    }
    const homeless = sessions
      .filter((session) => !this.#shownHome(session) && this.#ownEvents(session).length > 0)
      .map((session) => ({ ...this.#workOf(session), project: this.#evidence.origins.foldersOf(session)[0] }));
    const shells = () => [
      ...new Map(this.#named().flatMap((list) => (list.highId > 0 ? [[list.name, list]] : []))).values(),
    ];
    return groupBySharedList(homeless).flatMap((group) => {
      const fitting = shellOf(group, shells());
      const shell = fitting && group.every(({ session }) => this.#isRuledAlike(session, fitting)) ? fitting : undefined;
      for (const { session } of shell ? group : []) this.#told.set(session, (shell as NamedList).name);
      return shell || group.length < 2 ? [] : [group.map(({ session }) => session)];
    });
  }

  readonly homeOf = memoised((session: string): { name: string; isKnown: boolean } => {
    const shown = this.#shownHome(session);
    return { name: shown ?? session, isKnown: shown !== undefined };
  });

  /** A named list wins over the team that every session has, and not over one that was made by name. */
  listOf(session: string, { team }: TaskEvent): string {
    const { name } = this.homeOf(session);
    return !team || (isTeamList(team) && kindOf(name) === 'named') ? name : team;
  }
}
