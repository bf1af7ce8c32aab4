import { asText, isRecord } from '../model/collections.ts';
import { ignoringErrors, type Problem, problemWith } from '../model/errors.ts';
import { parseJson } from '../model/json.ts';
import { lineAround, lineBlocks, readRanges } from '../system/lines.ts';
import type { Files } from '../system/system.ts';
import { type Claude, projectOf } from './layout.ts';

const WINDOW = 64 * 1024;
const MAX_TITLE = 200;

/** Short needles, which are the fast ones, for `customTitle`, `aiTitle` and `lastPrompt`. */
const TITLE_NEEDLES = ['Title"', 'Prompt"'];

/**
 * The paths of the transcripts: those of sessions, or with `deep` those of subagents too. Links are not followed.
 * A folder that cannot be listed is added to `problems`.
 */
export function transcriptPaths({ sys, claudeDir }: Claude, deep: boolean, problems: Problem[] = []): string[] {
  const paths: string[] = [];
  const walk = (dir: string, depth: number) => {
    try {
      for (const entry of ignoringErrors(['ENOENT'], () => sys.fs.readdirSync(dir, { withFileTypes: true })) ?? []) {
        if (entry.isFile() && entry.name.endsWith('.jsonl')) paths.push(`${dir}/${entry.name}`);
        else if (entry.isDirectory() && (deep || depth === 0)) walk(`${dir}/${entry.name}`, depth + 1);
      }
    } catch (error) {
      problems.push(problemWith(dir, error));
    }
  };
  walk(`${claudeDir}/projects`, 0);
  return paths;
}

export const transcriptName = (path: string): string => path.slice(path.lastIndexOf('/') + 1, -'.jsonl'.length);

export const timeOf = (row: Record<string, unknown>): number | undefined =>
  Date.parse(asText(row.timestamp) ?? '') || undefined;

/** What the first rows of a transcript say. */
export interface Head {
  project?: string | undefined;
  sessionId?: string | undefined;
  teamName?: string | undefined;
  customTitle?: string | undefined;
  summary?: string | undefined;
  /** When the file's own session began. Older rows were copied in by a fork. */
  beganAt?: number | undefined;
}

const headBuffer = Buffer.allocUnsafe(16 * 1024);

/** Reads as far as the first row with a `cwd`; later rows follow the shell's `cd`. */
export function readHead(fs: Files, path: string): Head {
  const head: Head = {};
  for (const { bytes, oversized } of lineBlocks(fs, path, 0, headBuffer)) {
    for (let start = 0; !oversized && start < bytes.length; ) {
      const [, end] = lineAround(bytes, start);
      const row = parseJson(bytes.subarray(start, end));
      start = end + 1;
      if (!isRecord(row)) continue;
      if (row.type === 'queue-operation') head.beganAt ??= timeOf(row);
      if (isRecord(row.worktreeSession)) head.project ??= asText(row.worktreeSession.originalCwd);
      head.customTitle = asText(row.customTitle) ?? head.customTitle;
      head.summary ??= asText(row.summary);
      if (typeof row.cwd !== 'string') continue;
      head.project ??= projectOf(row.cwd);
      return { ...head, sessionId: asText(row.sessionId), teamName: asText(row.teamName) };
    }
  }
  return head;
}

/** The session's title. Title rows are written again as a session goes on, so the end is enough. Empty for none. */
export function readTitle(fs: Files, path: string, head: Head): string {
  const { size } = fs.statSync(path);
  const [tail = Buffer.alloc(0)] = readRanges(fs, path, [[Math.max(0, size - WINDOW), Math.min(size, WINDOW)]]);
  const last: Record<string, unknown> = { customTitle: head.customTitle };
  for (const needle of TITLE_NEEDLES) {
    for (let at = tail.indexOf(needle); at >= 0; ) {
      const [start, end] = lineAround(tail, at);
      const row = parseJson(tail.subarray(start, end));
      if (isRecord(row)) Object.assign(last, row);
      at = tail.indexOf(needle, end);
    }
  }
  const title = [last.customTitle, last.aiTitle, last.lastPrompt, head.summary].map(asText).find(Boolean);
  return (title ?? '').slice(0, MAX_TITLE).toWellFormed();
}
