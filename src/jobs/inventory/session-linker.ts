import { bindingOf } from '../../archive/notes/sessions.ts';
import { namedRecords, recordsOf, wasOnDisk } from '../../archive/read/generations.ts';
import { diskVersionsOf } from '../../archive/read/tasks.ts';
import { LOCK_FILE, listDir } from '../../claude/layout.ts';
import { type Scan, scanNamed } from '../../claude/lists.ts';
import { workIn } from '../../claude/replay.ts';
import { readList } from '../../claude/snapshot.ts';
import { greatest, memoised, once } from '../../model/collections.ts';
import { ignoringErrors } from '../../model/errors.ts';
import { kindOf, teamListOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import { hasPlaced, mergeOrigins, startedIn, UNKNOWN_ORIGIN } from '../../model/origin.ts';
import type { SessionWork, TaskTrace } from '../../model/session-work.ts';
import { LOG_DELAY } from '../../model/session-work.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { parseTask } from '../../model/task.ts';
import { sessionsBehind } from '../../policy/link-sessions.ts';
import { lstatIfPresent, namesIn } from '../../system/files.ts';
import type { Context } from '../context.ts';
import { type Origins, UNREAD } from './origins.ts';
import { TranscriptReader } from './transcript-reader.ts';

/** A named list whose sessions are wanted. */
export interface Unlinked {
  origin: Origin;
  /** When it was last written to. */
  changedAt: number;
  /** The versions of its files that are known. */
  versions(): readonly FileCopy[];
}

/** A session, with the times of its transcripts' first row and last change. */
type Candidate = { session: string; began: number; ended: number };

const runningAt = (traces: readonly TaskTrace[], candidates: readonly Candidate[]) =>
  candidates.filter(({ began, ended }) => traces.some(({ at }) => began <= at + LOG_DELAY && at <= ended + LOG_DELAY));

function tracesIn(versions: readonly FileCopy[]): TaskTrace[] {
  return versions.flatMap(({ name, content, mtime }) => {
    const task = parseTask(name, content);
    return task
      ? { id: task.id, subject: task.subject, description: task.description, status: task.status, at: mtime }
      : [];
  });
}

/** Ties named lists to the sessions that used them, which no transcript says outright, by the tasks that they made. */
export class SessionLinker {
  readonly reader: TranscriptReader;
  readonly #ctx: Context;
  readonly #origins: Origins;
  readonly #transcriptsBySession = once(() => this.reader.bySession(this.reader.all()));
  /** The project of each session that has used a named list which is in only one. */
  readonly #soleProjects = once(
    () =>
      new Map(
        namedRecords(this.#ctx.archive).flatMap(({ projects, worktrees, unlocated, sessions }) =>
          projects.length === 1
            ? sessions.map((session): [string, Origin] => [session, { projects, worktrees, unlocated, sessions: [] }])
            : [],
        ),
      ),
  );

  constructor(ctx: Context, origins: Origins) {
    this.#ctx = ctx;
    this.#origins = origins;
    this.reader = new TranscriptReader(ctx);
  }

  readonly #hasOwnList = memoised(
    (session: string): boolean =>
      lstatIfPresent(this.#ctx.sys.fs, listDir(this.#ctx, session)) !== undefined ||
      wasOnDisk(this.#ctx.archive, session),
  );

  /** Whether a session is known to have used some list: its own, its team's, or one that the hook named. */
  readonly hasKnownList = memoised((session: string): boolean => {
    const { archive, sys } = this.#ctx;
    const team = teamListOf(session);
    if (this.#hasOwnList(session)) return true;
    // A team's list is made at the start, whichever list its sessions then use.
    const teamFiles = ignoringErrors([...UNREAD, 'ENOTDIR'], () => namesIn(sys.fs, listDir(this.#ctx, team))) ?? [];
    return (
      teamFiles.some((name) => name !== LOCK_FILE) ||
      wasOnDisk(archive, team, true) ||
      Boolean(bindingOf(archive, session)?.list)
    );
  });

  readonly #workOf = memoised((session: string) => {
    const transcripts = this.#transcriptsBySession().get(session) ?? [];
    return workIn(
      session,
      this.reader.read(transcripts).flatMap(({ events }) => events),
    );
  });

  /** What a session made that its own list does not have, on disk or in the archive. */
  #workBeyondOwnList(session: string): SessionWork {
    const { archive, sys } = this.#ctx;
    const scan = scanNamed(this.#ctx, session);
    const own = tracesIn([
      ...(scan ? readList(sys.fs, session, scan).files : []),
      ...recordsOf(archive, session).flatMap(({ id }) => diskVersionsOf(archive, id)),
    ]);
    const byId = Map.groupBy(own, ({ id }) => id);
    const work = this.#workOf(session);
    const created = work.created.filter(
      ({ id, subjects }) => !byId.get(id)?.some(({ subject }) => subjects.has(subject)),
    );
    return { ...work, created, updates: [] };
  }

  /** Of some sessions, those whose transcripts have news, and began before the list last changed. */
  #candidates({ origin, changedAt }: Unlinked, counts: (session: string) => boolean): Candidate[] {
    const news = this.reader.all().filter(({ ctime }) => ctime >= (origin.linkedUpTo ?? 0));
    return [...this.reader.bySession(news)].flatMap(([session, transcripts]) => {
      if (!counts(session)) return [];
      const began = Math.min(...transcripts.map((one) => this.reader.headOf(one)?.firstRowAt ?? 0));
      const ended = greatest(transcripts, ({ file }) => file.mtime);
      return began <= changedAt + LOG_DELAY ? { session, began, ended } : [];
    });
  }

  /** The sessions with no known list that wrote the traces. */
  #writers(list: Unlinked, traces: () => TaskTrace[], exhaustive: boolean): string[] {
    const candidates = this.#candidates(list, (session) => !this.hasKnownList(session));
    if (candidates.length === 0) return [];
    const among = (some: readonly Candidate[]) =>
      sessionsBehind(
        traces(),
        some.map(({ session }) => this.#workOf(session)),
      );
    const nearby = among(exhaustive ? candidates : runningAt(traces(), candidates));
    return (nearby.makerMissing ? among(candidates) : nearby).sessions;
  }

  /** The sessions that made what `writers` did not, after being resumed with the list's name in place of their own list. */
  #resumedWriters(list: Unlinked, traces: () => TaskTrace[], writers: readonly string[]): string[] {
    const since = list.origin.linkedUpTo ?? 0;
    if (list.changedAt < since || this.reader.all().length === 0) return [];
    const made = new Set(writers.flatMap((session) => this.#workOf(session).created.map(({ id }) => id)));
    const unexplained = traces().filter(({ id, at }) => !made.has(id) && at >= since);
    if (unexplained.length === 0) return [];
    const running = runningAt(unexplained, this.#candidates(list, this.#hasOwnList));
    return sessionsBehind(
      unexplained,
      running.map(({ session }) => this.#workBeyondOwnList(session)),
    ).sessions;
  }

  /**
   * The origin with the sessions that transcripts show, and their projects. Only sessions that were running at one of
   * the list's writes are read, unless `exhaustive`, or they show that there were others.
   */
  link(list: Unlinked, exhaustive = false): Origin {
    const linkedUpTo = this.#ctx.sys.now() - LOG_DELAY;
    const searched = exhaustive ? { ...list, origin: UNKNOWN_ORIGIN } : list;
    const traces = once(() => tracesIn(list.versions()));
    const writers = this.#writers(searched, traces, exhaustive);
    const sessions = [...writers, ...this.#resumedWriters(searched, traces, writers)];
    const found = sessions.flatMap((session) => (hasPlaced(list.origin, session) ? [] : this.#projectOf(session)));
    const origin = this.#origins.located(
      [{ projects: [], sessions, linkedUpTo }, ...found].reduce(mergeOrigins, list.origin),
    );
    return sessions.length > 0 && !origin.title ? this.#origins.withTranscript(origin) : origin;
  }

  /** What is recorded comes first, since a transcript may name the project by a path from before a move. */
  #projectOf(session: string): Origin {
    const recorded = this.#soleProjects().get(session);
    if (recorded) return recorded;
    const [first] = this.#transcriptsBySession().get(session) ?? [];
    const folders = this.#origins.foldersOf(session);
    // Only a subagent's transcript may be left.
    const ofSubagent = folders.length === 0 && first && this.reader.headOf(first)?.project;
    return startedIn(ofSubagent ? [ofSubagent] : folders);
  }

  /** The same for a list on disk, where it is a named one that has changed since it was last linked. */
  linkOnDisk(name: string, scan: Scan, origin: Origin, exhaustive = false): Origin {
    if (kindOf(name) !== 'named') return origin;
    const changedAt = greatest(scan.entries, ({ mtime }) => mtime);
    if (!exhaustive && changedAt <= (origin.linkedUpTo ?? 0)) return origin;
    return this.link(
      { origin, changedAt, versions: () => readList(this.#ctx.sys.fs, name, { ...scan }).files },
      exhaustive,
    );
  }

  /** The same for a generation in the archive. */
  linkArchived(id: number, origin: Origin, activeAt: number, exhaustive = false): Origin {
    return this.link(
      { origin, changedAt: activeAt, versions: () => diskVersionsOf(this.#ctx.archive, id) },
      exhaustive,
    );
  }
}
