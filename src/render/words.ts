import type { Problem } from '../model/errors.ts';
import type { Progress } from '../model/list.ts';
import type { ListEntry } from '../model/list-entry.ts';
import { kindOf } from '../model/list-name.ts';
import { count, number } from '../model/numbers.ts';
import type { Period } from '../model/policy.ts';
import { fromHome } from '../model/project.ts';
import { explain } from '../model/reasons.ts';
import { DAY, HOUR, MINUTE } from '../model/time.ts';
import { type Line, type Screen, type Span, styled } from './screen.ts';

/** A length of time in one short word: `41d`, `3h`. */
export function shortDuration(duration: number): string {
  const length = Math.abs(duration);
  if (length >= DAY) return `${Math.round(length / DAY)}d`;
  if (length >= HOUR) return `${Math.round(length / HOUR)}h`;
  return length >= MINUTE ? `${Math.round(length / MINUTE)}min` : `${Math.round(length / 1000)}s`;
}

export const relative = ({ now }: Screen, time: number): string =>
  time > now + 500 ? `in ${shortDuration(time - now)}` : `${shortDuration(now - time)} ago`;

const twoDigits = (value: number) => (value < 10 ? `0${value}` : value);

/** The local date, as `2026-12-24`. */
export function dateOf(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

export const dateTime = (time: number): string => `${dateOf(time)} ${new Date(time).toTimeString().slice(0, 5)}`;

export function size(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

export const displayPath = ({ home }: Screen, path: string): string => fromHome(path, home);

export function projectsOf(screen: Screen, [first, ...more]: readonly string[]): string {
  return first === undefined ? '' : displayPath(screen, first) + (more.length > 0 ? ` +${more.length}` : '');
}

/** On a narrow screen a session's id is cut to its first block, which every command takes as a prefix. */
export function shortName({ width }: Screen, name: string): string {
  return width < 130 && /^.{36}(@\d+)?$/.test(name) && kindOf(name) === 'session'
    ? name.slice(0, 8) + name.slice(36)
    : name;
}

export const progressOf = ({ total, completed }: Progress): string => (total > 0 ? `${completed}/${total}` : '');

export function periodLine(screen: Screen, { days, source, ceilingDays }: Period): string {
  const from = source === 'default' ? 'the default' : `from ${displayPath(screen, source)}`;
  return `${count(days, 'day')}, ${from}${ceilingDays === undefined ? '' : `; an administrator allows ${number(ceilingDays)} at most`}`;
}

const LEFT = {
  taskkeeper: 'archived',
  sweep: 'swept',
  'claude-purge': 'claude purge',
  overwritten: 'overwritten',
  disk: 'gone',
  todos: 'from todos',
  transcript: 'recovered',
};
const KEPT: Record<string, string> = {
  live: 'in use',
  busy: 'in use',
  pinned: 'pinned',
  unreadable: 'unreadable',
  'pointer-target': 'pointed to',
};

/** What becomes, or became, of a list, in a word or three. */
export function fateOf(screen: Screen, { fate, left }: Pick<ListEntry, 'fate' | 'left'>): Span {
  if (!fate && left?.machine) return styled('dim', `from ${left.machine}`);
  if (!fate) return styled('dim', left ? LEFT[left.by ?? left.source] : 'pinned');
  const { action, reason, expiresAt } = fate;
  if (action !== 'keep') return styled('yellow', action === 'delete' ? 'expired, no copy' : 'expired');
  if (reason.code !== 'not-expired') return KEPT[reason.code] ?? explain(reason);
  return expiresAt === undefined
    ? 'kept'
    : `expires ${relative(screen, expiresAt)}${fate.removal === 'delete' ? ', no copy' : ''}`;
}

/** Up to this many lists, tasks or problems are all named. */
export const FEW = 20;

export const andMore = (hidden: number, how = '--json has them all', indent = '  '): Line[] =>
  hidden > 0 ? [[styled('dim', `${indent}… and ${number(hidden)} more${how && `: ${how}`}`)]] : [];

export const problemLines = (problems: readonly Problem[]): Line[] => [
  ...problems.slice(0, FEW).map(({ subject, message }) => [styled('red', subject), `: ${message}`]),
  ...andMore(problems.length - FEW),
];

/** Joins the parts that are there: `counted([[2, 'open'], [0, 'empty']])` is `2 open`. */
export const counted = (parts: readonly [amount: number, label: string][]): string =>
  parts.flatMap(([amount, label]) => (amount > 0 ? `${number(amount)} ${label}` : [])).join(', ');
