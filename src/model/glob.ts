import picomatch from 'picomatch/posix.js';
import { Failure } from './errors.ts';

const MAX_PATTERN = 255;
/** Each further `*` multiplies the time that a failing match can take. */
const MAX_WILDCARDS = 5;

export const GLOB_LIMIT = `may have ${MAX_PATTERN} characters and ${MAX_WILDCARDS} of "*" at most`;

export const isWithinLimit = (glob: string): boolean =>
  glob.length <= MAX_PATTERN && glob.split(/\*+/).length <= MAX_WILDCARDS + 1;

export const isGlob = (text: string): boolean => /[*?[{]/.test(text);

/** A test for names or paths. Only `*`, `**`, `?`, `[abc]` and `{a,b}` are special. */
export function globMatcher(glob: string): (name: string) => boolean {
  if (!isWithinLimit(glob)) throw new Failure(`A pattern ${GLOB_LIMIT}: ${glob}`, 'usage');
  const literal = glob.replace(/[()|+^$"]/g, '\\$&').replace(/\*{3,}/g, '**');
  const matches = picomatch(literal, { nonegate: true, noextglob: true, dot: true });
  return (name) => matches(name);
}
