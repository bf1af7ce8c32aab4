import type { Problem } from './errors.ts';
import type { Generation, LeftBy } from './generation.ts';
import type { Progress, State } from './list.ts';
import type { Kind } from './list-name.ts';
import type { ListDecision } from './plan.ts';
import type { Removal } from './policy.ts';
import type { Reason } from './reasons.ts';
import type { Source } from './task.ts';

export interface ListEntry {
  name: string;
  kind: Kind;
  state: State;
  projects: readonly string[];
  onDisk: boolean;
  archived: boolean;
  generations: number;
  title: string | undefined;
  progress: Progress;
  activeAt: number;
  /** One of the two is set, but for a name that is only pinned. */
  fate?: Fate | undefined;
  left?: Leaving | undefined;
}

/** Of a list on disk: what a purge would do now, and when, how and by which rule it expires. */
export interface Fate {
  action: ListDecision['action'];
  reason: Reason;
  expiresAt: number | undefined;
  removal: Removal;
  rule: number | undefined;
}

/** How a list came to be in the archive only. */
export interface Leaving {
  at: number;
  by: LeftBy | undefined;
  source: Source;
  machine: string | undefined;
}

export const leavingOf = ({ leftAt, activeAt, leftBy, source, machine }: Generation): Leaving => ({
  at: leftAt ?? activeAt,
  by: leftBy,
  source,
  machine,
});

export interface Pinned {
  pinned: readonly string[];
  /** Those that are in the archive only. */
  offDisk: string[];
  ceilingDays: number | undefined;
  /** A daemon is there to go on refreshing them. */
  watched: boolean;
  problems: Problem[];
}
