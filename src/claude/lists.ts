import type { Stats } from 'node:fs';
import { ABSENT, codeOf, Failure, ignoringErrors, messageOf } from '../model/errors.ts';
import type { FileCopy } from '../model/snapshot.ts';
import type { Entry, Stamped } from '../model/stamp.ts';
import { MTIME_GRAIN, namesIfUnchanged, stampOf } from '../model/stamp.ts';
import { taskIdOf } from '../model/task.ts';
import type { Moment } from '../model/time.ts';
import { lstatIfPresent, MIB, namesIn, readPlain, statIfPresent, whyNotReadable } from '../system/files.ts';
import { dirIdOf, type Files, moment, type System } from '../system/system.ts';
import { type Claude, isListName, LOCK_FILE, LOCK_STALE_MS, listDir, tasksDir, WATERMARK } from './layout.ts';

const MAX_LIST_FILES = 100_000;
const MAX_LIST_BYTES = 256 * MIB;

/** What a list holds, short of its bytes. */
export interface Scan extends Moment {
  path: string;
  dirId: string;
  dirMtime: number;
  /** As in `Stamped`. */
  listedAt: number | undefined;
  /** False where only some files were looked for. `missing` then has those that are not there. */
  whole: boolean;
  missing: string[];
  /** The files worth keeping. */
  entries: Entry[];
  /** Lock files and temporary files, which are not. */
  litter: string[];
  /** Of the directory and its `entries`. */
  stamp: string;
  /** Folders, lock folders included, parents first. */
  folders: string[];
  locks: Entry[];
  newestFile: number;
  problem: string | undefined;
  /** Something went or changed while it was being read. */
  shifted: boolean;
}

export function listNames(claude: Claude): string[] {
  try {
    return namesIn(claude.sys.fs, tasksDir(claude)).filter(isListName);
  } catch (error) {
    throw new Failure(`Cannot read ${tasksDir(claude)}: ${messageOf(error)}`);
  }
}

/** All that a scan needs of a directory's `lstat`. A `Stats` holds four dates, too much to keep for every list. */
export interface Dir {
  id: string;
  mtime: number;
  /** In whole microseconds, which pass through JSON unchanged. */
  ctime: number;
  symlink: boolean;
}

export const ctimeOf = (stats: Stats): number => Math.round(stats.ctimeMs * 1000);

const dirOf = (sys: System, stats: Stats): Dir => ({
  id: dirIdOf(sys, stats),
  mtime: stats.mtimeMs,
  ctime: ctimeOf(stats),
  symlink: stats.isSymbolicLink(),
});

const FINDER_FILE = '.DS_Store';

/** Whether Finder, and not a task, is what last changed a list's directory. */
export const isTouchedByFinder = (fs: Files, path: string, dirMtime: number): boolean =>
  (ignoringErrors([...ABSENT, 'EACCES', 'ELOOP'], () => lstatIfPresent(fs, `${path}/${FINDER_FILE}`))?.mtimeMs ?? 0) >
  dirMtime - MTIME_GRAIN;

const isLockFolder = (name: string) => /^(?:\.lock|\.highwatermark|[^/]*\.json)\.lock$/.test(name);
const isTemporary = (name: string) => name.includes('.tmp.') && /^[^/]+\.tmp\.\d+\.[0-9a-f]+$/.test(name);
const isLitter = (name: string, size: number) =>
  (name === LOCK_FILE && size === 0) || isTemporary(name) || name === FINDER_FILE;

/** Whether a name is one that comes and goes as Claude Code writes, and never holds anything to keep. */
export const isTransient = (name: string): boolean => isLockFolder(name) || isTemporary(name);

/** The task file that Claude Code is updating, where a name is its temporary file. */
export const fileBeingUpdated = (name: string): string | undefined => /^(\d+\.json)\.tmp\./.exec(name)?.[1];

function scanFolder(fs: Files, scan: Scan, prefix: string, only?: readonly string[]): void {
  const names = only ?? fs.readdirSync(prefix ? `${scan.path}/${prefix}` : scan.path);
  if (names.length + scan.entries.length + scan.folders.length > MAX_LIST_FILES) {
    throw new Error(`${scan.path} holds more than the limit of 100,000 files`);
  }
  for (const base of names) {
    const name = prefix + base;
    const stats = lstatIfPresent(fs, `${scan.path}/${name}`);
    if (!stats) {
      if (only) scan.missing.push(name);
      else if (name.includes('\uFFFD')) scan.problem ??= `${scan.path}/${name} has a name that is not UTF-8`;
      else scan.shifted = true;
      continue;
    }
    const entry = { name, size: stats.size, mtime: stats.mtimeMs, ctime: stats.ctimeMs, mode: stats.mode & 0o777 };
    if (name !== FINDER_FILE) scan.newestFile = Math.max(scan.newestFile, entry.mtime);
    if (stats.isDirectory()) {
      scan.folders.push(name);
      if (isLockFolder(name)) scan.locks.push(entry);
      else scanFolder(fs, scan, `${name}/`);
      continue;
    }
    const reason = whyNotReadable(stats);
    // A file that is not open to all is tried now, so that a plan can say if it cannot be read.
    if (reason) scan.problem ??= `${scan.path}/${name} ${reason}`;
    else if (isLitter(name, entry.size)) scan.litter.push(name);
    else if (stats.mode & 0o004 || readEntry(fs, scan, entry)) scan.entries.push(entry);
  }
}

