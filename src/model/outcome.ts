import type { Problem } from './errors.ts';
import { count } from './numbers.ts';
import type { ErasureDecision, ListDecision, Outcome, TodoDecision } from './plan.ts';
import { explain, type Reason } from './reasons.ts';
import { type Action, errorEvents, type RunEvent } from './run.ts';

const FAILED: readonly Reason['code'][] = ['unreadable', 'failed', 'interrupted'];
const HELD_BACK: readonly Reason['code'][] = ['held', 'clock', 'maybe-live', 'changed'];

const todoSubject = ({ todo }: TodoDecision) => `todos/${todo.file}`;

/** All that went wrong: what could not be read, and what should have gone and could not. */
export function problemsIn({ lists, todoFiles, erasures, problems }: Outcome): Problem[] {
  const failures = <Decision extends { reason: Reason }>(all: readonly Decision[], nameOf: (one: Decision) => string) =>
    all
      .filter(({ reason }) => FAILED.includes(reason.code))
      .map((one) => ({ subject: nameOf(one), message: `kept: ${explain(one.reason)}` }));
  return [
    ...problems,
    ...failures(lists, ({ list }) => list.name),
    ...failures(todoFiles, todoSubject),
    ...failures(erasures, ({ generation }) => generation.name),
  ];
}

function eventsFor(subject: string, done: Action | undefined, reason: Reason): RunEvent[] {
  const action = done ?? (HELD_BACK.includes(reason.code) ? 'held' : undefined);
  return action ? [{ subject, action, reason: explain(reason) }] : [];
}

const listEvents = ({ list, action, reason }: ListDecision) =>
  eventsFor(list.name, ({ keep: undefined, archive: 'archived', delete: 'deleted' } as const)[action], reason).map(
    (event) => (action === 'archive' ? { ...event, removed: { dirId: list.dirId, touchedAt: list.touchedAt } } : event),
  );

function todoEvents(decision: TodoDecision): RunEvent[] {
  const { todo, action, reason, copy, install } = decision;
  const removed = action === 'archive' || todo.content === 'empty' ? 'cleared' : 'deleted';
  const events = eventsFor(todoSubject(decision), action === 'keep' ? undefined : removed, reason);
  if (!copy || todo.archived) return events;
  const converted = `${count(todo.tasks, 'todo')}${install ? ', also written into tasks/' : ''}`;
  return [{ subject: todo.name, action: 'migrated', reason: converted }, ...events];
}

const erasureEvents = ({ generation, task, file, action, reason }: ErasureDecision) =>
  eventsFor(generation.name, action === 'erase' ? 'forgotten' : undefined, reason).map((event) =>
    task || file ? { ...event, reason: `${task ? `task #${task.id}` : file}, ${event.reason}` } : event,
  );

/** What a run records: all that went, what was due and was held back, and what went wrong. */
export const eventsIn = (outcome: Outcome): RunEvent[] => [
  ...outcome.lists.flatMap(listEvents),
  ...outcome.todoFiles.flatMap(todoEvents),
  ...outcome.erasures.flatMap(erasureEvents),
  ...errorEvents(problemsIn(outcome)),
];
