import { asText, isRecord } from '../model/collections.ts';
import { parseJson } from '../model/json.ts';
import { listNameFor, sessionOf } from '../model/list-name.ts';
import { lineAround, lineBlocks, type Range, readRanges } from '../system/lines.ts';
import type { Files } from '../system/system.ts';
import { timeOf } from './transcripts.ts';

const TOOLS = ['TaskCreate', 'TaskUpdate', 'TaskList', 'TaskGet', 'TodoWrite'] as const;
const REMINDERS = ['task_reminder', 'todo_reminder'] as const;

/** A task call that was answered without an error, or a reminder's snapshot. */
export interface TaskEvent {
  type: (typeof TOOLS)[number] | (typeof REMINDERS)[number];
  /** The same in every copy of the event. */
  key: string;
  at: number;
  input: Record<string, unknown>;
  /** What the model was told. */
  text: string;
  /** The structured result, which subagents lack; for a reminder, the list. */
  data: unknown;
  /** The session that its row names. An old client goes on in one file under another. */
  session: string;
  /** The subagent whose call it is. */
  agent: string | undefined;
  /** The team that the caller was in. */
  team: string | undefined;
  /** The session that its process started with, before any clear or branch. */
  firstSession: string | undefined;
}

/** Whose transcript it is. Rows that a fork copied in belong to another session's list. */
export interface Owner {
  session: string;
  beganAt: number | undefined;
  agent: string | undefined;
  /** Set where all of it is a teammate's. */
  team: string | undefined;
}

/**
 * Each word is found by a needle of under 8 bytes whose first byte is rare in transcripts. `indexOf` then runs at the
 * speed of `memchr`, which is ten times that for a longer needle. `back` is the needle's place in the quoted word.
 */
const PROBES = [
  { needle: Buffer.from('Task'), back: 1, words: /^"Task(?:Create|Update|List|Get)"/ },
  { needle: Buffer.from('Write"'), back: 5, words: /^"TodoWrite"/ },
  { needle: Buffer.from('_remind'), back: 5, words: /^"(?:task|todo)_reminder"/ },
];
const RESULT_KEY = Buffer.from('_use_id');
const QUOTE = 34;

function nextWord(bytes: Buffer, { needle, back, words }: (typeof PROBES)[number], from: number): number {
  for (let at = bytes.indexOf(needle, from); at >= 0; at = bytes.indexOf(needle, at + 1)) {
    if (bytes[at - back] === QUOTE && words.test(bytes.toString('latin1', at - back, at + 12))) return at;
  }
  return Infinity;
}

const blocksIn = (content: unknown) => (Array.isArray(content) ? content.filter(isRecord) : []);

