import { ArchiveFailure } from '../../archive/db/archive.ts';
import type { Bookmark } from '../../archive/notes/bookmarks.ts';
import { bookmarkOf } from '../../archive/notes/bookmarks.ts';
import { isListName } from '../../claude/layout.ts';
import { TaskRows } from '../../claude/task-rows.ts';
import { ownerByPath, teamOfAgent, transcriptName, transcriptPaths } from '../../claude/transcript-files.ts';
import { readHead } from '../../claude/transcripts.ts';
import { memoised, once } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { problemWith } from '../../model/errors.ts';
import type { Context } from '../context.ts';

/** Fits in the processor's cache, so that each needle after the first reads from there. */
const SCAN_BYTES = 256 * 1024;

export interface Transcript {
  path: string;
  /** Unset for a session's own transcript. */
  agent: string | undefined;
  file: Pick<Bookmark, 'size' | 'mtime' | 'inode'>;
  /** When it was last written or put there. */
  ctime: number;
}

/** Reads the task events of transcripts, each once, and only from where an earlier run left off. */
export class TranscriptReader {
  readonly problems: Problem[] = [];
  bytesRead = 0;
  /** How many rows of each transcript were damaged or not understood. */
  readonly skipped = new Map<string, number>();
  readonly #ctx: Context;
  readonly #buffer = once(() => Buffer.allocUnsafe(SCAN_BYTES));

  constructor(ctx: Context) {
    this.#ctx = ctx;
  }

  /** Gives undefined for a transcript that cannot be read, and notes why. */
  #attempt<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (error instanceof ArchiveFailure) throw error;
      this.problems.push(problemWith(path, error));
      return undefined;
    }
  }

  readonly all = once((): Transcript[] =>
    transcriptPaths(this.#ctx, true, this.problems).flatMap((path) => {
      const stats = this.#attempt(path, () => this.#ctx.sys.fs.statSync(path));
      if (!stats) return [];
      const file = { size: stats.size, mtime: stats.mtimeMs, inode: stats.ino };
      return { path, agent: ownerByPath(this.#ctx, path).agent, file, ctime: stats.ctimeMs };
    }),
  );

  readonly headOf = memoised(({ path }: Transcript) => this.#attempt(path, () => readHead(this.#ctx.sys.fs, path)));

  readonly bookmarkOf = memoised(({ path }: Transcript) => bookmarkOf(this.#ctx.archive, path));

  noteSkipped(path: string, rows: number): void {
    if (rows > 0) this.skipped.set(path, (this.skipped.get(path) ?? 0) + rows);
  }

  isUnchanged(transcript: Transcript): boolean {
    const { size, mtime, inode } = this.bookmarkOf(transcript) ?? {};
    return size === transcript.file.size && mtime === transcript.file.mtime && inode === transcript.file.inode;
  }

  /** Transcripts by session, the session's own first, since some subagents repeat its calls. */
  bySession(transcripts: readonly Transcript[]): Map<string, Transcript[]> {
    const ownerOf = (one: Transcript) =>
      ownerByPath(this.#ctx, one.path).session ??
      this.headOf(one)?.sessionId ??
      (one.agent ? '' : transcriptName(one.path));
    const sessions = Map.groupBy(
      transcripts.toSorted((a, b) => Number(Boolean(a.agent)) - Number(Boolean(b.agent))),
      ownerOf,
    );
    return new Map([...sessions].filter(([session]) => isListName(session)));
  }

  readonly #rowsOf = memoised((transcript: Transcript) => {
    const { fs } = this.#ctx.sys;
    const { path, file, agent } = transcript;
    const head = this.headOf(transcript);
    const [session = ''] = this.bySession([transcript]).keys();
    const rows = new TaskRows({
      session,
      beganAt: head?.beganAt,
      agent,
      team: head?.teamName ?? (agent && teamOfAgent(fs, path)),
    });
    const bookmark = this.bookmarkOf(transcript);
    const grown = bookmark?.inode === file.inode && (bookmark.size < file.size || this.isUnchanged(transcript));
    const readTo =
      head &&
      this.#attempt(path, () => {
        if (grown) rows.recall(fs, path, bookmark.ranges);
        return rows.scan(fs, path, grown ? bookmark.readTo : 0, this.#buffer());
      });
    this.bytesRead += rows.bytesRead;
    this.noteSkipped(path, rows.skipped);
    return readTo === undefined ? undefined : { events: rows.events, readTo, ranges: rows.ranges };
  });

  /** The events of each transcript that can be read, without those that one before it has, and where to go on from. */
  read(transcripts: readonly Transcript[]) {
    const seen = new Set<string>();
    return transcripts.flatMap((transcript) => {
      const rows = this.#rowsOf(transcript);
      return rows
        ? { ...rows, transcript, events: rows.events.filter(({ key }) => !seen.has(key) && seen.add(key)) }
        : [];
    });
  }
}
