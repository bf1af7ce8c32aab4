import type { Problem } from './errors.ts';
import type { Generation } from './generation.ts';
import type { InspectedList, ListStat } from './list.ts';
import type { Filter, Removal } from './policy.ts';
import type { Reason } from './reasons.ts';
import type { TodoFile } from './todo-file.ts';

/** What the user asked for, beyond the policy. */
export interface Request extends Filter {
  names?: ReadonlySet<string> | undefined;
  olderThan?: number | undefined;
  delete?: boolean | undefined;
  saved?: SavedPlan | undefined;
}

/** What a saved plan showed, by list name, file name and generation id. Nothing else goes, and nothing that has changed. */
export interface SavedPlan {
  lists: ReadonlyMap<string, { action: Removal; fingerprint: string }>;
  todoFiles: ReadonlyMap<string, { fingerprint: string }>;
  erasures: ReadonlyMap<number, { fingerprint: string; withList: boolean; expired?: boolean | undefined }>;
  erasesCopies: boolean;
  erasedProject?: readonly string[] | undefined;
  savedAt?: number | undefined;
}

export interface ListRemoval {
  list: InspectedList;
  action: Removal;
  reason: Reason;
}

export type ListDecision = ListRemoval | { list: ListStat; action: 'keep'; reason: Reason };

export interface TodoDecision {
  todo: TodoFile;
  /** What becomes of the file itself. */
  action: 'keep' | Removal;
  reason: Reason;
  /** Its content is to be in the archive, whether or not the file goes. */
  copy: boolean;
  /** It is also written into `tasks/`, as a list. */
  install: boolean;
}

export interface ErasureDecision {
  generation: Generation;
  /** Set where only this task goes. */
  task?: { id: string; subject: string; erasesTitle: boolean } | undefined;
  /** Set where only this file goes, which is not a task. */
  file?: string;
  /** Set where only the versions with a later mtime go, and the record of the list stays. */
  copiedAfter?: number;
  action: 'keep' | 'erase';
  reason: Reason;
  /** A setting has it go, and no person has asked for that, so it stays a matter of this archive. */
  expired?: boolean | undefined;
  /** It goes together with the list of its name that is on disk, or not at all. */
  withList: boolean;
}

/** All that a command or a pass is to take away, and what it leaves, each with its reason. It is plain data. */
export interface Plan {
  readonly lists: readonly ListDecision[];
  readonly todoFiles: readonly TodoDecision[];
  readonly erasures: readonly ErasureDecision[];
  /** The lists that it deletes are forgotten too, with any copy that has been made since the plan. */
  readonly erasesCopies: boolean;
  /** The folders of a project that is forgotten as a whole. */
  readonly erasedProject?: readonly string[] | undefined;
  /** Set for a saved plan. What was made since then can still be recovered. */
  readonly savedAt?: number | undefined;
  /** The lists to be archived that hold forgotten tasks, which a pass erases once they have left the disk. */
  readonly holdingForgotten?: readonly string[];
  readonly problems: readonly Problem[];
}

/** A plan as it came out: the same entries, of which those that had to stay say `keep`, and why. */
export type Outcome = Plan;

export const EMPTY_PLAN: Plan = { lists: [], todoFiles: [], erasures: [], erasesCopies: false, problems: [] };

export const goes = (decision: { action: string }): boolean => decision.action !== 'keep';

export const isRemoval = (decision: ListDecision): decision is ListRemoval => goes(decision);

export const kept = <Decision extends { action: string }>(decision: Decision, reason: Reason) =>
  ({ ...decision, action: 'keep', reason }) as Omit<Decision, 'action'> & { action: 'keep'; reason: Reason };

export function erasure(generation: Generation, reason: Reason, obstacle?: Reason): ErasureDecision {
  return { generation, action: obstacle ? 'keep' : 'erase', reason: obstacle ?? reason, withList: false };
}

export const changesTodo = ({ todo, action, copy, install }: TodoDecision): boolean =>
  action !== 'keep' || install || (copy && !todo.archived);

export const changesAnything = ({ lists, todoFiles, erasures, erasedProject }: Plan): boolean =>
  lists.some(goes) || todoFiles.some(changesTodo) || erasures.some(goes) || erasedProject !== undefined;
