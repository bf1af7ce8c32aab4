// Plays seeded random task calls through the real client, and compares what `recover` rebuilds with what it left.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { randomSource } from '../support/generate.mjs';
import { complete, create, LIST, session, update, withOpenSession } from './session.mjs';

const [A, B] = [uuid('a'), uuid('b')];

function randomCalls(seed, count) {
  const { below, pick, words } = randomSource(seed);
  const id = () => String(1 + below(9));
  const text = () => pick([words(3), words(2), `"${words(1)}"\n\\ 😀`, ` ${words(2)} `]);
  const metadata = () => ({ [pick(['a', 'b'])]: pick([1, 'x', null, { deep: [true] }]) });
  const field = () =>
    pick([
      { status: pick(['pending', 'in_progress', 'completed']) },
      { status: pick(['completed', 'deleted', 'nonsense']) },
      { subject: text() },
      { description: pick([text(), '']) },
      { activeForm: text() },
      { owner: pick(['ann', 'bo', '']) },
      { metadata: metadata() },
      { addBlocks: [id(), id()] },
      { addBlockedBy: [id()] },
    ]);
  const call = () =>
    pick([
      create(text(), pick([{}, { activeForm: text() }, { metadata: metadata() }, { status: 'completed' }])),
      {
        name: 'TaskCreate',
        input: pick([{ title: text() }, { content: text() }, { task: { name: text(), active_form: text() } }, {}]),
      },
      update(id(), field()),
      update(id(), { ...field(), ...field() }),
      update(id(), { ...field(), ...field(), ...field() }),
      { name: 'TaskUpdate', input: { [pick(['id', 'task_id'])]: id(), ...field() } },
      pick([LIST, { name: 'TaskGet', input: { taskId: id() } }]),
    ]);
  return Array.from({ length: count }, call);
}

const tasksOnDisk = (box, name) =>
  Object.keys(box.files(name))
    .filter((file) => file.endsWith('.json'))
    .map((file) => JSON.parse(fs.readFileSync(`${box.tasks}/${name}/${file}`, 'utf8')))
    .sort((a, b) => a.id - b.id);

function expectRecovery(box, names, ...flags) {
  const left = names.map((name) => tasksOnDisk(box, name));
  expect(left.flat().length).toBeGreaterThan(1);
  fs.rmSync(box.tasks, { recursive: true });
  expect(box.json('recover', '--yes', ...flags).skippedRows).toBe(0);
  for (const name of names) box.json('restore', name);
  expect(names.map((name) => tasksOnDisk(box, name))).toEqual(left);
}

test.for([1, 2, 3, 4, 5, 6])('a session, its resume and its fork (seed %i)', async (seed, { box }) => {
  await session(box, randomCalls(seed, 40), { args: ['--session-id', A] });
  await session(box, randomCalls(seed + 100, 25), { args: ['--resume', A] });
  await session(box, randomCalls(seed + 200, 25), { args: ['--resume', A, '--fork-session', '--session-id', B] });
  expectRecovery(box, [A, B]);
});

test('sessions in two projects that share a named list', async ({ box }) => {
  await session(box, randomCalls(7, 40), { list: 'shared' });
  await session(box, randomCalls(8, 40), { list: 'shared', project: 'other' });
  expectRecovery(box, ['shared'], '--as', 'shared');
});

test("a subagent's calls", async ({ box }) => {
  const delegate = { name: 'Agent', input: { description: 'help', prompt: 'go on', run_in_background: false } };
  await session(box, [create('parent'), delegate, ...randomCalls(9, 30)], { args: ['--session-id', A] });
  expect(Object.keys(box.files('../projects')).join()).toContain('subagents/agent-');
  expectRecovery(box, [A]);
});

test('a todo list', async ({ box }) => {
  const write = (status) => ({
    name: 'TodoWrite',
    input: { todos: [{ content: 'a todo', status, activeForm: 'Doing' }] },
  });
  await session(box, [write('pending'), write('completed')], {
    args: ['--session-id', A],
    env: { CLAUDE_CODE_ENABLE_TASKS: '0' },
  });
  box.json('recover', '--yes');
  expect(box.json('show', A).tasks).toMatchObject([{ subject: 'a todo', status: 'completed' }]);
});

const TEAMS = { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' };

/** With `tasks/` removed and a new archive, `recover` must rebuild what the daemon captured, list for list. */
function expectAsCaptured(box) {
  const tasksOf = (...flags) =>
    box
      .json(...flags, 'search')
      .matches.map(({ list, task }) => `${list} #${task.id} ${task.subject} ${task.status}`)
      .sort();
  box.json('archive');
  const captured = tasksOf();
  expect(captured.length).toBeGreaterThan(1);
  fs.rmSync(box.tasks, { recursive: true });
  expect(box.json('--data-dir', 'fresh', 'recover', '--yes')).toMatchObject({ sharedGroups: [], beyondRecovery: 0 });
  expect(tasksOf('--data-dir', 'fresh')).toEqual(captured);
}

test.for([
  ['a plain session', {}],
  ['a team session', TEAMS],
])('%s through /compact, /rewind, /clear and /branch', async ([, env], { box }) => {
  await box.daemon();
  await withOpenSession(box, { env }, async (client) => {
    await client.turn([create('first'), create('second')]);
    await client.submit('/compact');
    await client.terminal.shows('Compacted');
    await client.turn([update(1, { status: 'in_progress' })], 'to be rewound');
    await client.submit('/rewind');
    for (const key of ['Up', 'Enter', 'Enter', 'C-u']) await sleep(700).then(() => client.terminal.type('', key));
    await client.submit('/clear');
    await client.turn([create('third'), complete(1)]);
    if (env !== TEAMS) await client.submit('/branch').then(() => client.turn([create('fourth')]));
    await client.exit();
  });
  expectAsCaptured(box);
});

test.for(['in-process', 'tmux'])('a teammate that runs %s', async (teammateMode, { box }) => {
  box.write({ 'settings.json': { teammateMode } });
  box.cleanups.push(() => box.shell('for socket in tmp/tmux-*/*; do tmux -S "$socket" kill-server; done'));
  await box.daemon();
  await withOpenSession(box, { env: { ...TEAMS, TMUX_TMPDIR: `${box.home}/tmp` } }, async (client) => {
    client.mock.teammates['your part'] = [complete(1), create('by the teammate')];
    await client.turn([
      create('job'),
      { name: 'Agent', input: { name: 'worker', description: 'help', prompt: 'Do your part' } },
    ]);
    await expect.poll(() => box.json('search', 'by the teammate').total).toBe(1);
    await expect
      .poll(() => Object.values(box.files('../projects')).join())
      .toContain('created successfully: by the teammate');
    process.kill(Number.parseInt(fs.readdirSync(`${box.claude}/sessions`)[0], 10), 'SIGKILL');
  });
  expectAsCaptured(box);
});
