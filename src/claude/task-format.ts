import * as z from 'zod/mini';
import { isRecord } from '../model/collections.ts';
import { parseJson } from '../model/json.ts';
import { STATUSES, taskIdOf } from '../model/task.ts';

/** Claude Code's own rules for a task. Other fields are allowed. */
const usableTask = z.object({
  id: z.string(),
  subject: z.string(),
  description: z.string(),
  status: z.enum(STATUSES),
  blocks: z.array(z.string()),
  blockedBy: z.array(z.string()),
  owner: z.optional(z.string()),
  activeForm: z.optional(z.string()),
  metadata: z.optional(z.record(z.string(), z.unknown())),
});

/** Why Claude Code cannot use a file that is meant as a task. It says nothing itself. */
export function whyUnusable(name: string, content: Buffer): string | undefined {
  const id = taskIdOf(name);
  const fields = /^[^./][^/]*\.json$/.test(name) ? parseJson(content) : undefined;
  if (id === undefined) return isRecord(fields) && 'subject' in fields ? 'is not named by a plain number' : undefined;
  if (!isRecord(fields)) return content.length === 0 ? 'is empty' : 'is not a JSON object';
  if (content[0] === 0xef) return 'starts with a byte order mark';
  const bad = usableTask.safeParse(fields).error?.issues[0]?.path[0]?.toString();
  if (bad) return `has ${fields[bad] === undefined ? 'no' : 'an invalid'} "${bad}"`;
  return fields.id === id ? undefined : 'has an "id" that differs from its name';
}
