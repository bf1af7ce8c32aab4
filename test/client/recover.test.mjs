// Plays seeded random task calls through the real client, and compares what `recover` rebuilds with what it left.
import fs from 'node:fs';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { randomSource } from '../support/generate.mjs';
import { create, LIST, session, update } from './session.mjs';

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
