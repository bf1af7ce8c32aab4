import { greatest, unique } from '../model/collections.ts';
import type { SessionWork } from '../model/session-work.ts';
import { LOG_DELAY } from '../model/session-work.ts';
import { SECOND } from '../model/time.ts';

// Which sessions with no known list shared one, as their calls alone show.

export type Placed = SessionWork & { project: string | undefined };

/** The session that made a task which another needed. Without its subject to go by, it must be of the same project, or the only one. */
function makerOf(user: Placed, id: string, neededAt: number, makers: readonly Placed[]): Placed | undefined {
  const subject = user.seenSubjects.get(id);
  const ownIds = new Set(user.created.map((task) => task.id));
  const possible = makers.flatMap((maker) => {
    const made = maker.created.findLast(
      (task) => task.id === id && task.at <= neededAt && (subject === undefined || task.subjects.has(subject)),
    );
    return made && !maker.created.some((task) => ownIds.has(task.id)) ? { maker, at: made.at } : [];
  });
  const likely =
    subject !== undefined || possible.length === 1
      ? possible
      : possible.filter(({ maker }) => maker.project === user.project);
  return likely.sort((a, b) => b.at - a.at)[0]?.maker;
}

/** The sessions in groups, each of one list. Most are alone. */
export function groupBySharedList(sessions: readonly Placed[]): Placed[][] {
  const makersById = Map.groupBy(
    sessions.flatMap((one) => unique(one.created.map(({ id }) => id)).map((id) => ({ id, one }))),
    ({ id }) => id,
  );
  const groups = new Map(sessions.map((one) => [one, [one]]));
  for (const user of sessions) {
    for (const [id, neededAt] of user.foreignIds) {
      const maker = makerOf(
        user,
        id,
        neededAt,
        (makersById.get(id) ?? []).flatMap(({ one }) => (one === user ? [] : one)),
      );
      const joined = maker ? unique(groups.get(maker) ?? [], groups.get(user) ?? []) : [];
      for (const member of joined) groups.set(member, joined);
    }
  }
  return unique([...groups.values()]);
}

/** Claude Code wipes a list about 5 s after its last call. */
const WIPE_DELAY = 15 * SECOND;

/** The one wiped list whose watermark was raised to the group's highest id just after the group's last call. */
export function shellOf<Shell extends { highId: number; activeAt: number }>(
  group: readonly SessionWork[],
  shells: readonly Shell[],
): Shell | undefined {
  const calls = group.flatMap(({ created, updates }) => [...created, ...updates]);
  const [highId, lastAt] = [greatest(calls, ({ id }) => Number(id)), greatest(calls, ({ at }) => at)];
  const [only, another] = shells.filter(
    (shell) => shell.highId === highId && shell.activeAt >= lastAt - LOG_DELAY && shell.activeAt <= lastAt + WIPE_DELAY,
  );
  return another ? undefined : only;
}
