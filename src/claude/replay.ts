import { asText, isRecord } from '../model/collections.ts';
import { nestsTooDeep } from '../model/json.ts';
import { LOG_DELAY, type SessionWork } from '../model/session-work.ts';
import { asStatus, idsIn, type Task, taskFileName, taskIdOf, toTask } from '../model/task.ts';
import type { TaskEvent } from './task-rows.ts';

export interface ReplayedTask {
  task: Task;
  /** When it last changed, edges aside. */
  at: number;
  /** When it was first seen. */
  since: number;
  deleted: boolean;
  /** When each field was last seen to change. */
  fieldsChangedAt: Map<keyof Task, number>;
  /** Every subject that it has had. */
  subjects: Set<string>;
  /** Seen only in snapshots: another session, or something else, created it. */
  onlyInSnapshots: boolean;
}

/** The tasks of one life of a list, by id. */
export type Life = Map<string, ReplayedTask>;

const PLAIN_FIELDS = ['subject', 'description', 'activeForm', 'owner', 'status'] as const;

type Input = Record<string, unknown>;
const isId = (id: unknown): id is string => typeof id === 'string' && taskIdOf(taskFileName(id)) !== undefined;
const firstText = (input: Input, ...keys: string[]) =>
  keys.map((key) => asText(input[key])).find((text) => text !== undefined);

/** A call's input as Claude Code repairs it. */
function repaired(raw: Input) {
  const input = isRecord(raw.task) ? { ...raw, ...raw.task } : raw;
  return {
    input,
    subject: firstText(input, 'subject', 'title', 'name'),
    description: firstText(input, 'description', 'content'),
    activeForm: firstText(input, 'activeForm', 'active_form'),
    metadata: isRecord(input.metadata) && !nestsTooDeep(input.metadata) ? input.metadata : undefined,
  };
}

/** Rebuilds a task list from its events, oldest first. Only what a result confirms is applied. */
class Replay {
  /** A list that was removed starts again from id 1, so one name can have had several lives. */
  readonly lives: Life[] = [new Map()];
  /** The life that each event was part of. */
  readonly lifeOf = new Map<TaskEvent, Life>();
  /** The ids that these events show to be there, and did not create, each with when it was first needed. */
  readonly foreignIds = new Map<string, number>();
  /** Every update that succeeded, also of tasks that these events did not create. */
  readonly updates: SessionWork['updates'][number][] = [];

  /** The highest id that was issued in this life, and when. */
  #issued = { id: 0, at: 0 };

