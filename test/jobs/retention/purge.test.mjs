import { describe, expect } from 'vitest';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';
import { DAY, writeTree } from '../../support/sandbox.mjs';

const A = uuid('a');
const APP = ['/home/user/app'];
const TODOS = [{ content: 'todo', status: 'completed' }];
const todoFiles = (world) => Object.keys(world.files('../todos'));

describe('purge --delete', () => {
  const WHOLE = { project: APP, olderThan: 0, delete: true };

  test.for([
    ['of a whole project forgets', {}, false],
    ['narrowed by age spares', { olderThan: DAY }, true],
    ['narrowed by name spares', { patterns: ['*'] }, true],
    ['narrowed by kind spares', { kind: 'session' }, true],
    ['narrowed by state spares', { state: 'finished' }, true],
  ])('%s its todo files, and what only transcripts hold', async ([, narrowing, spared], { world }) => {
    world.save(new Transcript(A, APP[0]).create(1, 'secret'));
    world.write({ [`todos/${A}.json`]: [] }, 2);
    await world.purge({ ...WHOLE, ...narrowing });
    await world.recover();
    expect([todoFiles(world), world.found('')]).toEqual(spared ? [[`${A}.json`], ['secret']] : [[], []]);
  });

  test('erases the earlier lists of a name with the one on disk', async ({ world }) => {
    world.list('work', listOf('first'), 40);
    await world.purge();
    world.list('work', listOf('second'), 1);
    await world.purge({ patterns: ['work'], delete: true });
    expect([world.names(), world.versions()]).toEqual([[], []]);
  });

  test("leaves another project's earlier list of the same name", async ({ world }) => {
    world.list('work', listOf('theirs'), 40);
    world.hook(A, '/home/user/other', 'work');
    await world.purge();
    world.list('work', listOf('ours'), 1);
    world.hook(uuid('b'), APP[0], 'work');
    await world.purge(WHOLE);
    expect([world.names(), world.found('')]).toEqual([[], ['theirs']]);
  });
});

test.for([
  ['by itself takes', {}, 0],
  ['by name leaves', { patterns: ['*'] }, 1],
  ['by age leaves', { olderThan: DAY }, 1],
])('a purge %s the todo files and the copies that have expired', async ([, request, left], { world }) => {
  world.list('work', listOf('a'), 40);
  await world.purge();
  world.advance(2 * DAY);
  const rules = [
    { kind: 'named', days: 90 },
    { kind: 'session', action: 'delete' },
  ];
  world.config({ rules, archive: { keepDays: 1 } });
  world.write({ [`todos/${A}.json`]: TODOS }, 40);
  await world.purge(request);
  expect([todoFiles(world).length, world.found('').length]).toEqual([left, left]);
});

test('a delete rule keeps no new copy, and erases no earlier one', async ({ world }) => {
  await world.capture(world.list('copied', listOf('earlier'), 40));
  world.list('work', listOf('secret'), 40);
  world.config({ rules: [{ action: 'delete' }] });
  await world.purge();
  expect([world.names(), world.found('')]).toEqual([[], ['earlier']]);
});

test('a delete rule for some lists takes no other todo file, and none that is young', async ({ world }) => {
  world.config({ rules: [{ name: A, action: 'delete' }] });
  world.write({ [`todos/${A}.json`]: TODOS }, 2);
  world.write({ [`todos/${uuid('b')}.json`]: [{ content: 'todo', status: 'pending' }] }, 40);
  await world.purge();
  expect(todoFiles(world)).toHaveLength(2);
});

test('the target of a pointer that has to stay is still on disk afterwards', async ({ world }) => {
  world.list('session-aaaaaaaa', listOf('a'), 40);
  world.list('session-bbbbbbbb', { '.session-list': 'session-aaaaaaaa' }, 40);
  await world.purge({}, () => world.client.create('session-bbbbbbbb', 'b'));
  expect(world.names()).toEqual(['session-aaaaaaaa', 'session-bbbbbbbb']);
});

test("--delete of a pinned list past an administrator's period takes nothing", async ({ world }) => {
  world.list('work', listOf('earlier'), 40);
  await world.purge();
  writeTree('/etc/claude-code', { 'managed-settings.json': { cleanupPeriodDays: 20 } }, 0, world.disk);
  world.list('work', listOf('later'), 30);
  await pin(world.ctx, ['work']);
  await world.purge({ delete: true });
  expect([world.names(), world.found('earlier')]).toEqual([['work'], ['earlier']]);
});

test.for([
  ['EIO', 'unreadable'],
  ['ENOENT', 'changed'],
])('a list whose file fails with %s as it is copied is never moved', async ([code, reason], { world }) => {
  world.list('work', listOf('a'), 40);
  const renamed = [];
  const failReads = () =>
    world.intercept((call, path) => {
      if (call === 'renameSync') renamed.push(path);
      if (call === 'openSync' && path.endsWith('/1.json')) throw Object.assign(new Error(code), { code });
    });
  const { lists } = await world.purge({}, failReads);
  expect(lists).toMatchObject([{ action: 'keep', reason: { code: reason } }]);
  expect(renamed).not.toContain(`${world.tasks}/work`);
});
