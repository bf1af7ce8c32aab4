import { asText, isRecord } from './collections.ts';
import { nestsTooDeep, parseJson } from './json.ts';

export const STATUSES = ['pending', 'in_progress', 'completed'] as const;
export type TaskStatus = (typeof STATUSES)[number];

/** A task. Fields that are not named here are carried along untouched. */
export interface Task {
  id: string;
  subject: string;
  description: string;
  activeForm?: string;
  owner?: string;
  status: string;
  blocks: string[];
  blockedBy: string[];
  metadata?: Record<string, unknown>;
}

/** How a task left a list that stayed: with the whole finished list, or alone. */
export type Gone = 'wiped' | 'deleted';
export type Source = 'disk' | 'todos' | 'transcript';

/** A task as it is shown: with when it last changed, how it went and where it came from. */
export interface ShownTask extends Task {
  changedAt: number;
  gone?: Gone;
  /** It was unfinished when last seen, and was wiped while nothing watched. */
  endUnseen?: true;
  /** Its list is on disk again, and it has not come back. */
  missing?: true;
  /** Never reused, and the same in any archive that it is copied to. */
  uid: string;
  /** Where it is a copy: the `uid` of the first task in its chain of copies. */
  carriedFrom?: string;
  recovered?: true;
  closed?: Closed;
}

/** What a task keeps in every list that it is copied to. */
export const identityOf = ({ uid, carriedFrom }: Pick<ShownTask, 'uid' | 'carriedFrom'>): string => carriedFrom ?? uid;

/** Why a task that is unfinished here is not open: it goes on in another list, or the user has let it go. */
export type Closed = 'moved' | 'dismissed';

/** Whether it is unfinished work. Of one that was wiped while nothing watched, that is not known. */
export const isOpen = (task: ShownTask): boolean =>
  !isFinished(task) && !task.closed && task.gone !== 'deleted' && !task.endUnseen;

export const asStatus = (value: unknown): TaskStatus | undefined => STATUSES.find((status) => status === value);

/** `In Progress` and `in-progress` both mean `in_progress`. */
export const spellStatus = (status: string): string =>
  asStatus(status) ?? status.trim().toLowerCase().replace(/[ -]/g, '_');

export const isFinished = (task: { status: string }): boolean => task.status === 'completed';
export const isInternal = (task: Task): boolean => task.metadata?._internal === true;
export const byId = (a: { id: string }, b: { id: string }): number => Number(a.id) - Number(b.id);

export const hashes = (ids: readonly string[]): string => ids.map((id) => `#${id}`).join(', ');

export const taskFileName = (id: string | number): string => `${id}.json`;

/** The id that a file name stands for, if it names a task. */
export function taskIdOf(fileName: string): string | undefined {
  return /^[1-9]\d{0,14}\.json$/.test(fileName) ? fileName.slice(0, -5) : undefined;
}

export const idsIn = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((id) => typeof id === 'string' || typeof id === 'number').map(String) : [];

/** Reads a task more leniently than Claude Code does: anything with a subject is worth keeping and finding. */
export function toTask(id: string, fields: unknown): Task | undefined {
  if (!isRecord(fields) || typeof fields.subject !== 'string' || nestsTooDeep(fields)) return undefined;
  // In place, and only where needed: the fields are fresh from the parser, and nearly always right.
  fields.id = id;
  fields.description = asText(fields.description) ?? '';
  fields.status = spellStatus(asText(fields.status) ?? 'pending');
  fields.blocks = idsIn(fields.blocks);
  fields.blockedBy = idsIn(fields.blockedBy);
  if ('activeForm' in fields) fields.activeForm = asText(fields.activeForm);
  if ('owner' in fields) fields.owner = asText(fields.owner);
  if ('metadata' in fields && !isRecord(fields.metadata)) fields.metadata = undefined;
  return fields as unknown as Task;
}

export function parseTask(fileName: string, content: Uint8Array): Task | undefined {
  const id = taskIdOf(fileName);
  return id === undefined ? undefined : toTask(id, parseJson(content));
}

/** A task's file, laid out as Claude Code writes it. */
export function taskBytes(task: Task): Buffer {
  const { id, subject, description, activeForm, owner, status, blocks, blockedBy, metadata, ...rest } = task;
  const ordered = { id, subject, description, activeForm, owner, status, blocks, blockedBy, metadata, ...rest };
  return Buffer.from(JSON.stringify(ordered, null, 2));
}

/** The identity that a task was marked with when it was carried. */
export const carriedFromOf = (task: Task): string | undefined => asText(task.metadata?.restoredFromId);

/** The place that a task was marked with when it was carried. */
export function carriedFromList(task: Task): { name: string; generation: number; id: string } | undefined {
  const [, name, generation, id] = /^(.+)@(\d+)#(\d+)$/s.exec(asText(task.metadata?.restoredFrom) ?? '') ?? [];
  return name && id ? { name, generation: Number(generation), id } : undefined;
}

export const withoutSourceName = (task: Task): Task => ({
  ...task,
  metadata: { ...task.metadata, restoredFrom: undefined },
});

/**
 * Whether a task that has been rewritten is another one under the same id. An update can change all of a task's words,
 * but then leaves its other fields, which a new task starts without.
 */
export function isAnotherTask(before: Task, after: Task): boolean {
  if (before.subject === after.subject || before.description === after.description) return false;
  const marks = ({ activeForm, owner, status, blocks, blockedBy, metadata }: Task) => [
    activeForm,
    owner,
    status === 'in_progress',
    blocks.join(),
    blockedBy.join(),
    metadata && JSON.stringify(metadata),
  ];
  const marksAfter = marks(after);
  return !marks(before).some((mark, index) => mark && mark === marksAfter[index]);
}

/** A task without what the archive knows of it. */
export function asWritten({
  changedAt,
  gone,
  endUnseen,
  missing,
  uid,
  carriedFrom,
  recovered,
  closed,
  ...task
}: ShownTask): Task {
  return task;
}

/** Where a subject is kept for display only, it is cut to this, so that memory does not grow with the size of the tasks. */
export const MAX_SUBJECT = 300;

export const tasksIn = (files: readonly { name: string; content: Uint8Array }[]): Task[] =>
  files.flatMap(({ name, content }) => parseTask(name, content) ?? []).sort(byId);

export const NEW_FILE_MODE = 0o644;

export const newTaskFile = (task: Task) => ({
  name: taskFileName(task.id),
  content: taskBytes(task),
  mode: NEW_FILE_MODE,
});

export const taskFile = (task: Task, mtime: number) => ({ ...newTaskFile(task), mtime });