/**
 * Lists a directory, or looks at `only` these files of it. Where it has not changed since it was `known`, the names come from
 * there, and its lock file is left out. What cannot be read is named in `problem`; nothing is thrown.
 */
export function scanList(sys: System, path: string, dir: Dir, only?: readonly string[], known?: Stamped): Scan {
  const { at, tick } = moment(sys);
  const scan: Scan = {
    at,
    tick,
    path,
    dirId: dir.id,
    dirMtime: dir.mtime,
    listedAt: undefined,
    whole: !only,
    missing: [],
    entries: [],
    stamp: '',
    litter: [],
    folders: [],
    locks: [],
    newestFile: 0,
    problem: undefined,
    shifted: false,
  };
  try {
    // A link may lead to any folder, of which only what Claude Code writes is ours to copy.
    const ofLink =
      dir.symlink && (only ?? sys.fs.readdirSync(path)).filter((name) => name === WATERMARK || taskIdOf(name));
    scanFolder(sys.fs, scan, '', ofLink || (only ?? namesIfUnchanged(dir, known)));
    scan.shifted ||= scan.whole && scan.missing.length > 0;
    const isPlain = scan.whole && scan.folders.length === 0 && scan.litter.every((name) => name === LOCK_FILE);
    if (isPlain && at - dir.ctime / 1000 > MTIME_GRAIN) scan.listedAt = dir.ctime;
    if (bytesIn(scan) > MAX_LIST_BYTES) throw new Error(`${path} holds more than the limit of 256 MiB`);
  } catch (error) {
    scan.entries = [];
    noteFailure(scan, error);
  }
  scan.stamp = stampOf(scan.dirId, scan.entries);
  return scan;
}

/** Scans what is at `path` now. Undefined unless that is a real directory. */
export function scanAt(sys: System, path: string): Scan | undefined {
  const stats = lstatIfPresent(sys.fs, path);
  return stats?.isDirectory() ? scanList(sys, path, dirOf(sys, stats)) : undefined;
}

/** The folder that a list is, or is a link to. */
export function dirAt(sys: System, path: string): Dir | undefined {
  const own = lstatIfPresent(sys.fs, path);
  const stats = own?.isSymbolicLink() ? ignoringErrors(['ELOOP', 'EACCES'], () => statIfPresent(sys.fs, path)) : own;
  return stats?.isDirectory() ? { ...dirOf(sys, stats), symlink: stats !== own } : undefined;
}

/** A name as it is spelt in `tasks/`, where the file system ignores letter case. */
export function asSpeltOnDisk(claude: Claude, name: string): string {
  const { fs, platform } = claude.sys;
  if (platform !== 'darwin' || !lstatIfPresent(fs, listDir(claude, name))?.isDirectory()) return name;
  return fs.realpathSync.native(listDir(claude, name)).replace(/.*\//s, '');
}

/** Scans a list for capture, also through a link. Undefined where none has this very name. */
export function scanNamed(claude: Claude, name: string, isListed = false, known?: Stamped): Scan | undefined {
  const dir = (isListed || asSpeltOnDisk(claude, name) === name) && dirAt(claude.sys, listDir(claude, name));
  return dir ? scanList(claude.sys, listDir(claude, name), dir, undefined, known) : undefined;
}

function noteFailure(scan: Scan, error: unknown): void {
  if ((ABSENT as readonly string[]).includes(codeOf(error))) scan.shifted = true;
  else scan.problem ??= messageOf(error);
}

export const bytesIn = (scan: Scan): number => scan.entries.reduce((total, entry) => total + entry.size, 0);

export const isBusy = (scan: Scan): boolean =>
  scan.locks.some((lock) => Math.abs(scan.at - lock.mtime) < LOCK_STALE_MS);

/** Reads one file of a scan. A failure, or a file that is no longer as it was scanned, is noted on the scan. */
export function readEntry(fs: Files, scan: Scan, entry: Entry): FileCopy | undefined {
  try {
    const { content, stats } = readPlain(fs, `${scan.path}/${entry.name}`);
    scan.shifted ||= stats.ctimeMs !== entry.ctime || stats.mtimeMs !== entry.mtime || content.length !== entry.size;
    return { name: entry.name, content, mtime: stats.mtimeMs, mode: entry.mode };
  } catch (error) {
    noteFailure(scan, error);
    return undefined;
  }
}
