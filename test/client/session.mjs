// Runs the real Claude Code client in a sandbox's home, with a dummy key, against the mock API.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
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
  withClient(box, script, (env) => {
    const { args, options } = launch(box, script, env, settings);
    const running = promisify(execFile)(CLIENT, ['-p', 'go', ...args], { ...options, timeout: 200_000 });
    running.child.stdin.end();
    return running;
  });

/** Plays a script in a terminal, since only an interactive client wipes a list. It leaves once `until` has resolved. */
export function interactiveSession(box, script, { until, ...settings }) {
  // Tasks that are made and completed with no pause at all are often not wiped.
  const paced = script.flatMap((step) => [() => sleep(300), step]);
  return withClient(box, paced, async (env, mock) => {
    const { args, options } = launch(box, script, env, settings);
    const answers = {
      theme: 'dark',
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY], rejected: [] },
      projects: { [options.cwd]: { hasTrustDialogAccepted: true } },
    };
    writeTree(box.home, { '.claude.json': answers });
    const terminal = new Terminal(box, [CLIENT, 'go', ...args], options);
    await terminal.shows(mock.lastWords);
    await until();
    terminal.type('/exit');
    await terminal.shows('/exit');
    terminal.type('', 'Enter');
    await terminal.shows('[exit 0]');
  });
}
