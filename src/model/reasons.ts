import { count } from './numbers.ts';
import type { Retention } from './policy.ts';
import { DAY, HOUR, MINUTE } from './time.ts';

export type Reason =
  | ({ code: 'expired' | 'not-expired' } & Retention)
  | { code: 'older-than' | 'younger-than'; duration: number }
  | { code: 'off-disk'; days: number }
  | { code: 'pointer-target'; from: string }
  | { code: 'unreadable' | 'failed'; cause: string }
  | { code: 'held'; limit: number }
  | { code: keyof typeof PLAIN };

function lengthOf(duration: number): string {
  if (duration % DAY === 0) return count(duration / DAY, 'day');
  return duration % HOUR === 0 ? count(duration / HOUR, 'hour') : count(Math.round(duration / MINUTE), 'minute');
}

const byRule = ({ rule }: Retention) => (rule ? ` (rule ${rule})` : '');

const PLAIN = {
  named: 'chosen by name',
  'saved-plan': 'in the saved plan',
  'not-selected': 'not selected',
  'project-unknown': 'its project is unknown',
  'project-shared': 'shared with another project',
  pinned: 'pinned',
  live: 'in use by a live session or team',
  'maybe-live': 'named, and a live session may be using it',
  busy: 'Claude Code holds a lock in it',
  future: 'dated in the future',
  symlink: 'a symbolic link',
  changed: 'changed since the plan was made',
  declined: 'declined',
  vanished: 'already gone',
  interrupted: 'the run was stopped first',
  'on-disk': 'still on disk',
  clock: 'held for a day: the clock has jumped, or the machine was off for over a week',
  requested: 'on request',
  'claude-purge': '"claude purge" removed it',
  forbidden: 'copied before it was known to match a "delete" rule',
  carried: 'holds other copies of its carried tasks',
  'shares-tasks': 'shares tasks with a generation that stays',
  migrated: 'migrated',
  recent: 'changed in the last day',
  'not-understood': 'not understood',
};

/** A reason in words, as it is shown and as runs record it. */
export function explain(reason: Reason): string {
  switch (reason.code) {
    case 'expired':
      return `expired: idle for over ${count(reason.days, 'day')}${byRule(reason)}`;
    case 'not-expired':
      if (reason.days === Infinity) return `kept for ever${byRule(reason)}`;
      return `not expired: active within ${count(reason.days, 'day')}${byRule(reason)}`;
    case 'older-than':
      return reason.duration === 0 ? 'selected at any age' : `older than ${lengthOf(reason.duration)}`;
    case 'younger-than':
      return `not older than ${lengthOf(reason.duration)}`;
    case 'off-disk':
      return `off the disk for over ${count(reason.days, 'day')}`;
    case 'pointer-target':
      return `${reason.from} is kept, and points to it`;
    case 'unreadable':
      return `could not be read whole: ${reason.cause}`;
    case 'failed':
      return `could not be removed: ${reason.cause}`;
    case 'held':
      return `held for "taskkeeper purge": a pass deletes or erases at most ${count(reason.limit, 'list')} with tasks`;
    default:
      return PLAIN[reason.code];
  }
}
