import nodeFs, { type Stats } from 'node:fs';
import { isRecord } from '../model/collections.ts';
import { ABSENT, codeOf, ignoringErrors } from '../model/errors.ts';
import { decode, parseJson } from '../model/json.ts';
import type { Files } from './system.ts';

export const MIB = 1024 * 1024;

/** No file that taskkeeper reads whole may be larger. */
export const MAX_FILE_BYTES = 16 * MIB;

/** Non-blocking, so that a FIFO which has taken a file's place cannot hang us. */
const NO_LINKS = nodeFs.constants.O_RDONLY | nodeFs.constants.O_NOFOLLOW | nodeFs.constants.O_NONBLOCK;

/** Reads a regular file without following a link, and gives the stats of the very file that was read. */
export function readPlain(fs: Files, path: string): { content: Buffer; stats: Stats } {
  const fd = fs.openSync(path, NO_LINKS);
  try {
    const stats = fs.fstatSync(fd);
    const reason = whyNotReadable(stats);
    if (reason) throw new Error(`${path} ${reason}`);
    const content = Buffer.allocUnsafe(stats.size);
    let length = 0;
    for (let got = 1; got > 0 && length < content.length; length += got) {
      got = fs.readSync(fd, content, length, content.length - length, length);
    }
    return { content: length < content.length ? content.subarray(0, length) : content, stats };
  } finally {
    fs.closeSync(fd);
  }
}

const IF_PRESENT = { throwIfNoEntry: false } as const;

export const lstatIfPresent = (fs: Files, path: string) => fs.lstatSync(path, IF_PRESENT);

/** Asks first whether the folder is there: a thrown error costs ten times as much, and many never are. */
export const namesIn = (fs: Files, dir: string): string[] =>
  (lstatIfPresent(fs, dir) && ignoringErrors(['ENOENT'], () => fs.readdirSync(dir))) ?? [];

export const statIfPresent = (fs: Files, path: string) => ignoringErrors(ABSENT, () => fs.statSync(path, IF_PRESENT));

/** The same where a folder above it may be closed to us. */
export const statIfVisible = (fs: Files, path: string) => ignoringErrors(['EACCES'], () => statIfPresent(fs, path));

/** Why a file must not be read whole, if there is a reason. */
export function whyNotReadable(stats: Stats, maxBytes = MAX_FILE_BYTES): string | undefined {
  if (!stats.isFile())
    return stats.isSymbolicLink() ? 'is a symbolic link, and links are never followed' : 'is not a regular file';
  return stats.size > maxBytes ? `is over the limit of ${maxBytes / MIB} MiB` : undefined;
}

/** Reads a settings-like file, through links. Undefined where there is none. */
export function readSmall(fs: Files, path: string, maxBytes = MAX_FILE_BYTES): Buffer | undefined {
  const stats = statIfPresent(fs, path);
  const reason = stats && whyNotReadable(stats, maxBytes);
  if (reason) throw Object.assign(new Error(`it ${reason}`), { code: 'EINVAL' });
  return stats && ignoringErrors(ABSENT, () => fs.readFileSync(path));
}

/** The same for a file that is worth having only if it can be read. */
export const readIfPossible = (fs: Files, path: string): Buffer | undefined =>
  ignoringErrors(['EACCES', 'EINVAL'], () => readSmall(fs, path));

/** The fields of such a file. It has none unless it holds a JSON object. */
export function fieldsIn(fs: Files, path: string): Record<string, unknown> {
  const bytes = readIfPossible(fs, path);
  const fields = bytes && parseJson(bytes);
  return isRecord(fields) ? fields : {};
}

export function readText(fs: Files, path: string): string | undefined {
  const bytes = readSmall(fs, path);
  return bytes && decode(bytes);
}

/** Removes many files, or many empty directories, at once on the thread pool. Resolves to those that stayed. */
export function removeAll(fs: Files, call: 'unlink' | 'rmdir', paths: readonly string[]): Promise<Map<string, Error>> {
  return new Promise((resolve) => {
    const failed = new Map<string, Error>();
    let left = paths.length;
    if (left === 0) resolve(failed);
    for (const path of paths) {
      fs[call](path, (error) => {
        if (error && codeOf(error) !== 'ENOENT') failed.set(path, error);
        if (--left === 0) resolve(failed);
      });
    }
  });
}
