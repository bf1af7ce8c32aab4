import { Failure } from '../model/errors.ts';
import { globMatcher, isGlob } from '../model/glob.ts';

/** The names that can be chosen. Asking for one may cost much less than going through all. */
export type Names = Pick<ReadonlySet<string>, 'has'> & Iterable<string>;

const noSuchList = (name: string) => `No list is named "${name}". "taskkeeper list" shows them all.`;

function byPrefix(prefix: string, known: Names, allowPrefixes: boolean, whenUnknown: typeof noSuchList): string {
  const lower = prefix.toLowerCase();
  const starting = [...known].filter((name) => name.toLowerCase().startsWith(lower));
  const whole = starting.filter((name) => name.length === prefix.length);
  const [first, second] = whole.length > 0 ? whole : starting;
  if (first === undefined) throw new Failure(whenUnknown(prefix));
  if (second !== undefined) {
    const some = starting.slice(0, 5).join(', ') + (starting.length > 5 ? ', …' : '');
    throw new Failure(`"${prefix}" could mean ${starting.length} lists: ${some}. Give more of the name.`, 'usage');
  }
  if (!allowPrefixes) throw new Failure(`With --yes, give the whole name. Did you mean ${first}?`, 'usage');
  return first;
}

/** The names that patterns choose: each is a whole name, a glob or a unique prefix, tried in that order. */
export function chooseNames(
  patterns: readonly string[],
  known: Names,
  allowPrefixes = true,
  whenUnknown = noSuchList,
): Set<string> {
  return new Set(
    patterns.flatMap((pattern) => {
      if (known.has(pattern)) return pattern;
      if (pattern.trim() === '') throw new Failure('The name of a list cannot be empty.', 'usage');
      if (isGlob(pattern)) return [...known].filter(globMatcher(pattern));
      return byPrefix(pattern, known, allowPrefixes, whenUnknown);
    }),
  );
}

/** Splits `NAME@2`, unless a list has that very name. */
export function splitGeneration(text: string, known: Names): { pattern: string; generation?: number } {
  const [, pattern, generation] = (!known.has(text) && /^(.+)@(\d+)$/s.exec(text)) || [];
  return pattern ? { pattern, generation: Number(generation) } : { pattern: text };
}
