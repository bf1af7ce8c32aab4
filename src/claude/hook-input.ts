import { asText, isRecord } from '../model/collections.ts';
import { parseJson } from '../model/json.ts';
import { projectOf } from './layout.ts';

export interface HookInput {
  session: string;
  project: string | undefined;
  listId: string | undefined;
  /** The id of the task that the session has just updated. */
  updatedTask?: string | undefined;
  /** The whole todo list that the session, or this subagent of it, has just written. */
  todos?: { items: unknown; agent: string | undefined } | undefined;
}

/** What a hook is told on stdin and in its environment. Undefined where it names no session. */
export function readHookInput(stdin: Uint8Array, env: NodeJS.ProcessEnv): HookInput | undefined {
  const input = parseJson(stdin);
  const fields = isRecord(input) ? input : {};
  const session = asText(fields.session_id) ?? env.CLAUDE_CODE_SESSION_ID;
  // `cwd` follows the shell's `cd`, and the project does not.
  const folder = env.CLAUDE_PROJECT_DIR ?? asText(fields.cwd);
  if (!session) return undefined;
  const result = fields.tool_name === 'TaskUpdate' && isRecord(fields.tool_response) ? fields.tool_response : {};
  return {
    session,
    project: folder && projectOf(folder),
    listId: env.CLAUDE_CODE_TASK_LIST_ID,
    updatedTask: asText(result.taskId),
    todos:
      fields.tool_name === 'TodoWrite' && isRecord(fields.tool_input)
        ? { items: fields.tool_input.todos, agent: asText(fields.agent_id) }
        : undefined,
  };
}
