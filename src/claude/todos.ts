import { asText, isRecord } from '../model/collections.ts';
import { decode, MAX_NESTING, nestsTooDeep } from '../model/json.ts';
import { sessionOf } from '../model/list-name.ts';
import { asStatus, STATUSES, spellStatus, type Task } from '../model/task.ts';
import type { Claude } from './layout.ts';

export const todosDir = ({ claudeDir }: Claude): string => `${claudeDir}/todos`;

/** The list for an agent's todos: the session's own, or one beside it for a subagent. */
export const todoListName = (session: string, agent?: string): string =>
  agent === undefined || agent === session ? session : `${session}-agent-${agent}`;

/** The list that a file in `todos/` becomes, if its name has one of the known forms. */
export function listForTodoFile(fileName: string): string | undefined {
  const [, session, agent] = /^(.{36})(?:-agent-([\w-]+))?\.json$/.exec(fileName.toLowerCase()) ?? [];
  return session && sessionOf(session) ? todoListName(session, agent) : undefined;
}

/** Converts the items of a todo list. Throws, without quoting them, where they are not understood. */
export function todosToTasks(items: unknown): Task[] {
  if (!Array.isArray(items)) throw new Error('it is not a JSON array in UTF-8');
  return items.map((item: unknown, index) => {
    if (!isRecord(item) || typeof item.content !== 'string') throw new Error(`item ${index + 1} has no "content"`);
    if (nestsTooDeep(item, MAX_NESTING - 1))
      throw new Error(`item ${index + 1} nests deeper than the limit of ${MAX_NESTING} levels`);
    const { content, status: spelt, activeForm, ...rest } = item;
    const status = asStatus(spellStatus(asText(spelt) ?? ''));
    if (!status) throw new Error(`item ${index + 1} has no "status" of ${STATUSES.join(', ')}`);
    return {
      id: String(index + 1),
      subject: content,
      description: '',
      activeForm: asText(activeForm),
      status,
      blocks: [],
      blockedBy: [],
      metadata: Object.keys(rest).length > 0 ? rest : undefined,
    };
  });
}

export const isEmptyTodoFile = (bytes: Uint8Array): boolean => /^\s*(\[\s*\]\s*)?$/.test(decode(bytes));
