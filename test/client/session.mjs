// Runs the real Claude Code client in a sandbox's home, with a dummy key, against the mock API.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { cleanEnv, writeTree } from '../support/sandbox.mjs';
import { Terminal } from '../support/tmux.mjs';
import { CLIENT_DIR } from './install.mjs';
import { startMock } from './mock-api.mjs';

const KEY = 'sk-ant-dummy';
const CLIENT = `${CLIENT_DIR}/claude`;

export const create = (subject, more) => ({
  name: 'TaskCreate',
  input: { subject, description: `About ${subject}`, ...more },
});
export const update = (id, fields) => ({ name: 'TaskUpdate', input: { taskId: String(id), ...fields } });
export const complete = (id) => update(id, { status: 'completed' });
export const LIST = { name: 'TaskList', input: {} };

/** Lends `work` the client's whole environment, and returns what the client answered to the script's calls. */
export async function withClient(box, script, work) {
  const mock = await startMock(script);
  fs.mkdirSync(`${box.home}/tmp`, { recursive: true });
  const env = cleanEnv(box.home, {
    TERM: 'xterm-256color',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
    CLAUDE_CODE_TMPDIR: `${box.home}/tmp`,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: mock.url,
  });
  try {
    await work({ ...env, PATH: `${env.PATH}:${CLIENT_DIR}` }, mock);
  } finally {
    mock.close();
  }
  if (mock.failure) throw mock.failure;
  return mock.results;
}

function launch(box, script, env, { list, project = 'project', args = [], env: more }) {
  const cwd = `${box.home}/${project}`;
  const tools = [...new Set(script.flatMap((step) => (step.input ? step.name : [])))];
  fs.mkdirSync(cwd, { recursive: true });
  return {
    args: [...args, ...(tools.length > 0 ? ['--allowedTools', tools.join()] : [])],
    options: { cwd, env: { ...more, ...env, ...(list && { CLAUDE_CODE_TASK_LIST_ID: list }) } },
  };
}

/** Plays a script through `claude -p`. */
export const session = (box, script, settings = {}) =>
  withClient(box, script, async (env, mock) => {
    const { args, options } = launch(box, script, env, settings);
    const running = promisify(execFile)(CLIENT, ['-p', 'go', ...args], { ...options, timeout: 200_000 });
    running.child.stdin.end();
    await running;
    settings.onRequests?.(mock.requests);
  });

/** An interactive client, as its user sees it. */
class OpenSession {
  constructor(terminal, mock) {
    Object.assign(this, { terminal, mock });
  }

  /** Types a line. The pauses keep the client from taking it for a paste. */
  async submit(line) {
    await sleep(300, this.terminal.type(line));
    await this.terminal.shows(line);
    await sleep(300, this.terminal.type('', 'Enter'));
  }

  /** Submits a line that the model answers with a script. Resolves to the results of its calls. */
  async turn(script, line = 'go on') {
    const before = this.mock.results.length;
    // Tasks that are made and completed with no pause at all are often not wiped.
    this.mock.play(script.flatMap((step) => [() => sleep(200), step]));
    await this.submit(line);
    await this.terminal.shows(this.mock.lastWords);
    return this.mock.results.slice(before).map(({ text }) => text);
  }

  async exit() {
    await this.submit('/exit');
    await this.terminal.shows('[exit 0]');
  }
}

/** Lends `work` a client in a terminal, at its prompt. With `taskTools: false` it is as a new user has it. */
export function withOpenSession(box, { taskTools = true, ...settings }, work) {
  return withClient(box, [], async (env, mock) => {
    const { args, options } = launch(box, [], env, settings);
    if (!taskTools) delete options.env.CLAUDE_CODE_ENABLE_TODO_TOOLS;
    const answers = {
      theme: 'dark',
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY], rejected: [] },
      projects: { [options.cwd]: { hasTrustDialogAccepted: true } },
    };
    writeTree(box.home, { '.claude.json': answers });
    const terminal = new Terminal(box, [CLIENT, '--permission-mode', 'default', ...args], { ...options, columns: 200 });
    await terminal.shows(/for shortcuts|shift\+tab/);
    await work(new OpenSession(terminal, mock));
  });
}

/** Plays a script in a terminal, since only an interactive client wipes a list. It leaves once `until` has resolved. */
export const interactiveSession = (box, script, { until, ...settings }) =>
  withOpenSession(box, settings, async (open) => {
    await open.turn(script);
    await until();
    await open.exit();
  });

/** Runs a taskkeeper command that calls the client. */
export const withPlugin = (box, ...args) =>
  withClient(box, [], async (env) => expect(await box.start(args, { env }).done).toMatchObject({ code: 0, err: '' }));
