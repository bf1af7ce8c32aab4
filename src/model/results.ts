import type { Problem } from './errors.ts';
import type { Generation, Kind, LeftBy, Progress, State } from './list.ts';
import type { Decision, Period, Reason } from './plan.ts';
import type { Run } from './run.ts';
import type { ShownTask, Source, Task } from './task.ts';

export interface Totals {
  file: string;
  exists: boolean;
  lists: number;
  tasks: number;
  bytes: number;
}

export interface Saved {
  fromWipes: number;
  fromSweeps: number;
  recovered: number;
}

export interface Captured {
  lists: number;
  copied: number;
  versions: number;
  /** Lists that a `delete` rule keeps out of the archive. */
  uncopied: number;
  problems: Problem[];
}

export interface PurgePlan {
  period: Period;
  decisions: readonly Decision[];
  /** What `--delete` erases from the archive besides the directories that go. Undefined without it. */
  erasure?: Erasure | undefined;
  problems: Problem[];
}

export interface Erasure {
  generations: Generation[];
  /** The folders of the project that is being erased. */
  project?: readonly string[] | undefined;
  todoFiles: string[];
  /** What was chosen but stays in the archive. */
  left: { name: string; reason: Reason }[];
}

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
  /** For a list on disk: what a purge would do now, and when it expires. */
  fate?: { action: Decision['action']; reason: Reason; expiresAt: number | undefined };
  left?: { at: number; by: LeftBy | undefined; source: Source };
}

export interface Change {
  at: number;
  file: string;
  source: Source;
  /** `created`, `changed`, `written` (not a task that parses), or how the file went. */
  event: string;
  task?: Task | undefined;
  fields?: string[];
}

export interface ShownList {
  generation: Generation;
  others: Generation[];
  onDisk: boolean;
  tasks: ShownTask[];
  otherFiles: string[];
  /** Those among them that are named as tasks, and of which no version parses. */
  unparsed: string[];
  history?: Change[];
}

export interface FoundTask {
  handle: number;
  listId: number;
  number: number;
  status: string;
  changedAt: number;
  subject: string;
}

export interface Matches {
  found: FoundTask[];
  /** Those beyond the limit too. */
  total: number;
  /** `label` is the name that `show` takes: with its generation, unless the bare name means that one. */
  lists: ReadonlyMap<number, { label: string; projects: string[] }>;
  taskOf(found: FoundTask): ShownTask | undefined;
}

export interface Restored {
  name: string;
  from: string;
  /** The id that each task had, and has now. */
  tasks: { from: string; id: string; subject: string }[];
  alreadyThere: number;
  /** Claude Code wipes it when it is opened. */
  finished: boolean;
  project: string | undefined;
  resumable: boolean;
  /** A running session uses it. */
  live: boolean;
}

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

export interface Recovery {
  lists: { name: string; project: string | undefined; title: string | undefined; tasks: number }[];
  tasks: number;
  beyondRecovery: number;
  transcripts: number;
  bytesRead: number;
  skippedRows: number;
  /** Sessions whose calls show that they shared a named list. */
  sharedSessions: string[];
  problems: Problem[];
}

/** What a daemon last wrote of itself. */
export interface Heartbeat {
  pid: number;
  procStart: string | undefined;
  claudeDir: string;
  startedAt: number;
  /** When everything on disk was last known to be in the archive. */
  capturedAt?: number;
  nextPassAt?: number;
  stopped: boolean;
  /** Lists that are polled, because the system has no more watches to give. */
  polled: number;
  captureError?: string;
  configError?: string;
}

export interface CaptureHealth {
  state: 'working' | 'failing' | 'other-directory' | 'down' | 'plugin-only' | 'never';
  daemon: Heartbeat | undefined;
  hookAt: number | undefined;
}

export interface Expiring extends ListEntry {
  unfinished: readonly string[];
}

export interface Status {
  claudeDir: string;
  capture: CaptureHealth;
  period: Period | undefined;
  settingsError: string | undefined;
  lists: Record<State, number> & { total: number; pinned: number; live: number };
  expiring: Expiring[];
  archive: Totals;
  saved: Saved;
  purgedByClaude: { name: string; tasks: number; forgetAt: number | undefined }[];
  todoFiles: number;
  lastPass: Run | undefined;
}

export interface Report {
  since: number;
  until: number;
  status: Status;
  runs: Run[];
  saved: Saved;
  /** `week` is the Monday that starts it, in local time. */
  finished: { project: string | undefined; week: string; tasks: number }[];
  bytesOnDisk: number;
  /** For the HTML page only: the lists that hold tasks. */
  lists?: (ListEntry & { tasks: ShownTask[] })[];
}

export interface Finding {
  check: string;
  severity: 'error' | 'warning' | 'note';
  subject: string;
  problem: string;
  consequence: string;
  /** The command that fixes it, ready for a shell. */
  fix: string;
  /** `doctor --fix` mends it. */
  fixable: boolean;
}

export interface ExportedList extends Generation {
  label: string;
  tasks: ShownTask[];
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
