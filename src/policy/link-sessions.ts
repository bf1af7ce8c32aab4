import type { SessionWork, TaskTrace } from '../model/session-work.ts';
import { LOG_DELAY } from '../model/session-work.ts';
import { SECOND } from '../model/time.ts';

/** An update of another session's task has only its id, status and time to go by, so the time must be closer. */
const UPDATE_DELAY = 2 * SECOND;
/** One task with the same id and words can be chance, as "Run the tests" is. */
const ENOUGH_ALIKE = 2;

/** A session's claim to have used a list. `lag` is how far its best evidence is from a write. */
interface Claim {
  session: string;
  createdIds: string[];
  lag: number;
  /** The tasks that it updated and did not make. */
  foreignIds: string[];
  /** It holds only where another session has updated one of its tasks, which someone must have made. */
  weak?: boolean;
}

/** How far a time is from the nearest of some times, where that is within the delay of the log. */
function lagFrom(times: readonly number[]): (time: number) => number {
  const slots = Map.groupBy(times, (at) => Math.floor(at / LOG_DELAY));
  return (time) => {
    const near = [-1, 0, 1].flatMap((step) => slots.get(Math.floor(time / LOG_DELAY) + step) ?? []);
    return near.reduce((least, at) => Math.min(least, Math.abs(at - time)), Infinity);
  };
}

function claimOf({ session, created, updates }: SessionWork, traces: ReadonlyMap<string, TaskTrace[]>): Claim[] {
  const known = created.map((task) => ({
    task,
    later: (traces.get(task.id) ?? []).filter(({ at }) => task.at <= at + LOG_DELAY),
  }));
  const compared = known.map(({ task, later }) => ({
    task,
    later,
    same: later.filter(({ subject }) => task.subjects.has(subject)),
  }));
  const matching = compared.filter(({ same }) => same.length > 0);
  const createdIds = matching.map(({ task }) => task.id);
  const ownIds = new Set(created.map(({ id }) => id));
  const foreignIds = updates.flatMap(({ id }) => (ownIds.has(id) ? [] : id));
  if (matching.length > 0) {
    const lagOf = lagFrom([...created, ...updates].map(({ at }) => at));
    const lag = matching.flatMap(({ same }) => same).reduce((least, { at }) => Math.min(least, lagOf(at)), Infinity);
    if (lag <= LOG_DELAY) return [{ session, createdIds, foreignIds, lag }];
  }
  if (compared.some(({ later, same }) => later.length > 0 && same.length === 0)) return [];

  const wrote = ({ id, status, at }: SessionWork['updates'][number]) =>
    !ownIds.has(id) &&
    traces.get(id)?.some((trace) => trace.status === status && Math.abs(trace.at - at) <= UPDATE_DELAY);
  if (updates.some(wrote)) return [{ session, createdIds, foreignIds, lag: UPDATE_DELAY }];
  const alike = matching.filter(({ task, same }) => same.some(({ description }) => description === task.description));
  const [first] = alike;
  if (!first) return [];
  return [
    {
      session,
      createdIds,
      foreignIds,
      lag: LOG_DELAY + Math.abs((first.same[0] as TaskTrace).at - first.task.at),
      weak: alike.length < ENOUGH_ALIKE,
    },
  ];
}

/**
 * The sessions that used a named list, among some that have no list of their own. A session did if it made one of the
 * list's tasks at the time of a write, updated one just then, or made several that are alike in every word.
 * `makerMissing` says that one of them updated a task that none of them made.
 */
export function sessionsBehind(traces: readonly TaskTrace[], candidates: readonly SessionWork[]) {
  const byId = Map.groupBy(traces, ({ id }) => id);
  const claims = candidates.flatMap((work) => claimOf(work, byId)).sort((a, b) => a.lag - b.lag);
  const made = new Set<string>();
  const updated = new Set<string>();
  const sessions = claims.flatMap(({ session, createdIds, foreignIds, weak }) => {
    // Only one session can have made a task.
    if (createdIds.some((id) => made.has(id)) || (weak && !createdIds.some((id) => updated.has(id)))) return [];
    for (const id of createdIds) made.add(id);
    for (const id of foreignIds) updated.add(id);
    return session;
  });
  return { sessions, makerMissing: [...updated].some((id) => !made.has(id)) };
}
