import type { Matchable, TaskList } from '../model/list.ts';
import { type Decision, type Inventory, keep, type Policy, type Reason, type Request, removes } from '../model/plan.ts';
import { DAY, MINUTE } from '../model/time.ts';
import { retentionOf } from './rules.ts';
import { matchesFilter, relationToProject } from './select.ts';

/** Clocks of file servers, and a write between the scan and now, put an mtime this far ahead. */
const CLOCK_SLACK = MINUTE;

/** Why the selectors leave a list out, if they do. */
export function whyNotSelected(list: Matchable, request: Request): Reason | undefined {
  const { names, shown, project, kind, state } = request;
  if (names?.has(list.name) === false || shown?.has(list.name) === false || !matchesFilter(list, { kind, state })) {
    return { code: 'not-selected' };
  }
  const place = project ? relationToProject(list, project) : 'inside';
  if (place === 'inside') return undefined;
  return { code: place === 'outside' ? 'not-selected' : `project-${place}` };
}

/** The directory's own mtime settles it for a fresh list, whose files then need not be looked at. */
const isOlder = (list: TaskList, now: number, age: number) =>
  age === 0 || (now - list.touchedAt > age && (list.problem !== undefined || now - list.activeAt > age));

/** Decides on one list alone. The cheap tests come first, since most lists are kept by them. */
function decide<List extends TaskList>(list: List, policy: Policy, now: number, request: Request): Decision<List> {
  const unselected = whyNotSelected(list, request);
  if (unselected) return keep(list, unselected);
  if (list.symlink) return keep(list, { code: 'symlink' });
  if (list.live) return keep(list, { code: 'live' });

  const { days, rule, action } = retentionOf(list, policy);
  if (list.pinned && !isOlder(list, now, days * DAY)) return keep(list, { code: 'pinned' });
  if (list.touchedAt > now + CLOCK_SLACK) return keep(list, { code: 'future' });

  const saved = request.shown?.get(list.name);
  let reason: Reason = { code: saved ? 'saved-plan' : 'named' };
  if (request.olderThan !== undefined) {
    if (!isOlder(list, now, request.olderThan))
      return keep(list, { code: 'younger-than', duration: request.olderThan });
    reason = { code: 'older-than', duration: request.olderThan };
  } else if (!request.names && !saved) {
    if (!isOlder(list, now, days * DAY)) return keep(list, { code: 'not-expired', days, rule });
    reason = { code: 'expired', days, rule };
  }

  if (list.problem !== undefined) return keep(list, { code: 'unreadable', cause: list.problem });
  if (list.activeAt > now + CLOCK_SLACK) return keep(list, { code: 'future' });
  if (list.busy) return keep(list, { code: 'busy' });
  if (!saved) return { list, action: request.delete ? 'delete' : action, reason };
  // A list that was shown as archived cannot go as planned once a rule forbids the copy.
  const asShown = saved.fingerprint === list.fingerprint && (saved.action === 'delete' || action === 'archive');
  return asShown ? { list, action: saved.action, reason } : keep(list, { code: 'changed' });
}

/** Keeps whatever a kept list points to, however long the chain. */
export function keepPointerTargets<List extends TaskList>(decisions: Decision<List>[]): void {
  if (!decisions.some(removes)) return;
  const pointers = decisions.filter((decision) => !removes(decision) && decision.list.pointsTo !== undefined);
  const named = new Map(pointers.length > 0 ? decisions.map((decision) => [decision.list.name, decision]) : []);
  for (const { list } of pointers) {
    const target = named.get(list.pointsTo ?? '');
    if (!target || !removes(target)) continue;
    pointers.push(Object.assign(target, keep(target.list, { code: 'pointer-target', from: list.name })));
  }
}

function keepAll<List extends TaskList>(decisions: Decision<List>[], reason: Reason): void {
  for (const decision of decisions) Object.assign(decision, keep(decision.list, reason));
}

/** Decides the fate of every list, with a reason for each. It reads no clock and writes nothing. */
export function plan<List extends TaskList>(
  inventory: Inventory<List>,
  policy: Policy,
  now: number,
  request: Request = {},
): Decision<List>[] {
  const decisions = inventory.lists.map((list) => decide(list, policy, now, request));
  if (request.unattended) {
    const named = decisions.filter((decision) => removes(decision) && decision.list.kind === 'named');
    if (inventory.unknownLiveList) keepAll(named, { code: 'maybe-live' });
    keepPointerTargets(decisions);
    const deletes = decisions.filter(({ action, list }) => action === 'delete' && list.holdsTasks);
    const limit = policy.maxUnattendedDeletes;
    if (deletes.length > limit) keepAll(deletes, { code: 'held', limit });
  }
  keepPointerTargets(decisions);
  return decisions;
}

/** When a list expires. Undefined where it never does. */
export function expiryOf(list: TaskList, policy: Policy): number | undefined {
  const { days } = retentionOf(list, policy);
  return days === Infinity || list.symlink ? undefined : list.activeAt + days * DAY;
}
