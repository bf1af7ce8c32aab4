import { expect } from 'vitest';
import { subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf, task } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const [A, B] = [uuid('a'), uuid('b')];
const OWN = `todos/${A}-agent-${A}.json`;
const item = (content, status = 'pending') => ({ content, status });
const todoFiles = (world) => Object.keys(world.files('../todos'));

test.for([
  [`${A}-agent-${A}`, A],
  [A, A],
  [`${A}-agent-${B}`, `${A}-agent-${B}`],
  [`${A}-agent-2a665cea`, `${A}-agent-2a665cea`],
])('%s.json is archived as it is, becomes the list %s, and goes', async ([file, name], { world }) => {
  const bytes = '\uFEFF[{"content":"Übung","status":"In Progress"}]\r\n';
  world.write({ [`todos/${file}.json`]: bytes }, 40);
  await world.migrate();
  expect(world.show(name).tasks).toMatchObject([{ id: '1', subject: 'Übung', status: 'in_progress' }]);
  expect(world.versions(name).map(({ content }) => String(content))).toContain(bytes);
  expect([todoFiles(world), world.names()]).toEqual([[], []]);
});

test('a recent unfinished list is written into tasks/ in all three shapes, keeping its age', async ({ world }) => {
  const items = [
    { ...item('a'), activeForm: 'Doing a' },
    { ...item('b', 'completed'), id: 'add-tests', priority: 'high' },
    { ...item('c'), id: 7 },
  ];
  world.write({ [OWN]: items }, 10);
  await world.migrate();
  expect([1, 2, 3].map((id) => world.client.read(A, id))).toEqual([
    task(1, { subject: 'a', description: '', activeForm: 'Doing a' }),
    task(2, { subject: 'b', description: '', status: 'completed', metadata: { id: 'add-tests', priority: 'high' } }),
    task(3, { subject: 'c', description: '', metadata: { id: 7 } }),
  ]);
  expect(world.disk.statSync(`${world.tasks}/${A}`).mtimeMs).toBe(Date.now() - 10 * DAY);
  expect(world.found('')).toHaveLength(3);
});

test('a list in tasks/ is neither overwritten nor hidden', async ({ world }) => {
  world.list(A, listOf('modern'), 20);
  world.write({ [OWN]: [item('legacy')] }, 10);
  await world.migrate();
  expect(subjects(world.show(A).tasks)).toEqual(['modern']);
  expect(world.found('legacy')).toEqual(['legacy']);
});

test('a file of the last day stays; its list is written once, and a second run changes nothing', async ({ world }) => {
  world.write({ [OWN]: [item('a')], [`todos/${B}.json`]: [] }, 0.5);
  await world.migrate();
  world.client.sweep(A);
  const versions = world.versions();
  await world.migrate();
  expect([todoFiles(world).length, world.names(), world.versions()]).toEqual([2, [], versions]);
});

test('a file that is rewritten keeps its earlier items findable', async ({ world }) => {
  for (const content of ['first', 'second']) {
    world.write({ [OWN]: [item(content, 'completed')] });
    await world.migrate();
  }
  expect(world.found('').sort()).toEqual(['first', 'second']);
});

test.for([
  [OWN, '[{"content":', 'not a JSON array'],
  [OWN, '[{"text":"a"}]', 'item 1 has no "content"'],
  [OWN, '[{"content":"a","status":"later"}]', 'item 1 has no "status"'],
  ['todos/notes.txt', 'hello', 'its name is not that of a todo file'],
])('%s holding %s is archived, left and reported', async ([file, bytes, why], { world }) => {
  world.write({ [file]: bytes, [`todos/${B}.json`]: [] }, 40);
  const { problems } = await world.migrate();
  expect(problems).toEqual([{ subject: `${world.claude}/${file}`, message: expect.stringContaining(why) }]);
  expect(todoFiles(world)).toEqual([file.slice('todos/'.length)]);
  expect(world.versions().map(({ content }) => String(content))).toEqual([bytes]);
});

test('a pass converts at once, and removes a file only when it expires', async ({ world }) => {
  world.write({ [OWN]: [item('a', 'completed')], [`todos/${B}.json`]: [] }, 10);
  await world.pass();
  expect([world.found('a'), todoFiles(world).length]).toEqual([['a'], 2]);
  world.advance(21 * DAY);
  await world.pass();
  expect([world.found('a'), todoFiles(world).length]).toEqual([['a'], 0]);
});

test.for([
  ['with todos', [item('a', 'completed')]],
  ['that was empty', []],
])('a file %s that is rewritten after the plan stays', async ([, items], { world }) => {
  world.write({ [OWN]: items }, 40);
  const outcome = await world.migrate(() => world.write({ [OWN]: [item('new')] }));
  expect([outcome.todoFiles[0].reason.code, todoFiles(world)]).toEqual(['changed', [OWN.slice('todos/'.length)]]);
});
