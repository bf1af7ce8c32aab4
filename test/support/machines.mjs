import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { preload } from './package.mjs';
import { Sandbox } from './sandbox.mjs';

/** A second sandbox with a host name of its own, whose clock is `ahead` by some milliseconds. It goes with `box`. */
export function otherMachine(box, ahead = 0) {
  const other = new Sandbox();
  box.cleanups.push(() => other.remove());
  preload(other, `require('node:os').hostname = () => 'laptop'; ${clockAhead(ahead)}`);
  return other;
}

/** Source for `preload` that moves the clock. */
export const clockAhead = (milliseconds) => `{ const { now } = Date; Date.now = () => now() + ${milliseconds}; }`;

/** Exports one sandbox's archive into another's home, and returns the file's path. */
export function exportTo(box, from) {
  from.json('export', '--to', `${box.home}/other.db`);
  return `${box.home}/other.db`;
}

/** Copies all lists to another sandbox with their times, those of the folders too. */
export function copyLists(from, to) {
  fs.mkdirSync(to.claude, { recursive: true });
  execFileSync('cp', ['-a', from.tasks, to.claude]);
}

/** Puts an export of one sandbox's archive in place as that of another machine, and returns that machine. */
export function seededFrom(box) {
  const other = otherMachine(box);
  fs.mkdirSync(other.data, { recursive: true });
  fs.renameSync(exportTo(other, box), other.archive);
  return other;
}
