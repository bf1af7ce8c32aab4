import { SECOND } from './time.ts';

/** What a session's transcript shows it to have done to tasks. It does not name their list. */
export interface SessionWork {
  session: string;
  created: readonly { id: string; subjects: ReadonlySet<string>; description: string; at: number }[];
  updates: readonly { id: string; status: string | undefined; at: number }[];
  /** The ids that it needed and did not create, each with when. */
  foreignIds: ReadonlyMap<string, number>;
  /** The subjects of the tasks that it saw in a snapshot and did not create, by id. */
  seenSubjects: ReadonlyMap<string, string>;
}

/** One version of a task in a list, with when it was written. */
export interface TaskTrace {
  id: string;
  subject: string;
  description: string;
  status: string;
  at: number;
}

/** A call's result is logged within this time of its write to the list. */
export const LOG_DELAY = 5 * SECOND;
