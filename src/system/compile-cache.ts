import fs from 'node:fs';
import nodeModule from 'node:module';
import os from 'node:os';
import path from 'node:path';

const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

/** Whether no other user but root can rename or replace what this user has in `dir`, or `dir` itself. */
function protectsEntries(dir: string, user: number): boolean {
  const { uid, mode } = fs.lstatSync(dir);
  if (uid !== user && uid !== 0) return false;
  if (mode & WRITABLE_BY_OTHERS && !(mode & STICKY)) return false;
  return dir === path.dirname(dir) || protectsEntries(path.dirname(dir), user);
}

/**
 * Makes a folder under `tmp` that only `user` can write, since Node runs what it finds there. Undefined where there can
 * be none, or where it would be inside `home`, in which a command that only looks creates nothing.
 */
export function privateCacheDir(tmp: string, home: string, user: number): string | undefined {
  const parent = fs.realpathSync.native(tmp);
  const insideHome = path.relative(fs.realpathSync.native(home), parent).split(path.sep)[0] !== '..';
  if (insideHome || !protectsEntries(parent, user)) return undefined;
  const dir = path.join(parent, `taskkeeper-compile-cache-${user}`);
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(dir);
  return stats.isDirectory() && stats.uid === user && !(stats.mode & WRITABLE_BY_OTHERS) ? dir : undefined;
}

/** Has Node keep the compiled form of the modules that load from now on. Never fails. */
export function enableCompileCache(): void {
  if (!process.geteuid) return;
  try {
    const dir = privateCacheDir(os.tmpdir(), os.homedir(), process.geteuid());
    if (dir) nodeModule.enableCompileCache(dir);
  } catch {
    // Whatever is wrong with the temporary folder, the command only starts a little later.
  }
}
