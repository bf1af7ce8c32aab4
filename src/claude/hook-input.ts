import { asText, isRecord } from '../model/collections.ts';
import { parseJson } from '../model/json.ts';
import { projectOf } from './layout.ts';
import type { SessionSigns } from './session-list.ts';
import { signsIn } from './session-list.ts';

export interface HookInput extends SessionSigns {
  project: string | undefined;
  /** The id of the task that the session has just updated. */
  updatedTask?: string | undefined;
  /** The whole todo list that the session, or this subagent of it, has just written. */
  todos?: { items: unknown; agent: string | undefined } | undefined;
  /** The client's process, which outlives a session that is cleared or branched. Set where a session ends or starts. */
  process?: string | undefined;
  transcript?: string | undefined;
  /** Why it starts: `startup`, `resume`, `clear`, `fork` or `compact`. */
  source?: string | undefined;
  /** Somebody is there to read a message: it is neither `-p` nor a teammate. */
  attended?: boolean | undefined;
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
  const wroteTodos = fields.tool_name === 'TodoWrite' && isRecord(fields.tool_input) && fields.tool_input;
  return {
    session,
    ...signsIn(env),
    project: folder && projectOf(folder),
    updatedTask: asText(result.taskId),
    todos: wroteTodos ? { items: wroteTodos.todos, agent: asText(fields.agent_id) } : undefined,
    process: fields.tool_name === undefined ? env.CLAUDE_PID : undefined,
    transcript: asText(fields.transcript_path),
    source: asText(fields.source),
    attended: !env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk') && fields.agent_type === undefined,
  };
}
