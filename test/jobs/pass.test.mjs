import { expect } from 'vitest';
import { runsSince } from '../../src/archive/notes/runs.ts';
import { pin } from '../../src/jobs/retention/pin.ts';
import { Failure } from '../../src/model/errors.ts';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { DAY, writeTree } from '../support/sandbox.mjs';

const dirAge = (world, name) => Math.round((Date.now() - world.disk.statSync(`${world.tasks}/${name}`).mtimeMs) / DAY);

test('kept lists that are pinned or hold tasks are refreshed, once they are 12 hours old', async ({ world }) => {
  world.list('tasks', listOf('a'), 10);
  world.list('young', listOf('a'), 0.4);
  for (const name of ['shell', 'pinned']) world.list(name, { '.highwatermark': '1' }, 10);
  await pin(world.ctx, ['pinned']);
  world.advance(DAY / 100);
  const { run } = await world.pass();
  expect(run.events).toMatchObject([{ subject: 'tasks', action: 'refreshed' }]);
  expect(['tasks', 'pinned', 'shell'].map((name) => dirAge(world, name))).toEqual([0, 0, 10]);
});

test('a refresh is no activity: the list expires on its day', async ({ world }) => {
  world.list('work', listOf('a'), 25.5);
  const left = [];
  for (let day = 0; day < 6; day++) {
    await world.pass();
    left.push(world.names().length);
    world.advance(DAY);
  }
  expect(left).toEqual([1, 1, 1, 1, 1, 0]);
});

test("nothing is refreshed under an administrator's period", async ({ world }) => {
  writeTree('/etc/claude-code', { 'managed-settings.json': { cleanupPeriodDays: 20 } }, 0, world.disk);
  world.list('work', listOf('a'), 10);
  await pin(world.ctx, ['work']);
  await world.pass();
  expect(dirAge(world, 'work')).toBe(10);
});

test.for([
  ['settings', (world) => world.pass(world.write({ 'settings.json': '{' }))],
  ['config', (world) => world.pass(new Failure('a bad config', 'config'))],
])('under invalid %s it captures and refreshes, and removes nothing', async ([, run], { world }) => {
  world.list('work', listOf('a'), 400);
  expect((await run(world)).invalid).toBeDefined();
  expect([world.found('a'), dirAge(world, 'work')]).toEqual([['a'], 0]);
});

test('each pass is recorded without task text, and old records are pruned', async ({ world }) => {
  world.list('work', listOf('private words'), 40);
  await world.pass();
  const events = [{ subject: 'work', action: 'archived', reason: 'expired: idle for over 30 days' }];
  expect(runsSince(world.ctx.archive, 0)).toEqual([{ id: 1, job: 'pass', at: Date.now(), copied: 1, events }]);
  world.advance(89 * DAY);
  await world.passDays(2);
  expect(runsSince(world.ctx.archive, 0).flatMap((run) => run.events)).toEqual([]);
});

test.for([
  ['todos/', (path) => path.endsWith('/todos'), 'todos', []],
  ['tasks/', (path) => path.endsWith('/tasks'), 'expire', ['work']],
])('a pass that cannot read %s records that, and does what it still can', async ([, fails, step, left], { world }) => {
  world.list('work', listOf('a'), 40);
  world.write({ 'todos/.keep': '' });
  world.intercept((call, path) => {
    if (call === 'readdirSync' && fails(path)) throw new Error('EIO');
  });
  const { run } = await world.pass();
  expect(run.events).toContainEqual(
    expect.objectContaining({ subject: step, action: step === 'todos' ? 'error' : 'failed' }),
  );
  expect(world.names()).toEqual(left);
});

test.for([
  ['within reportDays', 5],
  ['by a clock that has jumped', 400],
])('the record of a pass is not pruned %s', async ([, days], { world }) => {
  await world.pass();
  await world.pass(world.advance(days * DAY));
  expect(runsSince(world.ctx.archive, 0)).toHaveLength(2);
});

test('a list that cannot be read is recorded once, beside what else happened', async ({ world }) => {
  for (const name of ['bad', 'good']) world.list(name, listOf('a'), 40);
  world.disk.symlinkSync('/elsewhere', `${world.tasks}/bad/link`);
  world.list('bad', {}, 40);
  const { events } = (await world.pass()).run;
  const subjectsOf = (wanted) => events.flatMap(({ action, subject }) => (action === wanted ? subject : []));
  expect([subjectsOf('error'), subjectsOf('archived')]).toEqual([['bad'], ['good']]);
});
