import type { Clock } from '../model/clock.ts';
import { type InspectedList, isInspected, type ListStat, type Matchable } from '../model/list.ts';
import type { ListDecision, Request } from '../model/plan.ts';
import type { Filter, Policy } from '../model/policy.ts';
import type { Reason } from '../model/reasons.ts';
import { DAY, MINUTE } from '../model/time.ts';
import { ageOf, believableTime } from './clock.ts';
import { retentionOf } from './rules.ts';
import { whyNotSelected } from './select.ts';

/** Clocks of file servers, and a write between the scan and now, put an mtime this far ahead. */
const CLOCK_SLACK = MINUTE;

/** What every decision is made under. */
export interface Circumstances {
  policy: Policy;
  clock: Clock;
  request: Request;
}

const testsContents = ({ project, state }: Filter) => project !== undefined || state !== undefined;

/** Stands in for a list that has not been inspected, before filters that test only names and kinds. */
const byNameAlone = ({ name, kind, pinned }: ListStat) => ({
  name,
  kind,
  pinned,
  projects: [],
  state: 'open' as const,
});

/** The directory's own mtime settles it for a fresh list. A list that cannot be read whole has no other. */
const lastActivity = (list: ListStat) => (isInspected(list) && !list.problem ? list.activeAt : list.touchedAt);

/** Whether a list is due, by its age or because it was chosen. */
function dueness(list: ListStat, days: number, rule: number | undefined, { clock, request }: Circumstances) {
  const { olderThan, names, saved } = request;
  const isOlder = (age: number) => age === 0 || ageOf(clock, lastActivity(list)) > age;
  const verdict = (due: boolean, reason: Reason) => ({ due, reason });
  // An administrator's period outlasts a pin, and takes the list off the disk. It erases no copy.
  if (list.pinned && (request.delete || saved?.erasesCopies || !isOlder(days * DAY)))
    return verdict(false, { code: 'pinned' });
  if (lastActivity(list) > clock.now + CLOCK_SLACK) return verdict(false, { code: 'future' });
  if (olderThan !== undefined) {
    return verdict(isOlder(olderThan), {
      code: isOlder(olderThan) ? 'older-than' : 'younger-than',
      duration: olderThan,
    });
  }
  if (saved || names) return verdict(true, { code: saved ? 'saved-plan' : 'named' });
  return verdict(isOlder(days * DAY), { code: isOlder(days * DAY) ? 'expired' : 'not-expired', days, rule });
}

/** Decides the fate of one list alone, with a reason. Undefined where that takes a look at its files. */
export function planList(list: InspectedList, circumstances: Circumstances): ListDecision;
export function planList(list: ListStat, circumstances: Circumstances): ListDecision | undefined;
export function planList(list: ListStat, circumstances: Circumstances): ListDecision | undefined {
  const { policy, request } = circumstances;
  const keep = (reason: Reason): ListDecision => ({ list, action: 'keep', reason });
  const inspected = isInspected(list);
  const matchable: Matchable & { pinned: boolean } = inspected ? list : byNameAlone(list);
  const shown = request.saved?.lists.get(list.name);

  if (request.saved && !shown) return keep({ code: 'not-selected' });
  if (!inspected && testsContents(request)) return undefined;
  const unselected = whyNotSelected(matchable, request);
  if (unselected) return keep(unselected);
  if (list.symlink) return keep({ code: 'symlink' });
  if (list.live) return keep({ code: 'live' });

  if (!inspected && policy.rules.some(testsContents)) return undefined;
  const { days, rule, action } = retentionOf(matchable, policy);
  const { due, reason } = dueness(list, days, rule, circumstances);
  if (!due) return keep(reason);

  if (!inspected) return undefined;
  if (list.problem !== undefined) return keep({ code: 'unreadable', cause: list.problem });
  if (list.busy) return keep({ code: 'busy' });
  if (!shown) return { list, action: request.delete ? 'delete' : action, reason };
  // A list that was shown as archived cannot go as planned once a rule forbids the copy.
  const asShown = shown.fingerprint === list.fingerprint && (shown.action === 'delete' || action === 'archive');
  return asShown ? { list, action: shown.action, reason } : keep({ code: 'changed' });
}

/** When a list expires. Undefined where it never does. */
export function expiryOf(list: InspectedList, policy: Policy, clock: Clock): number | undefined {
  const { days } = retentionOf(list, policy);
  return days === Infinity || list.symlink ? undefined : believableTime(clock, list.activeAt) + days * DAY;
}
