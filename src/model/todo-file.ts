import type { Matchable } from './list.ts';

/** A file in the legacy `todos/` folder, as the planner sees it. `name` is the list that it becomes. */
export interface TodoFile extends Matchable {
  readonly file: string;
  readonly mtime: number;
  /** Changes whenever the file does. */
  readonly fingerprint: string;
  /** A `forgotten` file holds only what was erased from the archive. An `unknown` one was read, and is not a todo list. */
  readonly content: 'empty' | 'todos' | 'forgotten' | 'unknown' | 'unreadable';
  readonly tasks: number;
  readonly pinned: boolean;
  readonly live: boolean;
  /** The archive holds this very content. */
  readonly archived: boolean;
  /** Its session has a list in `tasks/`, or has had one. */
  readonly hasList: boolean;
}
