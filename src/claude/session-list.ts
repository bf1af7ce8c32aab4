import { isTeamList, listNameFor, teamListOf } from '../model/list-name.ts';
import { statIfPresent } from '../system/files.ts';
import type { Claude } from './layout.ts';
import { isListName, listDir, pointerIn } from './layout.ts';
import { asSpeltOnDisk } from './lists.ts';
import type { Activity } from './sessions.ts';

// Which list a session reads. No file says so, and only what runs inside the session sees its environment.

/** What a hook or a command can see of the session that runs it. */
export interface SessionSigns {
  session: string;
  /** Its CLAUDE_CODE_TASK_LIST_ID. */
  listId?: string | undefined;
  teamsOn?: boolean | undefined;
  /** The team that its transcript names, as that of a teammate in its own process does. */
  teamName?: string | undefined;
}

export const isSwitchedOn = (value: unknown): boolean => /^(1|true|yes|on)$/i.test(String(value));

export const signsIn = (env: NodeJS.ProcessEnv) => ({
  listId: env.CLAUDE_CODE_TASK_LIST_ID,
  teamsOn: isSwitchedOn(env.CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS),
});

const exists = (claude: Claude, name: string) =>
  isListName(name) && statIfPresent(claude.sys.fs, listDir(claude, name)) !== undefined;

/** The lists named after a session that are there: its own, and its team's or the one that this points to. */
export function listsNamedAfter(claude: Claude, session: string): string[] {
  const team = teamListOf(session);
  const pointed = pointerIn(claude, team);
  return [...(exists(claude, session) ? [session] : []), ...(pointed ? [pointed] : exists(claude, team) ? [team] : [])];
}

/** The list that a session reads. Where that cannot be told, the lists that it may be. */
export function listsReadBy(
  claude: Claude,
  { sessions, teams }: Activity,
  { session, listId, teamsOn, teamName }: SessionSigns,
): string[] {
  const named = listNameFor(listId) ?? listNameFor(teamName);
  if (named) return [asSpeltOnDisk(claude, named)];
  if (!isListName(session)) return [];
  const own = listsNamedAfter(claude, session);
  const led = teams.find((team) => team.live && team.leadSession === session)?.name;
  // A resumed plain session keeps its list, beside the empty one of its new team.
  if (own.includes(session)) return [session];
  if (led) return own.length > 0 ? own : [led];
  if (own.length === 0) return [session];
  // Some clients move a resumed team session to a team that is named after no session.
  const unclaimed = teams.filter(
    ({ name, live, leadSession }) =>
      live && isTeamList(name) && !own.includes(name) && !sessions.some(({ id }) => id === leadSession),
  );
  if (unclaimed.length > 0 && !pointerIn(claude, teamListOf(session)))
    return [...own, ...unclaimed.map(({ name }) => name)];
  return teamsOn ? own : [session];
}
