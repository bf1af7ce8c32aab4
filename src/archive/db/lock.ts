import path from 'node:path';
import type Database from 'better-sqlite3';
import { ArchiveFailure, isLocked } from './archive.ts';
import { makeDataDir, touchPrivate } from './data-dir.ts';
import { loadDriver } from './driver.ts';

export interface Lock {
  release(): void;
}

/**
 * Takes a lock that the kernel drops when its process dies: an exclusive transaction on a spare, empty SQLite file.
 * Undefined where another process still holds it after `waitMs`.
 */
export function takeLock(dataDir: string, name: 'remover' | 'daemon', waitMs: number): Lock | undefined {
  const file = path.join(dataDir, `${name}.lock`);
  const Driver = loadDriver();
  let db: Database.Database | undefined;
  try {
    makeDataDir(dataDir);
    touchPrivate(file);
    db = new Driver(file, { timeout: waitMs });
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return { release: () => db?.close() };
  } catch (error) {
    db?.close();
    if (isLocked(error)) return undefined;
    throw new ArchiveFailure(file, error);
  }
}
