import type { Progress, State } from './list.ts';
import type { Kind } from './list-name.ts';
import type { Origin } from './origin.ts';
import type { Source } from './task.ts';

export type LeftBy = 'taskkeeper' | 'sweep' | 'claude-purge' | 'overwritten';

/** One life of a list's name, in the archive. */
export interface Generation extends Origin, Progress {
  /** Its row in this archive. */
  id: number;
  /** Never reused, and the same in any archive that it is copied to. */
  uid: string;
  name: string;
  generation: number;
  /** The archive has another generation of its name. */
  hasNamesakes: boolean;
  source: Source;
  kind: Kind;
  state: State;
  /** How many of its tasks are open. */
  open: number;
  /** As in `InspectedList`. */
  endsUnseen: number;
  firstSubject: string | undefined;
  highId: number;
  activeAt: number;
  dirId: string | undefined;
  /** Undefined while it was on disk when last seen. */
  leftAt: number | undefined;
  leftBy: LeftBy | undefined;
  purgeNoticedAt: number | undefined;
  /** The other machine that it was imported from. */
  machine: string | undefined;
  /** False where a rule forbade the copy, and there is only a record of where the list comes from. */
  copied: boolean;
}

/** The generation that a bare name means: one with tasks, on disk or from it, before others; then the newest. */
export function defaultGeneration(generations: readonly Generation[]): Generation | undefined {
  if (generations.length < 2) return generations[0];
  const rank = (one: Generation) =>
    4 * Number(one.total > 0) + 2 * Number(one.leftAt === undefined) + Number(one.source === 'disk');
  // An import gets the next number, however old it is.
  const newer = (a: Generation, b: Generation) =>
    ((a.machine ?? b.machine) ? b.activeAt - a.activeAt : 0) || b.generation - a.generation;
  return generations.toSorted((a, b) => rank(b) - rank(a) || newer(a, b))[0];
}

/** `label` is the name that `show` takes: with its generation, unless the bare name means this one. */
export type LabelledGeneration = Generation & { label: string };
