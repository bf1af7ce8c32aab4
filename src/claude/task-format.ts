import { isRecord } from '../model/collections.ts';
import { parseJson } from '../model/json.ts';
import { asStatus, taskIdOf } from '../model/task.ts';

const isText = (value: unknown) => typeof value === 'string';
const isIds = (value: unknown) => Array.isArray(value) && value.every(isText);

const FIELDS: Record<string, (value: unknown) => boolean> = {
  id: isText,
  subject: isText,
  description: isText,
  status: (value) => asStatus(value) !== undefined,
  blocks: isIds,
  blockedBy: isIds,
  owner: (value) => value === undefined || isText(value),
  activeForm: (value) => value === undefined || isText(value),
  metadata: (value) => value === undefined || isRecord(value),
};

/** Why Claude Code cannot use a file that is meant as a task. It says nothing itself. */
export function whyUnusable(name: string, content: Buffer): string | undefined {
  const id = taskIdOf(name);
  const fields = /^[^./][^/]*\.json$/.test(name) ? parseJson(content) : undefined;
  if (id === undefined) return isRecord(fields) && 'subject' in fields ? 'is not named by a plain number' : undefined;
  if (!isRecord(fields)) return content.length === 0 ? 'is empty' : 'is not a JSON object';
  if (content[0] === 0xef) return 'starts with a byte order mark';
  const bad = Object.keys(FIELDS).find((field) => !FIELDS[field]?.(fields[field]));
  if (bad) return `has ${fields[bad] === undefined ? 'no' : 'an invalid'} "${bad}"`;
  return fields.id === id ? undefined : 'has an "id" that differs from its name';
}
