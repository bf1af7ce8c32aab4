import { unique } from './collections.ts';
import { Failure } from './errors.ts';
import { fold } from './fold.ts';
import type { Closed, ShownTask } from './task.ts';
import { STATUSES } from './task.ts';

export interface FoundTask {
  handle: number;
  listId: number;
  number: number;
  status: string;
  changedAt: number;
  subject: string;
  closed: Closed | undefined;
}

export const SEARCH_STATUSES = [...STATUSES, 'open'] as const;

export interface TaskQuery {
  text?: string | undefined;
  /** The text is one phrase. */
  exact?: boolean | undefined;
  status?: readonly (typeof SEARCH_STATUSES)[number][] | undefined;
  since?: number | undefined;
  until?: number | undefined;
}

const MAX_WORDS = 100;

/** What must all be in a task or its session's name, folded. The longest comes first, since it rules out the most. */
export function wordsOf({ text = '', exact }: TaskQuery): string[] {
  const words = unique(exact ? [fold(text)] : fold(text).split(/\s+/)).filter(Boolean);
  if (words.length > MAX_WORDS)
    throw new Failure(`A search takes at most ${MAX_WORDS} words. Add --exact for a phrase.`, 'usage');
  return words.sort((a, b) => b.length - a.length);
}

export interface Matches {
  found: FoundTask[];
  /** Those beyond the limit too. */
  total: number;
  /** `label` is the name that `show` takes: with its generation, unless the bare name means that one. */
  lists: ReadonlyMap<number, { label: string; projects: readonly string[]; title?: string | undefined }>;
  words: readonly string[];
  taskOf(found: FoundTask): ShownTask | undefined;
}
