import { SECOND } from './time.ts';

/** The coarsest timestamps of a file system in use. */
export const MTIME_GRAIN = 2 * SECOND;

/** What `lstat` tells of a file in a list. */
export interface Entry {
  name: string;
  size: number;
  mtime: number;
  ctime: number;
  mode: number;
}

/** A directory's identity and files at the time `at`. */
export interface Listing {
  at: number;
  dirId: string;
  entries: readonly Entry[];
  stamp: string;
}

/** No path inside a list holds this. */
const SEPARATOR = '//';

/** In two small integers, since printing a fraction takes several times as long. */
export const micros = (ms: number): string => `${Math.trunc(ms / 1e6)}.${Math.trunc((ms % 1e6) * 1000)}`;

const fromMicros = (text: string) =>
  text
    .split('.')
    .map(Number)
    .reduce((high, low) => high * 1e6 + low / 1000);

/** A further write could leave such a file's times the same, so they vouch for nothing. */
const isTooFresh = ({ mtime }: Entry, at: number): boolean => Math.abs(at - mtime) < MTIME_GRAIN;

const entryStamp = ({ name, size, mtime, ctime }: Entry) => `${name}/${size}/${micros(mtime)}/${micros(ctime)}`;

/** Differs between two listings where the directory is another, or a file has changed. */
export const stampOf = (dirId: string, entries: readonly Entry[], stampOfEntry = entryStamp): string =>
  [dirId, ...entries.map(stampOfEntry)].join(SEPARATOR);

/** The stamp to keep beside the bytes that were read. A file that was too fresh matches no later listing. */
export function lastingStampOf({ at, dirId, entries, stamp }: Listing): string {
  const marked = (entry: Entry) => entryStamp(entry) + (isTooFresh(entry, at) ? '?' : '');
  return entries.some((entry) => isTooFresh(entry, at)) ? stampOf(dirId, entries, marked) : stamp;
}

/** The one test of whether a list is as it was last read: for the inventory, capture and the watcher. */
export const isUnchanged = ({ stamp }: Listing, lastingStamp: string | undefined): boolean => stamp === lastingStamp;

/** The files of a changed list that have to be read. */
export function changedEntries({ dirId, entries }: Listing, lastingStamp = ''): readonly Entry[] {
  const [knownDir, ...files] = lastingStamp.split(SEPARATOR);
  const known = new Set(knownDir === dirId ? files : []);
  return entries.filter((entry) => !known.has(entryStamp(entry)));
}

/** What the archive has of a list's last whole look. */
export interface Stamped {
  stamp: string | undefined;
  /** The directory's ctime, while it had no file but those of the stamp and Claude Code's lock file. */
  listedAt: number | undefined;
}

/** The names in a directory, where they cannot have changed since it was stamped. Its files still can have. */
export function namesIfUnchanged(dir: { id: string; ctime: number }, known: Stamped | undefined): string[] | undefined {
  if (known?.stamp === undefined || known.listedAt !== dir.ctime) return undefined;
  const { stamp } = known;
  const names: string[] = [];
  for (let at = stamp.indexOf(SEPARATOR); at >= 0; at = stamp.indexOf(SEPARATOR, at)) {
    at += SEPARATOR.length;
    names.push(stamp.slice(at, stamp.indexOf('/', at)));
  }
  return (names.length > 0 ? stamp.startsWith(dir.id + SEPARATOR) : stamp === dir.id) ? names : undefined;
}

/** The size and mtime that a stamp has for each file. */
export function filesInStamp(stamp: string): Map<string, { size: number; mtime: number }> {
  const files = stamp.split(SEPARATOR).map((text) => /^(.*)\/(\d+)\/([-\d.]+)\/[^/]*$/s.exec(text));
  return new Map(
    files.flatMap((file) =>
      file ? [[file[1] as string, { size: Number(file[2]), mtime: fromMicros(file[3] as string) }]] : [],
    ),
  );
}
