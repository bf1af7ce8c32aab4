import { Failure } from './errors.ts';

export const GLOB_LIMIT = 'may have 255 characters and 5 of "*" at most';

/** Each further `*` multiplies the time that a failing match can take. */
export const isWithinLimit = (glob: string): boolean => glob.length <= 255 && glob.split(/\*+/).length <= 6;

/** A test for names. Only `*`, `?`, `[abc]` and `{a,b}` are special. */
export function globMatcher(glob: string): (name: string) => boolean {
  if (!isWithinLimit(glob)) throw new Failure(`A pattern ${GLOB_LIMIT}: ${glob}`, 'usage');
  const literal = glob.replace(/[()|+^$"]/g, '\\$&').replace(/\*+/g, '*');
  // Loaded on first use: most commands are given no glob.
  const picomatch: typeof import('picomatch/posix.js') = require('picomatch/posix.js');
  const matches = picomatch(literal, { nonegate: true, noextglob: true, dot: true });
  return (name) => matches(name);
}