/** Reads the task events of one transcript. It parses only the rows that can hold one, and joins calls to results. */
export class TaskRows {
  readonly events: TaskEvent[] = [];
  /** Where the rows that mattered are, for a later run to read in place of the whole file. */
  readonly ranges: Range[] = [];
  skipped = 0;
  bytesRead = 0;
  readonly #calls = new Map<string, Omit<TaskEvent, 'key' | 'at' | 'text' | 'data'>>();
  readonly #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  /** Todos go by the session that their row names, so such a row of another session is no copy. */
  #isCopy(row: Record<string, unknown>, at: number, type: TaskEvent['type']): boolean {
    const { session, beganAt = -Infinity } = this.#owner;
    const origin = isRecord(row.forkedFrom)
      ? row.forkedFrom.sessionId
      : (row.requestSessionId ?? (type === 'TodoWrite' ? session : row.sessionId));
    return (origin ?? session) !== session || at < beganAt;
  }

  #callerOf(row: Record<string, unknown>): Pick<TaskEvent, 'session' | 'agent' | 'team' | 'firstSession'> {
    const { session, agent, team } = this.#owner;
    return {
      session: sessionOf(asText(row.sessionId) ?? '') ?? session,
      agent: agent ?? (row.isSidechain === true ? (listNameFor(asText(row.agentId)) ?? 'inline') : undefined),
      team: listNameFor(asText(row.teamName) ?? team),
      firstSession: asText(row.session_id),
    };
  }

  /** Takes in a row, and says whether it mattered. Undefined where it is damaged. */
  #take(line: Buffer): boolean | undefined {
    const row = parseJson(line);
    if (!isRecord(row)) return undefined;
    // A row without a time keeps its place in the file.
    const at = timeOf(row) || (this.events.at(-1)?.at ?? this.#owner.beganAt ?? 0);
    if (isRecord(row.attachment)) {
      const { content: data } = row.attachment;
      const type = REMINDERS.find((known) => known === (row.attachment as { type?: unknown }).type);
      if (!type || this.#isCopy(row, at, type)) return false;
      if (!Array.isArray(data)) return undefined;
      return (
        this.events.push({
          type,
          key: `${type} ${asText(row.uuid)} ${at}`,
          at,
          input: {},
          text: '',
          data,
          ...this.#callerOf(row),
        }) > 0
      );
    }
    let mattered = false;
    const blocks = isRecord(row.message) ? blocksIn(row.message.content) : [];
    for (const block of blocks) {
      const type = TOOLS.find((tool) => tool === block.name);
      if (row.type === 'assistant' && block.type === 'tool_use' && type && !this.#isCopy(row, at, type)) {
        if (!isRecord(block.input)) return undefined;
        this.#calls.set(String(asText(block.id)), { type, input: block.input, ...this.#callerOf(row) });
        mattered = true;
      }
      const key = asText(block.tool_use_id) ?? '';
      const call = row.type === 'user' && this.#calls.get(key);
      if (!call) continue;
      this.#calls.delete(key);
      mattered = true;
      const text =
        asText(block.content) ??
        blocksIn(block.content)
          .map((part) => asText(part.text))
          .join('\n');
      const data = blocks.length === 1 ? row.toolUseResult : undefined;
      if (block.is_error !== true) this.events.push({ ...call, key, at, text, data });
    }
    return mattered;
  }

  #nextResult(bytes: Buffer, from: number): number {
    for (let at = bytes.indexOf(RESULT_KEY, from); at >= 0; at = bytes.indexOf(RESULT_KEY, at + 1)) {
      const id = /^"\s*:\s*"([^"]*)"/.exec(bytes.toString('latin1', at + RESULT_KEY.length, at + 200))?.[1];
      if (id !== undefined && this.#calls.has(id)) return at;
    }
    return Infinity;
  }

  /** Reads again the rows that an earlier run found. */
  recall(fs: Files, path: string, ranges: readonly Range[]): void {
    for (const line of readRanges(fs, path, ranges)) {
      this.#take(line);
      this.bytesRead += line.length;
    }
    for (const range of ranges) this.ranges.push(range);
  }

  /** Reads on from `from`, and returns where a later run should start: before a last line that is still being written. */
  scan(fs: Files, path: string, from: number, buffer: Buffer): number {
    let readTo = from;
    let counted = false;
    for (const { bytes, offset, oversized } of lineBlocks(fs, path, from, buffer)) {
      this.bytesRead += bytes.length;
      const next = PROBES.map((probe) => nextWord(bytes, probe, 0));
      const complete = bytes.at(-1) === 10;
      if (complete) readTo = offset + bytes.length;
      if (oversized) {
        if (!counted && Math.min(...next) < Infinity) this.skipped++;
        counted = !complete && (counted || Math.min(...next) < Infinity);
        continue;
      }
      let result = this.#calls.size > 0 ? this.#nextResult(bytes, 0) : Infinity;
      for (let hit = Math.min(result, ...next); hit < Infinity; hit = Math.min(result, ...next)) {
        const [start, end] = lineAround(bytes, hit);
        const mattered = this.#take(bytes.subarray(start, end));
        if (mattered === undefined) this.skipped++;
        if (mattered) this.ranges.push([offset + start, end - start]);
        if (mattered && !complete) readTo = offset + end;
        for (const [index, probe] of PROBES.entries())
          if (Number(next[index]) <= end) next[index] = nextWord(bytes, probe, end);
        if (mattered || result <= end) result = this.#calls.size > 0 ? this.#nextResult(bytes, end) : Infinity;
      }
    }
    return readTo;
  }
}
