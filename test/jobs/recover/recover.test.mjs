import { describe, expect } from 'vitest';
import { done, subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript, task } from '../../support/generate.mjs';

const [A, B] = [uuid('a'), uuid('b')];
const start = (session = A, at) => new Transcript(session, '/home/user/app', at);
const reminder = (...content) => ({ type: 'attachment', attachment: { type: 'task_reminder', content } });
const created = (id, subject) => `Task #${id} created successfully: ${subject}`;

describe('after the task "a" is created', () => {
  const update = (input, text, more) => (t) => t.call('TaskUpdate', { taskId: '1', ...input }, text, more);
  test.for([
    ['an update', (t) => t.update(1, { status: 'in_progress', owner: 'me' }), [{ status: 'in_progress', owner: 'me' }]],
    ['a veto', update({ status: 'completed' }, 'TaskCompleted hook feedback: no'), [{ status: 'pending' }]],
    ['a miss', update({ taskId: '9', status: 'completed' }, 'Task not found'), [{ status: 'pending' }]],
    ['an error', (t) => t.call('TaskCreate', { subject: 'b' }, created(2, 'b'), { isError: true }), [{ id: '1' }]],
    ['a delete', (t) => t.update(1, { status: 'deleted', subject: 'x' }), [{ subject: 'a', gone: 'deleted' }]],
    [
      'a repaired call',
      (t) => t.call('TaskCreate', { task: { title: 'b', active_form: 'B', status: 'completed' } }, created(2, 'b')),
      [{}, { subject: 'b', description: 'b', activeForm: 'B', status: 'pending' }],
    ],
    [
      'an edge, and one to a missing task',
      (t) => t.create(2, 'b').update(2, { addBlockedBy: ['1', '9'] }, 'blockedBy'),
      [{ blocks: ['2'] }, { blockedBy: ['1'] }],
    ],
    [
      'a reminder',
      (t) => t.row(reminder(task(1, done('a')), task(2, { subject: 'theirs', owner: 'other' }))),
      [{ status: 'completed' }, { subject: 'theirs', owner: 'other' }],
    ],
    [
      'text that only quotes a call',
      (t) => t.call('Read', {}, `${start().create(2, 'quoted').rows.join('\n')}\n${created(2, 'quoted')}`),
      [{ id: '1' }],
    ],
  ])('%s', async ([, more, tasks], { world }) => {
    world.save(more(start().create(1, 'a')));
    await world.recover();
    expect(world.show(A).tasks).toMatchObject(tasks.map((fields) => ({ ...fields, recovered: true })));
  });
});

test("a subagent's calls join its parent's by time, and repeated calls count once", async ({ world }) => {
  const parent = start().create(1, 'a');
  const agent = start(A, parent.at).create(2, 'b').update(1, { status: 'in_progress' });
  parent.at = agent.at;
  world.save(parent.update(1, { status: 'completed' }));
  world.save(agent, `${A}/subagents/agent-1.jsonl`);
  world.save(parent, `${A}/subagents/agent-acompact-2.jsonl`);
  expect(await world.recover()).toMatchObject({ tasks: 2 });
  expect(world.show(A).tasks).toMatchObject([done('a'), { subject: 'b' }]);
});

test('a fork does not own the calls that it copied', async ({ world }) => {
  const origin = start().create(1, 'original');
  const fork = start(B, origin.at + 60_000);
  fork.rows.push(...origin.rows.slice(1).map((row) => row.replaceAll(A, B)));
  world.save(origin);
  world.save(fork.create(1, 'forked'));
  await world.recover();
  expect([A, B].map((name) => subjects(world.show(name).tasks))).toEqual([['original'], ['forked']]);
  expect(world.found('')).toHaveLength(2);
});

test('sessions that shared a named list are pointed out, and merged by --as', async ({ world }) => {
  const first = start().create(1, 'a');
  world.save(first);
  world.save(start(B, first.at).create(2, 'b').update(1, { status: 'completed' }));
  expect((await world.recover()).sharedGroups).toEqual([[A, B]]);
  await world.recover({ sessions: ['aaaa', 'bbbb'], as: 'shared' });
  expect(world.show('shared').tasks).toMatchObject([done('a'), { subject: 'b' }]);
  expect(world.found('')).toHaveLength(2);
});

test('a captured task is neither replaced nor doubled, under any name', async ({ world }) => {
  world.list(A, { '2.json': task(2, { subject: 'b', description: 'edited by hand' }), '.highwatermark': '4' });
  world.list('named', listOf('in a named list'));
  world.save(start().create(1, 'a').create(2, 'b'));
  world.save(start(B, Date.now() - 4000).create(1, 'in a named list'));
  expect(await world.recover()).toMatchObject({ tasks: 1, beyondRecovery: 2 });
  expect(world.show(A).tasks).toMatchObject([{ subject: 'a', gone: 'wiped' }, { description: 'edited by hand' }]);
  expect(world.found('')).toHaveLength(3);
});

test('the todos of every call that was accepted are recovered', async ({ world }) => {
  const todos = (content) => ({ todos: [{ content, status: 'completed' }] });
  const transcript = start().call('TodoWrite', todos('first'), 'ok').call('TodoWrite', todos('last'), 'ok');
  world.save(transcript.call('TodoWrite', todos('refused'), 'no', { isError: true }));
  await world.recover();
  expect(world.found('')).toEqual(['last', 'first']);
});

test('a second run reads only what is new, also from a row that was half written', async ({ world }) => {
  const transcript = start().create(1, 'a').call('Read', {}, 'x'.repeat(500_000)).create(2, 'b');
  const file = world.save(transcript);
  world.disk.truncateSync(file, world.disk.statSync(file).size - 50);
  expect(await world.recover()).toMatchObject({ tasks: 1 });
  expect(await world.recover()).toMatchObject({ tasks: 0, bytesRead: 0 });
  world.save(transcript.update(1, { status: 'completed' }));
  const { tasks, bytesRead } = await world.recover();
  expect([tasks, bytesRead < 5000]).toEqual([1, true]);
  expect(world.show(A).tasks).toMatchObject([done('a'), { subject: 'b' }]);
});

test('damaged rows are skipped and counted, and a BOM and CRLF are no damage', async ({ world }) => {
  const transcript = start().create(1, 'a');
  transcript.rows.push(
    '{"name":"TaskCreate", cut',
    JSON.stringify({ attachment: { type: 'task_reminder', content: 1 } }),
  );
  transcript.rows = transcript.create(2, 'b').rows.map((row, at) => `${at === 0 ? '\uFEFF' : ''}${row}\r`);
  world.save(transcript);
  expect(await world.recover()).toMatchObject({ tasks: 2, skippedRows: 2 });
});
