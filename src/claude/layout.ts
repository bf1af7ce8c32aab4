import { decode } from '../model/json.ts';
import { sha256 } from '../system/digest.ts';
import { readIfPossible, statIfPresent } from '../system/files.ts';
import type { System } from '../system/system.ts';

/** One Claude directory, on one machine. */
export interface Claude {
  sys: System;
  claudeDir: string;
}

export const tasksDir = ({ claudeDir }: Claude): string => `${claudeDir}/tasks`;
export const listDir = ({ claudeDir }: Claude, name: string): string => `${claudeDir}/tasks/${name}`;

export const WATERMARK = '.highwatermark';
const POINTER = '.session-list';
export const LOCK_FILE = '.lock';
export const LIST_LOCK = '.lock.lock';

/** Claude Code takes over a lock that has not been touched for this long. */
export const LOCK_STALE_MS = 10_000;

/** Whether a name can be a directory directly inside `tasks/`. Claude Code never starts one with a dot. */
export const isListName = (name: string): boolean => /^[^./\0][^/\0]*$/.test(name);

/** The project that a session started in `cwd` belongs to: for `claude --worktree`, the repository. */
export const projectOf = (cwd: string): string => cwd.replace(/[/\\]\.claude[/\\]worktrees[/\\].*/, '');

const purgeMarkers = ({ claudeDir }: Claude) => `${claudeDir}/state/deleted-transcripts`;

export const hasPurged = (claude: Claude): boolean => statIfPresent(claude.sys.fs, purgeMarkers(claude)) !== undefined;

/** When `claude purge` removed a session's transcript, if it did. */
export function purgedAt(claude: Claude, sessionId: string): number | undefined {
  return statIfPresent(claude.sys.fs, `${purgeMarkers(claude)}/${sha256(`${sessionId}.jsonl`)}`)?.mtimeMs;
}

/** The list that a list stands in for, after `/clear` in a team session. */
export function pointerIn(claude: Claude, name: string): string | undefined {
  const bytes = readIfPossible(claude.sys.fs, `${listDir(claude, name)}/${POINTER}`);
  const target = bytes && decode(bytes).trim();
  return target && isListName(target) ? target : undefined;
}
