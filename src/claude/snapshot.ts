import { greatest } from '../model/collections.ts';
import { decode } from '../model/json.ts';
import type { FileCopy, Snapshot } from '../model/snapshot.ts';
import { changedEntries, lastingStampOf } from '../model/stamp.ts';
import { SECOND } from '../model/time.ts';
import type { Files } from '../system/system.ts';
import { WATERMARK } from './layout.ts';
import { readEntry, type Scan } from './lists.ts';

/** How long an empty file may be one that Claude Code is about to write. */
export const SETTLE_MS = SECOND;

/** The highest id that these files show to have been issued, by Claude Code's own reckoning. */
export function highestId(files: readonly Pick<FileCopy, 'name' | 'content'>[]): number {
  return greatest(files, ({ name, content }) => {
    const number = name === WATERMARK ? /^\s*(\d+)/.exec(decode(content)) : /^(\d+)[^/]*\.json$/.exec(name);
    return Number.isSafeInteger(Number(number?.[1])) ? Number(number?.[1]) : 0;
  });
}

export interface ReadOptions {
  /** Leave out a file that is fresh and empty, since Claude Code creates a file before it writes it. */
  settle?: boolean;
  /** The stamp of what has been read before, which is not read again. */
  knownStamp?: string | undefined;
}

export function readList(fs: Files, name: string, scan: Scan, { settle, knownStamp }: ReadOptions = {}): Snapshot {
  const wanted = knownStamp === undefined ? scan.entries : changedEntries(scan, knownStamp);
  const read = wanted.flatMap((entry) => readEntry(fs, scan, entry) ?? []);
  const isUnwritten = (file: FileCopy) =>
    settle && file.content.length === 0 && Math.abs(scan.at - file.mtime) < SETTLE_MS;
  const files = read.filter((file) => !isUnwritten(file));
  const troubled = scan.shifted || scan.problem !== undefined;
  const partial = troubled || files.length < wanted.length;
  const watermark = read.find((file) => file.name === WATERMARK);
  // What a file's absence means depends on the watermark, so none is reported while that is being written.
  const reportsAbsence = !troubled && !(watermark && isUnwritten(watermark));
  return {
    at: scan.at,
    tick: scan.tick,
    name,
    dirId: scan.dirId,
    dirMtime: scan.dirMtime,
    files,
    listing: reportsAbsence && scan.whole ? scan.entries.map((entry) => entry.name) : undefined,
    missing: reportsAbsence ? scan.missing : [],
    highId: highestId(files),
    watermark: watermark && { id: highestId([watermark]), at: watermark.mtime },
    stamp: scan.whole && !partial ? lastingStampOf(scan) : undefined,
    listedAt: scan.listedAt,
    partial,
  };
}
