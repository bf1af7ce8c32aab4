import type { Problem } from './errors.ts';

/**
 * A todo file is `cleared` where it was empty or the archive holds it, and `deleted` otherwise. An `error` concerns
 * one list or file, and what has `failed` is a pass or a whole step of it.
 */
const ACTIONS = [
  'recovered',
  'restored',
  'archived',
  'deleted',
  'held',
  'migrated',
  'cleared',
  'refreshed',
  'forgotten',
  'error',
  'failed',
] as const;
export type Action = (typeof ACTIONS)[number];

/** One thing that a run did, or failed to do. It names a list or a file, and holds no task text. */
export interface RunEvent {
  subject: string;
  action: Action;
  reason: string;
  /** For a list that was archived and removed: its directory, and the age to give it if the run is undone. */
  removed?: { dirId: string; touchedAt: number };
}

/** The record of a pass, or of a command that removed something. */
export interface Run {
  /** What `undo` takes. Unset until it is recorded. */
  id?: number;
  job: string;
  at: number;
  /** How many lists had something new copied into the archive. */
  copied: number;
  events: RunEvent[];
}

export const errorEvents = (problems: readonly Problem[]): RunEvent[] =>
  problems.map(({ subject, message }) => ({ subject, action: 'error', reason: message }));

export const isTrouble = ({ action }: RunEvent): boolean => action === 'error' || action === 'failed';

export function tally(events: readonly RunEvent[]): Record<Action, number> {
  const counts = Object.fromEntries(ACTIONS.map((action) => [action, 0])) as Record<Action, number>;
  for (const { action } of events) counts[action]++;
  return counts;
}

/** A pass in few words, for the log and for `daemon --once`. */
export type PassSummary = Record<Action, number> & { copied: number; errors: Problem[] };

export const summarise = ({ copied, events }: Run): PassSummary => ({
  copied,
  ...tally(events),
  errors: events.filter(isTrouble).map(({ subject, reason }) => ({ subject, message: reason })),
});
