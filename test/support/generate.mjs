// Synthetic Claude directories, in the proportions of public ones: most lists are wiped shells, and most todo files
// are empty.
import fs from 'node:fs';
import path from 'node:path';
import { DAY, writeTree } from './sandbox.mjs';

const STATUSES = ['pending', 'pending', 'in_progress', 'completed', 'completed'];
const WORDS = `add fix refactor auth token schema endpoint cache test migrate handler queue retry parser config deploy
  review index render layout billing webhook Übersicht café 数据库 迁移 テスト 배포 проверка`.split(/\s+/);

export function randomSource(seed) {
  let state = seed >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (n) => Math.floor(next() * n);
  const pick = (items) => items[below(items.length)];
  const words = (n) => Array.from({ length: n }, () => pick(WORDS)).join(' ');
  const uuid = () => 'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replace(/x/g, () => below(16).toString(16));
  return { next, below, pick, words, uuid };
}

export const task = (id, fields = {}) => ({
  id: String(id),
  subject: `Task ${id}`,
  description: `About task ${id}`,
  status: 'pending',
  blocks: [],
  blockedBy: [],
  ...fields,
});

/** The files of a list, from the fields of tasks 1, 2, … A string is a subject. */
export const listOf = (...tasks) =>
  Object.fromEntries([
    ['.lock', ''],
    ...tasks.map((fields, at) => [
      `${at + 1}.json`,
      task(at + 1, typeof fields === 'string' ? { subject: fields } : fields),
    ]),
  ]);

/** Builds a transcript, row by row, as Claude Code writes it. */
export class Transcript {
  constructor(session, cwd, at = Date.now() - 2 * DAY) {
    Object.assign(this, { session, cwd, at, rows: [], calls: 0 });
    this.row({ type: 'queue-operation', operation: 'enqueue', cwd: undefined });
    this.row({ type: 'user', message: { role: 'user', content: 'go' } });
  }

  row(fields) {
    this.at += 1000;
    const { cwd, session: sessionId } = this;
    this.rows.push(
      JSON.stringify({
        cwd,
        sessionId,
        uuid: `row-${this.at}`,
        timestamp: new Date(this.at),
        ...this.marks,
        ...fields,
      }),
    );
    return this;
  }

  /** Gives the rows from here on these fields too. */
  marked(marks) {
    return Object.assign(this, { marks });
  }

  call(name, input, content, { isError, data } = {}) {
    const id = `toolu_${this.session.slice(0, 8)}_${this.at}_${++this.calls}`;
    this.row({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] } });
    const result = { tool_use_id: id, type: 'tool_result', content, is_error: isError };
    return this.row({ type: 'user', message: { role: 'user', content: [result] }, toolUseResult: data });
  }

  create(id, subject, more = {}) {
    return this.call(
      'TaskCreate',
      { subject, description: `About ${subject}`, ...more },
      `Task #${id} created successfully: ${subject}`,
    );
  }

  update(id, input, fields = input.status === 'deleted' ? 'deleted' : Object.keys(input).join(', ')) {
    return this.call('TaskUpdate', { taskId: String(id), ...input }, `Updated task #${id} ${fields}`);
  }

  title(aiTitle) {
    this.rows.push(JSON.stringify({ type: 'ai-title', aiTitle, sessionId: this.session }));
    return this;
  }

  prompt(lastPrompt) {
    this.rows.push(JSON.stringify({ type: 'last-prompt', lastPrompt, sessionId: this.session }));
    return this;
  }

  /** Writes it into a Claude directory, and returns its path. */
  save(claudeDir, name = `${this.session}.jsonl`, disk = fs) {
    const file = path.join(claudeDir, 'projects', this.cwd.replace(/[^A-Za-z0-9]/g, '-'), name);
    disk.mkdirSync(path.dirname(file), { recursive: true });
    disk.writeFileSync(file, `${this.rows.join('\n')}\n`);
    return file;
  }
}

/** `expired` is the share of lists older than 30 days, and `shells` the share that hold no task. */
export function makeClaudeDir(dir, { lists = 500, expired = 0.5, shells = 0.78, todos = 0, seed = 1 } = {}) {
  const { next, below, pick, words, uuid } = randomSource(seed);
  const names = [];
  fs.mkdirSync(path.join(dir, 'tasks'), { recursive: true });
  for (let n = 0; n < lists; n++) {
    const name = next() < 0.03 ? `project-${n}` : uuid();
    const age = next() < expired ? 31 + next() * 60 : 1 + next() * 27;
    const count = 1 + below(1 + below(18));
    const fields = (_, at) => ({
      subject: words(5),
      description: words(5 + below(40)),
      activeForm: words(4),
      status: pick(STATUSES),
      blocks: at === 0 && count > 1 ? ['2'] : [],
      blockedBy: at === 1 ? ['1'] : [],
    });
    const files =
      next() < shells
        ? { '.lock': '', '.highwatermark': String(count) }
        : listOf(...Array.from({ length: count }, fields));
    writeTree(path.join(dir, 'tasks', name), files, age);
    names.push(name);
  }
  for (let n = 0; n < todos; n++) {
    const session = uuid();
    const item = () => ({ content: words(7), status: pick(STATUSES), activeForm: words(5) });
    const items = Array.from({ length: next() < 0.92 ? 0 : 1 + below(9) }, item);
    writeTree(path.join(dir, 'todos'), { [`${session}-agent-${session}.json`]: items }, 2 + next() * 90);
  }
  return names;
}

/** Writes a transcript of about `bytes` for each session: file reads and prose, with a few tasks made and finished. */
export function makeTranscripts(dir, sessions, bytes, seed = 1) {
  const { below, words } = randomSource(seed);
  const code = fs.readFileSync(new URL('../../node_modules/@types/node/fs.d.ts', import.meta.url), 'utf8');
  for (const session of sessions) {
    const transcript = new Transcript(
      session,
      `/home/user/code/project-${below(12)}`,
      Date.now() - (1 + below(25)) * DAY,
    );
    const tasks = 1 + below(8);
    for (let id = 1; id <= tasks; id++) transcript.create(id, words(5));
    for (let id = 1; id <= tasks; id++) {
      transcript.update(id, { status: 'in_progress' });
      for (let size = 0; size < bytes / tasks - 3000; size += transcript.rows.slice(-3).join().length) {
        const from = below(code.length - 8000);
        transcript.row({ type: 'assistant', message: { content: [{ type: 'text', text: words(60) }] } });
        transcript.call('Read', { file_path: '/src/file.ts' }, code.slice(from, from + below(8000)));
      }
      transcript.update(id, { status: 'completed' });
    }
    transcript.title(words(8)).save(dir);
  }
}
