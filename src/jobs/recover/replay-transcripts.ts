import { bindingOf } from '../../archive/bindings.ts';
import { type Bookmark, bookmarkOf } from '../../archive/bookmarks.ts';
import { isListName } from '../../claude/layout.ts';
import { type Life, lastTodos, Replay } from '../../claude/replay.ts';
import { type TaskEvent, TaskRows } from '../../claude/task-rows.ts';
import { todoListName, todosToTasks } from '../../claude/todos.ts';
import { type Head, readHead, readTitle, transcriptName, transcriptPaths } from '../../claude/transcripts.ts';
import { groupBy, sum, unique } from '../../model/collections.ts';
import { type Problem, problemWith } from '../../model/errors.ts';
import { type Origin, sessionOf, teamListOf } from '../../model/list.ts';
import { chooseNames } from '../../policy/select.ts';
import { type Context, continueAfterBatch } from '../context.ts';
import { knownNames } from '../inventory/selection.ts';
import type { TodoList } from '../todos/todo-lists.ts';

export interface ReplayOptions {
  /** Session ids, or prefixes of them. By default, every session. */
  sessions?: readonly string[] | undefined;
  /** The named list that those sessions shared. */
  as?: string | undefined;
}

/** All that the transcripts which have changed say, before it is compared with the archive. */
export interface ReplayedTranscripts {
  lists: { name: string; origin: Origin; lives: Life[]; formerNames: string[] }[];
  todos: TodoList[];
  bookmarks: Map<string, Bookmark>;
  transcripts: number;
  bytesRead: number;
  skippedRows: number;
  sharedSessions: string[];
  problems: Problem[];
}

interface Transcript {
  path: string;
  session: string;
  /** Unset for a session's own transcript. */
  agent: string | undefined;
  file: Pick<Bookmark, 'size' | 'mtime' | 'inode'>;
  bookmark: Bookmark | undefined;
  /** Read only where the file has changed. */
  head: Head | undefined;
}

/** Fits in the processor's cache, so that each needle after the first reads from there. */
const SCAN_BYTES = 256 * 1024;

function findTranscripts(ctx: Context, problems: Problem[]): Transcript[] {
  return transcriptPaths(ctx, true, problems).flatMap((path) => {
    try {
      const { size, mtimeMs: mtime, ino: inode } = ctx.sys.fs.statSync(path);
      const name = transcriptName(path);
      const agent = name.startsWith('agent-') ? name.slice('agent-'.length) : undefined;
      const folder = path.slice(`${ctx.claudeDir}/projects/`.length).split('/').slice(1, -1)[0];
      const bookmark = bookmarkOf(ctx.archive, path);
      const unchanged = bookmark?.size === size && bookmark.mtime === mtime && bookmark.inode === inode;
      const head = unchanged ? undefined : readHead(ctx.sys.fs, path);
      const session = folder ?? (agent ? (head ?? readHead(ctx.sys.fs, path)).sessionId : name);
      if (!session || !isListName(session)) return [];
      return { path, session, agent: folder ? (agent ?? name) : agent, file: { size, mtime, inode }, bookmark, head };
    } catch (error) {
      problems.push(problemWith(path, error));
      return [];
    }
  });
}

/** The list that a session's tasks go under. Once chosen it stays, so that no task is recovered twice. */
function listFor(ctx: Context, session: string, files: readonly Transcript[], known: ReadonlySet<string>): string {
  const team = teamListOf(session);
  const told = files.map(({ head }) => head?.teamName).find((name) => name && isListName(name));
  const guess = !known.has(session) && known.has(team) ? team : session;
  return (
    files.find(({ bookmark }) => bookmark)?.bookmark?.list ?? bindingOf(ctx.archive, session)?.list ?? told ?? guess
  );
}

