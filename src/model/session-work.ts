/** What a session's transcript shows it to have done to tasks. It does not name their list. */
export interface SessionWork {
  session: string;
  created: readonly { id: string; subjects: ReadonlySet<string>; description: string; at: number }[];
  updates: readonly { id: string; status: string | undefined; at: number }[];
}

/** One version of a task in a list, with when it was written. */
export interface TaskTrace {
  id: string;
  subject: string;
  description: string;
  status: string;
  at: number;
}
