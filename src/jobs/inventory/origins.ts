import { recordedOrigin } from '../../archive/generations.ts';
import { type Head, readHead, readTitle, transcriptName, transcriptPaths } from '../../claude/transcripts.ts';
import { groupBy, once, unique } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import { type Generation, isTeamList, type Origin, sessionOf, teamListOf } from '../../model/list.ts';
import type { Context } from '../context.ts';
import type { ListsInUse } from './lists-in-use.ts';

/** A transcript that has gone or cannot be read leaves a list's origin unknown, and that is all. */
const UNREAD = ['ENOENT', 'EACCES', 'EPERM', 'EIO'];

/** Finds the sessions, projects and title of lists. It lists the transcripts once, and reads each head once. */
export class Origins {
  inUse: ListsInUse;
  readonly #ctx: Context;
  readonly #heads = new Map<string, Head>();
  readonly #paths = once(() => new Map(transcriptPaths(this.#ctx, false).map((path) => [transcriptName(path), path])));
  readonly #byTeam = once(() => groupBy(this.#paths().keys(), teamListOf));
  #recorded = (name: string, dirId: string) => recordedOrigin(this.#ctx.archive, name, dirId);

  constructor(ctx: Context, inUse: ListsInUse) {
    this.#ctx = ctx;
    this.inUse = inUse;
  }

  /** Takes what the archive holds from a caller that has read it all, in place of asking list by list. */
  recall(generations: ReadonlyMap<string, readonly Generation[]>): void {
    this.#recorded = (name, dirId) => generations.get(name)?.findLast((one) => one.dirId === dirId);
  }

  transcriptOf(session: string): string | undefined {
    return this.#paths().get(session);
  }

  #head(path: string): Head {
    const head = this.#heads.get(path) ?? ignoringErrors(UNREAD, () => readHead(this.#ctx.sys.fs, path)) ?? {};
    this.#heads.set(path, head);
    return head;
  }

  #projectOf(session: string): string[] {
    const live = this.inUse.sessions.find(({ id }) => id === session)?.project;
    const path = live === undefined ? this.transcriptOf(session) : undefined;
    const project = path ? this.#head(path).project : live;
    return project ? [project] : [];
  }

  #ownSession(name: string): string | undefined {
    if (!isTeamList(name)) return sessionOf(name);
    const live = this.inUse.sessions.find(({ id }) => teamListOf(id) === name)?.id;
    const [only, another] = live ? [live] : (this.#byTeam().get(name) ?? []);
    return another ? undefined : only;
  }

  /** Where a list comes from. What the archive has recorded of the directory `dirId` is not looked up again. */
  of(name: string, dirId?: string): Origin {
    const known = dirId === undefined ? undefined : this.#recorded(name, dirId);
    const team = this.inUse.teams.find((candidate) => candidate.name === name);
    const bound = this.inUse.bindings.filter(({ list }) => list === name);
    const own = team?.leadSession ?? this.#ownSession(name);
    const projects = unique(
      known?.projects ?? [],
      team?.projects ?? [],
      bound.flatMap(({ project }) => project ?? []),
    );
    return {
      projects: projects.length === 0 && own ? this.#projectOf(own) : projects,
      sessions: unique(
        own ? [own] : [],
        known?.sessions ?? [],
        bound.map(({ session }) => session),
      ),
      title: known?.title,
    };
  }

  /** The origin with the title that its first transcript has now. */
  titled<Known extends Pick<Origin, 'sessions' | 'title'>>(origin: Known): Known {
    const path = origin.sessions.map((session) => this.transcriptOf(session)).find(Boolean);
    const title = path && ignoringErrors(UNREAD, () => readTitle(this.#ctx.sys.fs, path, this.#head(path)));
    return { ...origin, title: title ?? origin.title };
  }
}
