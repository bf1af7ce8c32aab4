import { asText, isRecord, unique } from '../model/collections.ts';
import { parseJson } from '../model/json.ts';
import { lineAround, lineBlocks, readRanges } from '../system/lines.ts';
import type { Files } from '../system/system.ts';
import { projectOf } from './layout.ts';

const WINDOW = 64 * 1024;
const MAX_TITLE = 200;

export const timeOf = (row: Record<string, unknown>): number | undefined =>
  Date.parse(asText(row.timestamp) ?? '') || undefined;

/** What the first rows of a transcript say. */
export interface Head {
  project?: string | undefined;
  sessionId?: string | undefined;
  /** Set for a teammate in a process of its own. */
  teamName?: string | undefined;
  customTitle?: string | undefined;
  aiTitle?: string | undefined;
  /** Summaries, by the id of the row that each sums up. Most are of other sessions. */
  summaries?: Map<string, string>;
  /** Where the session started, before a worktree is taken for its repository. */
  cwd?: string | undefined;
  firstRowAt?: number | undefined;
  /** When the file's own session began. Older rows were copied in by a fork. */
  beganAt?: number | undefined;
}

const headBuffer = Buffer.allocUnsafe(16 * 1024);

/** Reads as far as the first row with a `cwd`; later rows follow the shell's `cd`. */
export function readHead(fs: Files, path: string): Head {
  const head: Head = {};
  for (const { bytes, oversized } of lineBlocks(fs, path, 0, headBuffer)) {
    for (let start = 0; !oversized && start < bytes.length;) {
      const [, end] = lineAround(bytes, start);
      const row = parseJson(bytes.subarray(start, end));
      start = end + 1;
      if (!isRecord(row)) continue;
      head.firstRowAt ??= timeOf(row);
      if (row.type === 'queue-operation') head.beganAt ??= timeOf(row);
      if (isRecord(row.worktreeSession)) head.project ??= asText(row.worktreeSession.originalCwd);
      head.customTitle = asText(row.customTitle) ?? head.customTitle;
      head.aiTitle = asText(row.aiTitle) ?? head.aiTitle;
      if (typeof row.summary === 'string' && typeof row.leafUuid === 'string') {
        head.summaries = (head.summaries ?? new Map()).set(row.leafUuid, row.summary);
      }
      if (typeof row.cwd !== 'string') continue;
      head.project ??= projectOf(row.cwd);
      return {
        ...head,
        cwd: row.cwd,
        sessionId: asText(row.sessionId),
        teamName: row.agentName === undefined ? undefined : asText(row.teamName),
      };
    }
  }
  return head;
}

/** The rows that hold `needle`, with where each starts. */
function* rowsWith(bytes: Buffer, needle: string): Generator<[row: Record<string, unknown>, start: number]> {
  for (let at = bytes.indexOf(needle); at >= 0;) {
    const [start, end] = lineAround(bytes, at);
    const row = parseJson(bytes.subarray(start, end));
    if (isRecord(row)) yield [row, start];
    at = bytes.indexOf(needle, end);
  }
}

const wholeFile = (fs: Files, path: string) => lineBlocks(fs, path, 0, Buffer.allocUnsafe(4 * WINDOW));

/** The latest summary that is of a row in this very transcript. */
function ownSummary(fs: Files, path: string, summaries: ReadonlyMap<string, string>): string | undefined {
  let own: string | undefined;
  for (const { bytes } of wholeFile(fs, path)) {
    for (const [, id = ''] of bytes.toString('latin1').matchAll(/"uuid": ?"([^"]*)"/g)) own = summaries.get(id) ?? own;
  }
  return own;
}

/**
 * The session's name, its AI title or its own summary; empty for none. It is never a prompt, which may hold secrets.
 * Title rows are written again as a session goes on, so the end is enough.
 */
export function readTitle(fs: Files, path: string, head: Head): string {
  const { size } = fs.statSync(path);
  const [tail = Buffer.alloc(0)] = readRanges(fs, path, [[Math.max(0, size - WINDOW), Math.min(size, WINDOW)]]);
  let { customTitle, aiTitle } = head;
  for (const [row] of rowsWith(tail, 'Title"')) {
    customTitle = asText(row.customTitle) ?? customTitle;
    aiTitle = asText(row.aiTitle) ?? aiTitle;
  }
  const title = customTitle || aiTitle || (head.summaries && ownSummary(fs, path, head.summaries));
  return (title ?? '').slice(0, MAX_TITLE).toWellFormed();
}

/** Claude Code cuts a longer folder name here, and adds a hash. */
const MAX_FOLDER_NAME = 200;

/**
 * The folders that a session has made tasks in. One that was moved has its transcript in another project's folder, and
 * belongs to the project that it left only if it had made a task there.
 */
export function readProjects(fs: Files, path: string, { project, cwd }: Head): string[] {
  if (project === undefined || cwd === undefined) return project === undefined ? [] : [project];
  const folderName = path.split('/').at(-2)?.slice(0, MAX_FOLDER_NAME);
  if (folderName === cwd.replace(/[^A-Za-z0-9]/g, '-').slice(0, MAX_FOLDER_NAME)) return [project];
  const projects = [project];
  let firstTask = Infinity;
  for (const { bytes, offset } of wholeFile(fs, path)) {
    const call = bytes.indexOf(' created successfully');
    if (call >= 0) firstTask = Math.min(firstTask, offset + call);
    for (const [{ relocatedCwd }, start] of rowsWith(bytes, 'relocatedCwd"')) {
      if (typeof relocatedCwd !== 'string') continue;
      if (offset + start < firstTask) projects.length = 0;
      projects.push(projectOf(relocatedCwd));
    }
  }
  return unique(projects);
}

/** The session that a fork's last copied row is from. */
export function readForkParent(fs: Files, path: string, session: string): string | undefined {
  let parent: string | undefined;
  for (const { bytes } of wholeFile(fs, path)) {
    for (const [, id] of bytes.toString('latin1').matchAll(/[{,]"requestSessionId": ?"([\w-]+)"/g))
      if (id !== session) parent = id;
  }
  return parent;
}
