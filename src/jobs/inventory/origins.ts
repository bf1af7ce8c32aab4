import type { Binding } from '../../archive/notes/sessions.ts';
import { bindingOf, bindingsTo, hasBindings } from '../../archive/notes/sessions.ts';
import { recordedOrigins } from '../../archive/rows/origins.ts';
import { transcriptName, transcriptPaths } from '../../claude/transcript-files.ts';
import type { Head } from '../../claude/transcripts.ts';
import { readHead, readProjects, readTitle } from '../../claude/transcripts.ts';
import { repositoryOf } from '../../config/projects.ts';
import { memoised, once } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import { isTeamList, sessionOf, teamListOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import { located, mergeOrigins, startedIn, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import type { Context } from '../context.ts';
import type { ListsInUse } from './lists-in-use.ts';
import { readListsInUse } from './lists-in-use.ts';

/** A transcript that has gone or cannot be read leaves a list's origin unknown, and that is all. */
export const UNREAD = ['ENOENT', 'EACCES', 'EPERM', 'EIO'];

/** Finds the sessions, projects and title of lists. It lists the transcripts once, and reads each head once. */
export class Origins {
  inUse: ListsInUse;
  readonly #ctx: Context;
  readonly #paths = once(() => new Map(transcriptPaths(this.#ctx, false).map((path) => [transcriptName(path), path])));
  readonly #byTeam = once(() => Map.groupBy(this.#paths().keys(), teamListOf));
  readonly #head = memoised(
    (path: string): Head => ignoringErrors(UNREAD, () => readHead(this.#ctx.sys.fs, path)) ?? {},
  );
  readonly #projectsIn = memoised(
    (path: string) => ignoringErrors(UNREAD, () => readProjects(this.#ctx.sys.fs, path, this.#head(path))) ?? [],
  );
  readonly #repositoryOf = memoised((folder: string) => repositoryOf(this.#ctx.sys.fs, folder));
  readonly #hasBindings = once(() => hasBindings(this.#ctx.archive));

  constructor(ctx: Context, inUse = readListsInUse(ctx)) {
    this.#ctx = ctx;
    this.inUse = inUse;
  }

  get sessionsWithTranscripts(): string[] {
    return [...this.#paths().keys()];
  }

  transcriptOf(session: string): string | undefined {
    return this.#paths().get(session);
  }

  /** The origin with its worktrees counted as their repositories, unless this process may not look. */
  located(origin: Origin): Origin {
    return this.#ctx.staysOutOfProjects ? origin : located(origin, this.#repositoryOf);
  }

  #bindingOf(session: string): Binding | undefined {
    return this.#hasBindings() ? bindingOf(this.#ctx.archive, session) : undefined;
  }

  /** Where a session ran, by the first that can say: what the hook noted, its process, its transcript. */
  foldersOf(session: string): readonly string[] {
    const noted = this.#bindingOf(session)?.project;
    const folder = noted ?? this.inUse.sessions.find(({ id }) => id === session)?.project;
    if (folder !== undefined) return [folder];
    const path = this.transcriptOf(session);
    return path ? this.#projectsIn(path) : [];
  }

  #sessionOfTeam(name: string): string | undefined {
    if (!isTeamList(name)) return undefined;
    const live = this.inUse.sessions.find(({ id }) => teamListOf(id) === name)?.id;
    const [only, another] = live ? [live] : (this.#byTeam().get(name) ?? []);
    return another ? undefined : only;
  }

  /** The sessions that the hook has seen using a list: those that are live, or were after the name's last life. */
  #boundTo(name: string, since: number): Binding[] {
    const live = this.inUse.bindings.filter(({ list }) => list === name);
    if (!this.#hasBindings() || sessionOf(name)) return live;
    return [...live, ...bindingsTo(this.#ctx.archive, name).filter(({ seenAt }) => seenAt > since)];
  }

  /** A session's lists are all of one project, so one that was recorded speaks for the next, and for its todos. */
  #ofOwnSession(name: string, session: string, recorded: Origin | undefined): Origin {
    const known =
      recorded?.projects.length || name === session
        ? recorded
        : recordedOrigins(this.#ctx.archive, session, undefined).newest;
    if (known?.projects.length) return { ...known, title: undefined };
    const folders = this.foldersOf(session);
    return folders.length > 0
      ? { ...startedIn(folders), assignedAt: this.#bindingOf(session)?.assignedAt }
      : UNKNOWN_ORIGIN;
  }

  /** Where a list comes from. `indexed` is what the archive has of its directory, where the caller has read that. */
  of(name: string, dirId?: string, indexed?: Origin): Origin {
    const recorded = indexed ? undefined : recordedOrigins(this.#ctx.archive, name, dirId);
    let origin = indexed ?? recorded?.own ?? UNKNOWN_ORIGIN;
    const team = this.inUse.teams.find((candidate) => candidate.name === name);
    const bound = this.#boundTo(name, recorded?.earlierEndedAt ?? Infinity);
    const own = team?.leadSession ?? sessionOf(name) ?? this.#sessionOfTeam(name);
    const sessions = [...(own ? [own] : []), ...bound.map(({ session }) => session)];
    const folders = [...(team?.projects ?? []), ...bound.flatMap(({ project }) => project ?? [])];
    if (folders.length > 0 || sessions.some((session) => !origin.sessions.includes(session))) {
      origin = mergeOrigins(origin, startedIn(folders, sessions));
    }
    const ofSession =
      own && origin.projects.length === 0 ? this.#ofOwnSession(name, own, recorded?.newest) : UNKNOWN_ORIGIN;
    return this.located(ofSession.projects.length > 0 ? mergeOrigins(origin, ofSession) : origin);
  }

  /** The title that the first of an origin's transcripts has now. Undefined where none can be read. */
  titleOf({ sessions }: Origin): string | undefined {
    const path = sessions.map((session) => this.transcriptOf(session)).find(Boolean);
    return path && ignoringErrors(UNREAD, () => readTitle(this.#ctx.sys.fs, path, this.#head(path)));
  }

  /** The origin with that title, and with any project that a session has been moved to. */
  withTranscript(origin: Origin): Origin {
    const title = this.titleOf(origin);
    if (title === undefined) return origin;
    const moved = origin.sessions.flatMap((session) => {
      const path = this.transcriptOf(session);
      return path ? this.#projectsIn(path).filter((folder) => folder !== this.#head(path).project) : [];
    });
    return this.located(mergeOrigins(origin, { ...startedIn(moved), title }));
  }

  /** All that can be told at once of where a list on disk comes from. */
  ofDirectory(name: string, dirId: string): Origin {
    return this.withTranscript(this.of(name, dirId));
  }
}
