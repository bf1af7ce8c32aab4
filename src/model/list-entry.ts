import type { Problem } from './errors.ts';
import type { Kind, LeftBy, Progress, State } from './list.ts';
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
  /** For a list on disk: what a purge would do now, and when, how and by which rule it expires. */
  fate?: {
    action: ListDecision['action'];
    reason: Reason;
    expiresAt: number | undefined;
    removal: Removal;
    rule: number | undefined;
  };
  left?: { at: number; by: LeftBy | undefined; source: Source; machine?: string | undefined };
}

export interface Pinned {
  pinned: readonly string[];
  /** Those that are in the archive only. */
  offDisk: string[];
  ceilingDays: number | undefined;
  /** A daemon is there to go on refreshing them. */
  watched: boolean;
  problems: Problem[];
}