  get #life(): Life {
    return this.lives.at(-1) as Life;
  }

  #present(id: string): Task | undefined {
    const known = this.#life.get(id);
    return known?.deleted ? undefined : known?.task;
  }

  #noteIfForeign(id: string, at: number): void {
    if (this.#life.get(id)?.onlyInSnapshots !== false && !this.foreignIds.has(id)) this.foreignIds.set(id, at);
  }

  #set(task: Task, at: number, onlyInSnapshots: boolean): void {
    const known = this.#life.get(task.id) ?? {
      task,
      at,
      since: at,
      deleted: false,
      fieldsChangedAt: new Map<keyof Task, number>(),
      subjects: new Set<string>(),
      onlyInSnapshots,
    };
    if (!onlyInSnapshots || task.status !== known.task.status) known.at = at;
    for (const field of PLAIN_FIELDS) if (task[field] !== known.task[field]) known.fieldsChangedAt.set(field, at);
    this.#life.set(task.id, Object.assign(known, { task, subjects: known.subjects.add(task.subject) }));
  }

  #create({ input, text, data, at }: TaskEvent): void {
    const [, id, told] = /^Task #(\d+) created successfully: ?(.*)$/s.exec(text) ?? [];
    if (!isId(id) || told === undefined) return;
    const result = isRecord(data) && isRecord(data.task) ? data.task : {};
    const { activeForm, metadata, ...given } = repaired(input);
    const subject = asText(result.subject) ?? (given.subject?.trim() === told.trim() ? given.subject : told);
    const description = asText(result.description) ?? given.description ?? subject;
    const known = this.#life.get(id);
    // Ids are issued in order, though calls that are made together may be logged in any.
    const startsAgain = known !== undefined || (Number(id) < this.#issued.id && at > this.#issued.at + LOG_DELAY);
    if (known?.onlyInSnapshots && known.subjects.has(subject)) this.#life.delete(id);
    else if (startsAgain) this.lives.push(new Map());
    if (this.#life.size === 0 || Number(id) > this.#issued.id) this.#issued = { id: Number(id), at };
    if (id !== '1') this.#noteIfForeign(String(Number(id) - 1), at);
    this.#set(
      { id, subject, description, activeForm, status: 'pending', blocks: [], blockedBy: [], metadata },
      at,
      false,
    );
  }

  #link(blocker: Task | undefined, blocked: Task | undefined): void {
    if (!blocker || !blocked) return;
    if (!blocker.blocks.includes(blocked.id)) blocker.blocks.push(blocked.id);
    if (!blocked.blockedBy.includes(blocker.id)) blocked.blockedBy.push(blocker.id);
  }

  #delete(known: ReplayedTask, at: number): void {
    Object.assign(known, { deleted: true, at });
    for (const other of [...known.task.blocks, ...known.task.blockedBy].flatMap((id) => this.#present(id) ?? [])) {
      other.blocks = other.blocks.filter((id) => id !== known.task.id);
      other.blockedBy = other.blockedBy.filter((id) => id !== known.task.id);
    }
  }

  #update({ input: raw, text, at }: TaskEvent): void {
    const [, id, named = ''] = /^Updated task #(\d+) ?(.*)/.exec(text) ?? [];
    if (!isId(id)) return;
    this.updates.push({ id, at, status: asText(repaired(raw).input.status) });
    const known = this.#life.get(id);
    this.#noteIfForeign(id, at);
    if (!known) return;
    const fields = new Set(named.trim().split(/,\s*/));
    if (fields.has('deleted')) {
      this.#delete(known, at);
      return;
    }
    const { input, metadata, ...given } = repaired(raw);
    const task = { ...known.task };
    const values = { ...given, owner: asText(input.owner), status: asStatus(input.status) };
    for (const field of PLAIN_FIELDS) {
      const value = values[field];
      if (fields.has(field) && value !== undefined) task[field] = value;
    }
    if (fields.has('metadata') && metadata) {
      const merged = Object.entries({ ...task.metadata, ...metadata });
      task.metadata = Object.fromEntries(merged.filter(([key]) => metadata[key] !== null));
    }
    this.#set(task, at, false);
    if (fields.has('blocks')) for (const other of idsIn(input.addBlocks)) this.#link(task, this.#present(other));
    if (fields.has('blockedBy')) for (const other of idsIn(input.addBlockedBy)) this.#link(this.#present(other), task);
  }

  /** Takes in what a snapshot shows of tasks. `only` names the fields that it can be trusted for. */
  #observe(items: unknown, at: number, only?: string[]): void {
    for (const item of Array.isArray(items) ? items.filter(isRecord) : []) {
      if (!isId(item.id)) continue;
      const known = this.#life.get(item.id);
      // A snapshot can be read before a delete and logged after it.
      if (known?.deleted) continue;
      const trusted = Object.entries(item).filter(([field]) => only?.includes(field));
      const task = toTask(item.id, only ? { ...known?.task, ...Object.fromEntries(trusted) } : item);
      if (!task || !asStatus(task.status)) continue;
      this.#set(task, at, true);
      // TaskList and TaskGet leave out the blockers that are finished, so they can only add some.
      if (only) for (const blocker of idsIn(item.blockedBy)) this.#link(this.#present(blocker), task);
    }
  }

  apply(event: TaskEvent): void {
    const { type, data, at } = event;
    const result = isRecord(data) ? data : {};
    if (type === 'TaskCreate') this.#create(event);
    else if (type === 'TaskUpdate') this.#update(event);
    else if (type === 'task_reminder') this.#observe(data, at);
    else if (type === 'TaskList') this.#observe(result.tasks, at, ['subject', 'status', 'owner']);
    else if (type === 'TaskGet') this.#observe([result.task], at, ['subject', 'status', 'description', 'blocks']);
  }
}

export function replay(events: readonly TaskEvent[]): Replay {
  const list = new Replay();
  for (const event of events.toSorted((a, b) => a.at - b.at)) {
    list.apply(event);
    list.lifeOf.set(event, list.lives.at(-1) as Life);
  }
  return list;
}

/** What a session did to tasks, whichever list they were in. */
export function workIn(session: string, events: readonly TaskEvent[]): SessionWork {
  const { lives, updates, foreignIds } = replay(events);
  const made = lives.flatMap((life) => [...life.values()]).filter(({ onlyInSnapshots }) => !onlyInSnapshots);
  const created = made.map(({ task: { id, description }, subjects, since }) => ({
    id,
    subjects,
    description,
    at: since,
  }));
  const seen = lives.flatMap((life) => [...life.values()]).filter(({ onlyInSnapshots }) => onlyInSnapshots);
  return {
    session,
    created,
    updates,
    foreignIds,
    seenSubjects: new Map(seen.map(({ task }) => [task.id, task.subject])),
  };
}
