import { greatest } from '../model/collections.ts';
import { decode } from '../model/json.ts';
import type { FileCopy, Snapshot } from '../model/list.ts';
import { SECOND } from '../model/time.ts';
import type { Files } from '../system/system.ts';
import { WATERMARK } from './layout.ts';
import { MTIME_GRAIN, readEntry, type Scan, stampOf } from './lists.ts';

/** How long an empty file may be one that Claude Code is about to write. */
export const SETTLE_MS = SECOND;

/** The highest id that these files show to have been issued, by Claude Code's own reckoning. */
export function highestId(files: readonly Pick<FileCopy, 'name' | 'content'>[]): number {
  return greatest(files, ({ name, content }) => {
    const number = name === WATERMARK ? /^\s*(\d+)/.exec(decode(content)) : /^(\d+)[^/]*\.json$/.exec(name);
    return Number.isSafeInteger(Number(number?.[1])) ? Number(number?.[1]) : 0;
  });
}

/**
 * Reads the files of a scan. With `settle`, a file that is fresh and empty is left out, since Claude Code creates
 * a file before it writes it.
 */
export function readList(fs: Files, name: string, scan: Scan, settle = false): Snapshot {
  const files: FileCopy[] = [];
  let fresh = false;
  for (const entry of scan.entries) {
    const file = readEntry(fs, scan, entry);
    if (!file) continue;
    const age = Math.abs(scan.at - file.mtime);
    fresh ||= age < MTIME_GRAIN;
    if (!settle || file.content.length > 0 || age >= SETTLE_MS) files.push(file);
  }
  const partial = scan.shifted || scan.problem !== undefined || files.length < scan.entries.length;
  return {
    at: scan.at,
    tick: scan.tick,
    name,
    dirId: scan.dirId,
    files,
    highId: highestId(files),
    activeAt: scan.newestFile || scan.dirMtime,
    stamp: fresh || partial ? undefined : stampOf(scan),
    partial,
  };
}
