import { type Binding, bindingOf } from '../../archive/notes/sessions.ts';
import { pointerIn } from '../../claude/layout.ts';
import { type Activity, readActivity } from '../../claude/sessions.ts';
import { kindOf, teamListOf } from '../../model/list-name.ts';
import type { Origin } from '../../model/origin.ts';
import type { Context } from '../context.ts';

/** Which lists are in use at one moment. */
export interface ListsInUse extends Activity {
  /** What the hook has recorded of the live sessions. */
  bindings: Binding[];
  /** By its name alone. */
  isLive(name: string): boolean;
  /** Also a named list of which a session is running, and is not known to have moved on to another. */
  isInUse(name: string, origin: Pick<Origin, 'sessions'>): boolean;
  unknownLiveList: boolean;
}

/** `exceptProcess` is a client that has just changed sessions, and whose file may still name the one before. */
export function readListsInUse(ctx: Context, exceptProcess?: string): ListsInUse {
  const activity = readActivity(ctx);
  if (exceptProcess)
    activity.sessions = activity.sessions.filter(({ file }) => !file.endsWith(`/${exceptProcess}.json`));
  const live = new Set<string>();
  const bindings: Binding[] = [];
  let unknownLiveList = false;
  const addSession = (id: string) => {
    const team = teamListOf(id);
    for (const name of [id, team, pointerIn(ctx, team)]) if (name) live.add(name);
  };
  for (const { id, startedAt } of activity.sessions) {
    addSession(id);
    const binding = bindingOf(ctx.archive, id);
    if (binding?.list) bindings.push(binding);
    // A session can be resumed with another list, so a record from before it started proves nothing.
    unknownLiveList ||= !binding?.list || binding.seenAt < startedAt;
  }
  for (const { list } of bindings) live.add(list);
  for (const team of activity.teams.filter((candidate) => candidate.live)) {
    live.add(team.name);
    if (team.leadSession) addSession(team.leadSession);
  }
  const isLive = (name: string) => activity.problems.length > 0 || live.has(name);
  const hasMovedOn = (id: string, name: string) =>
    bindings.some(({ session, list }) => session === id && list !== name);
  const isInUse: ListsInUse['isInUse'] = (name, { sessions }) =>
    isLive(name) ||
    activity.sessions.some(({ id }) => sessions.includes(id) && kindOf(name) === 'named' && !hasMovedOn(id, name));
  return { ...activity, bindings, isLive, isInUse, unknownLiveList };
}
