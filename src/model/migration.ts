import type { Problem } from './errors.ts';

export interface TodoDecision {
  file: string;
  list: string;
  content: 'empty' | 'new' | 'archived' | 'forgotten' | 'no-copy' | 'unreadable';
  tasks: number;
  /** It is also written into `tasks/`. */
  place: boolean;
  remove: boolean;
}

export interface Migration {
  files: TodoDecision[];
  problems: Problem[];
}
