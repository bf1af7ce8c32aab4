import type { Archive } from '../db/archive.ts';

export const FLAG = 'scrub';

/** Notes, in the transaction that erases something of a name, that `scrub` has work to do. */
export function noteErasure(archive: Archive, name: string): void {
  archive.run('INSERT OR IGNORE INTO flags (name) VALUES (?)', `${FLAG} ${name}`);
}

export const pendingFlags = (archive: Archive) =>
  archive.column<string>('SELECT name FROM flags WHERE name GLOB ?', `${FLAG}*`);

export const needsScrub = (archive: Archive): boolean => pendingFlags(archive).length > 0;