function rebuildList(
  ctx: Context,
  name: string,
  files: readonly Transcript[],
  buffer: Buffer,
  result: ReplayedTranscripts,
): void {
  const { fs } = ctx.sys;
  const seen = new Set<string>();
  const events: TaskEvent[][] = [];
  const origin: Origin = { projects: [], sessions: unique(files.map(({ session }) => session)) };
  const bookmarks = new Map<string, Bookmark>();
  // A session's own transcript comes first, since some subagents repeat its calls.
  for (const transcript of files.toSorted((a, b) => Number(Boolean(a.agent)) - Number(Boolean(b.agent)))) {
    const { path, session, agent, file, bookmark } = transcript;
    const head = transcript.head ?? readHead(fs, path);
    const rows = new TaskRows({ session, beganAt: head.beganAt });
    const grown = bookmark?.inode === file.inode && (bookmark.size < file.size || !transcript.head);
    if (grown) rows.recall(fs, path, bookmark.ranges);
    const readTo = rows.scan(fs, path, grown ? bookmark.readTo : 0, buffer);
    bookmarks.set(path, { ...file, list: name, readTo, ranges: rows.ranges });
    result.bytesRead += rows.bytesRead;
    result.skippedRows += rows.skipped;

    const own = rows.events.filter(({ key }) => !seen.has(key) && seen.add(key));
    events.push(own);
    const projects = head.project ? [head.project] : [];
    const title = agent || own.length === 0 ? undefined : readTitle(fs, path, head);
    if (!agent || origin.projects.length === 0) origin.projects = unique(origin.projects, projects);
    origin.title ||= title;
    const todos = lastTodos(own);
    if (!todos) continue;
    try {
      const tasks = todosToTasks(todos.items);
      result.todos.push({
        name: todoListName(session, agent),
        origin: { projects, sessions: [session], title },
        at: todos.at,
        tasks,
      });
    } catch {
      result.skippedRows++;
    }
  }
  const replay = new Replay();
  for (const event of events.flat().sort((a, b) => a.at - b.at)) replay.apply(event);
  const formerNames = unique(
    files.flatMap(({ bookmark }) => (bookmark && bookmark.list !== name ? bookmark.list : [])),
  );
  if (replay.lives.some((life) => life.size > 0)) result.lists.push({ name, origin, lives: replay.lives, formerNames });
  if (replay.shared && sessionOf(name)) result.sharedSessions.push(name);
  for (const [path, bookmark] of bookmarks) result.bookmarks.set(path, bookmark);
}

/** Replays the transcripts of each list that has a new or grown one. It changes nothing. */
export async function replayTranscripts(ctx: Context, options: ReplayOptions = {}): Promise<ReplayedTranscripts> {
  const problems: Problem[] = [];
  const transcripts = findTranscripts(ctx, problems);
  const sessions = groupBy(transcripts, ({ session }) => session);
  const chosen = options.sessions?.length
    ? chooseNames(options.sessions, new Set(sessions.keys()))
    : new Set(sessions.keys());
  const known = knownNames(ctx);
  const lists = groupBy(
    sessions,
    ([session, files]) => (chosen.has(session) && options.as) || listFor(ctx, session, files, known),
  );
  const due = [...lists]
    .map(([name, members]) => ({ name, files: members.flatMap(([, files]) => files) }))
    .filter(({ name, files }) =>
      files.some((one) => chosen.has(one.session) && (one.head || one.bookmark?.list !== name)),
    );

  const counts = { transcripts: transcripts.length, bytesRead: 0, skippedRows: 0 };
  const result: ReplayedTranscripts = {
    lists: [],
    todos: [],
    bookmarks: new Map(),
    sharedSessions: [],
    problems,
    ...counts,
  };
  const buffer = Buffer.allocUnsafe(SCAN_BYTES);
  const megabytes = (bytes: number) => Math.round(bytes / 1e6);
  const total = sum(due, ({ files }) => sum(files, ({ file }) => file.size));
  for (const { name, files } of due) {
    if (!(await continueAfterBatch(ctx, 'Reading transcripts (MB)', megabytes(result.bytesRead), megabytes(total))))
      break;
    try {
      rebuildList(ctx, name, files, buffer, result);
    } catch (error) {
      problems.push(problemWith(files[0]?.path ?? name, error));
    }
  }
  return result;
}
