export const KINDS = ['session', 'team', 'named'] as const;

export type Kind = (typeof KINDS)[number];

const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=$|-agent-)/i;

/** The session that a list is named after: `<session>`, or `<session>-agent-<id>` for a subagent's todos. */
export const sessionOf = (listName: string): string | undefined =>
  SESSION_ID.test(listName) ? listName.slice(0, 36) : undefined;

export const teamListOf = (sessionId: string): string => `session-${sessionId.slice(0, 8)}`;

export const isTeamList = (name: string): boolean => name.length === 16 && /^session-[0-9a-f]{8}$/i.test(name);

export function kindOf(name: string): Kind {
  if (isTeamList(name)) return 'team';
  return SESSION_ID.test(name) ? 'session' : 'named';
}

/** The list that a value of CLAUDE_CODE_TASK_LIST_ID names. */
export function listNameFor(listId: string | undefined): string | undefined {
  return listId?.trim().replace(/[^A-Za-z0-9_-]/g, '-') || undefined;
}
