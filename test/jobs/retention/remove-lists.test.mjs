import { describe, expect } from 'vitest';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { planPurge } from '../../../src/jobs/retention/purge.ts';
import { byName, subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';

const A = uuid('a');
const outcome = ({ lists }) => Object.fromEntries(lists.map(({ list, reason }) => [list.name, reason.code]));

/** Runs `act` once, just before the list A is renamed into staging or, with `after`, at the next call. */
function atStaging(world, after, act) {
  let stage = 'waiting';
  world.intercept((call, path) => {
    const renaming = stage === 'waiting' && call === 'renameSync' && path === `${world.tasks}/${A}`;
    if (renaming && after) stage = 'due';
    else if (renaming || stage === 'due') {
      stage = 'done';
      act();
    }
  });
}

describe('between the plan and the removal', () => {
  test.for([
    ['a task is updated', ({ client }) => client.update(A, 1, { subject: 'b' }), 'changed'],
    ['a task is created', ({ client }) => client.create(A, 'b'), 'changed'],
    ['a file is rewritten in place', ({ disk, tasks }) => disk.writeFileSync(`${tasks}/${A}/1.json`, '{}'), 'changed'],
    ['a lock is taken', ({ disk, tasks }) => disk.mkdirSync(`${tasks}/${A}/.lock.lock`), 'changed'],
    ['its session is resumed', (world) => world.session(A), 'live'],
    ['it is pinned', ({ ctx }) => pin(ctx, [A]), 'pinned'],
  ])('%s: the list stays, and the others go', async ([, change, code], { world }) => {
    for (const name of [A, 'other']) world.list(name, listOf('a'), 40);
    const plan = await world.purge({}, () => change(world));
    expect(outcome(plan)).toEqual({ [A]: code, other: 'expired' });
    expect(world.names()).toEqual([A]);
  });

  test('a list that expires is not removed, since it was not shown', async ({ world }) => {
    world.list(A, listOf('a'), 29);
    await world.purge({}, () => world.advance(5 * 86_400_000));
    expect(world.names()).toEqual([A]);
  });

  test('a pointer that is touched keeps its target too', async ({ world }) => {
    world.list('session-aaaaaaaa', listOf('a'), 40);
    world.list('session-bbbbbbbb', { '.session-list': 'session-aaaaaaaa' }, 40);
    const plan = await world.purge({}, () => world.client.create('session-bbbbbbbb', 'b'));
    expect(outcome(plan)).toEqual({ 'session-aaaaaaaa': 'pointer-target', 'session-bbbbbbbb': 'changed' });
  });
});

test('a write just before the rename is found in staging, and the list is put back', async ({ world }) => {
  world.list(A, listOf('a'), 40);
  atStaging(world, false, () => world.client.create(A, 'late'));
  expect(outcome(await world.purge())).toEqual({ [A]: 'changed' });
  expect(world.client.ids(A)).toEqual([1, 2]);
  expect(world.show(A).others).toEqual([]);
});

test('a changed list whose name was taken meanwhile is archived, and the new one is left alone', async ({ world }) => {
  world.list(A, listOf('a'), 40);
  atStaging(world, true, () => {
    const [staged] = world.disk.readdirSync(`${world.tasks}/.taskkeeper`);
    world.client.create(`.taskkeeper/${staged}/${A}`, 'late');
    world.client.create(A, 'new');
  });
  await world.purge();
  expect(world.names()).toEqual([A]);
  expect(subjects(world.show(`${A}@1`).tasks)).toEqual(['a', 'late']);
  expect(subjects(world.show(A).tasks)).toEqual(['new']);
});

test('a list that cannot be read is kept, and the rest go on', async ({ world }) => {
  for (const name of ['bad', 'good']) world.list(name, listOf('a'), 40);
  world.intercept((call, path) => {
    if (call === 'openSync' && path.includes('/bad/')) throw Object.assign(new Error('EIO'), { code: 'EIO' });
  });
  expect(outcome(await world.purge())).toEqual({ bad: 'unreadable', good: 'expired' });
  expect(world.names()).toEqual(['bad']);
});

test('after a crash, staged lists go back and trash is finished', async ({ world }) => {
  world.list('.taskkeeper/staged-x/back', listOf('a'));
  world.list('.taskkeeper/trash-y/gone', listOf('b'));
  world.list('.taskkeeper/new-z/half', listOf('c'));
  await world.pass();
  expect(world.names()).toEqual(['back']);
});

test('a request to stop ends the run after the batch in hand', async ({ world }) => {
  const stopping = new AbortController();
  for (let index = 0; index < 600; index++) world.list(`list-${index}`, { '.highwatermark': '1' }, 40);
  world.ctx.signal = stopping.signal;
  world.intercept((call) => void (call === 'renameSync' && stopping.abort()));
  const kept = (await world.purge()).lists.filter(({ action }) => action === 'keep');
  expect(kept).toHaveLength(100);
  expect(
    byName(
      kept.map(({ list }) => list),
      () => 'interrupted',
    ),
  ).toEqual(outcome({ lists: kept }));
  expect(world.names()).toEqual(kept.map(({ list }) => list.name).sort());
});

test('a list whose directory is touched after it was copied is never moved, not even for a moment', async ({
  world,
}) => {
  world.list(A, listOf('a'), 40);
  const renamed = [];
  world.intercept((call, path) => {
    if (call === 'mkdirSync' && path.includes('/staged-')) world.disk.mkdirSync(`${world.tasks}/${A}/.lock.lock`);
    if (call === 'renameSync') renamed.push(path);
  });
  expect(outcome(await world.purge())).toEqual({ [A]: 'changed' });
  expect(renamed).not.toContain(`${world.tasks}/${A}`);
});

test('a fresh file that is rewritten with the same size and times is found by its bytes', async ({ world }) => {
  world.list(A, listOf('aaa'));
  atStaging(world, false, () => world.list(A, listOf('bbb')));
  expect(outcome(await world.purge({ patterns: [A] }))).toEqual({ [A]: 'changed' });
  expect(world.client.read(A, 1).subject).toBe('bbb');
});

test('a refresh between the plan and the removal is no change', async ({ world }) => {
  world.list(A, listOf('a'), 10);
  expect(outcome(await world.purge({ patterns: [A] }, () => world.pass()))).toEqual({ [A]: 'named' });
  expect(world.names()).toEqual([]);
});

test('a plan is plain data, and carrying it out leaves it as it was', async ({ world }) => {
  for (const name of [A, 'other']) world.list(name, listOf('a'), 40);
  await world.capture();
  const plan = planPurge(world.ctx, { delete: true });
  const before = structuredClone(plan);
  const done = await world.carryOut('purge', plan, () => world.client.create(A, 'b'));
  expect([plan, JSON.parse(JSON.stringify(plan))]).toEqual([before, before]);
  expect(done.erasures.map(({ action }) => action)).toEqual(['keep', 'erase']);
});
