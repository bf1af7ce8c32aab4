import { createHash } from 'node:crypto';
import { describe, expect } from 'vitest';
import { readStatus } from '../../../src/jobs/queries/status.ts';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { planPurge } from '../../../src/jobs/retention/purge.ts';
import { done, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const [A, B] = [uuid('a'), uuid('b')];

/** Leaves the tasks "secret" and "other" of a session in the archive, in its transcript and in a todo file. */
async function purgedSession(world) {
  world.list(A, listOf('secret', 'other'), 40);
  world.save(new Transcript(A, '/home/user/app', Date.now() - 41 * DAY).create(1, 'secret').create(2, 'other'));
  world.write({ [`todos/${A}.json`]: [{ content: 'secret', status: 'completed' }] }, 0.5);
  await world.migrate();
  await world.purge();
}

test.for([
  ['a list', (world) => world.forget({ patterns: [A] }), []],
  ['a project', (world) => world.forget({ project: ['/home/user/app'] }), []],
  ['a task', (world) => world.forgetTask(A, '1'), ['other']],
  ['a list, by purge --delete', (world) => world.purge({ patterns: [A], delete: true }), []],
])('what is forgotten stays forgotten: %s', async ([, forget, left], { world }) => {
  await purgedSession(world);
  await forget(world);
  await world.recover();
  await world.migrate();
  expect(world.found('')).toEqual(left);
  expect(world.versions().filter(({ content }) => content.includes('secret'))).toEqual([]);
});

test("a named list's tasks do not come back under the session that made them", async ({ world }) => {
  world.list('named', listOf('secret'), 40);
  world.save(new Transcript(A, '/home/user/app').create(1, 'secret'));
  await world.purge({ delete: true });
  await world.recover();
  expect(world.found('')).toEqual([]);
});

test('a name that was forgotten can be used and captured again', async ({ world }) => {
  await purgedSession(world);
  await world.forget({ patterns: [A] });
  world.client.create(A, 'new');
  await world.capture();
  expect(world.found('')).toEqual(['new']);
});

test('what is still on disk is refused', async ({ world }) => {
  world.list('work', listOf('a'));
  await world.capture();
  await expect(world.forget({ patterns: ['work'] })).rejects.toThrow('purge work --delete');
  expect(() => world.forgetTask('work', '1')).toThrow('still on disk');
});

test('a project is erased from disk and archive, and what had to stay is named', async ({ world }) => {
  await purgedSession(world);
  for (const [name, project] of [
    [B, '/home/user/app/api'],
    [uuid('c'), '/home/user/app-two'],
    [uuid('d'), '/home/user/app'],
  ]) {
    world.list(name, listOf(`in ${name[0]}`), 1);
    world.save(new Transcript(name, project));
  }
  world.list('unknown', listOf('in unknown'), 1);
  world.session(uuid('d'));
  await world.capture();
  const { lists } = await world.purge({ project: ['/home/user/app'], olderThan: 0, delete: true });
  expect(lists.map(({ reason }) => reason.code)).toEqual(['older-than', 'not-selected', 'live', 'project-unknown']);
  expect(world.found('').sort()).toEqual(['in c', 'in d', 'in unknown']);
  expect(world.files('../todos')).toEqual({});
});

describe('a pass forgets', () => {
  async function foundAfter(world, days) {
    await world.passDays(days);
    return world.found('');
  }

  test('nothing by default', async ({ world }) => {
    world.list('work', listOf('a'), 40);
    await world.pass();
    world.advance(400 * DAY);
    expect(await foundAfter(world, 3)).toEqual(['a']);
  });

  test('keepDays after a list left the disk, unless it is pinned', async ({ world }) => {
    world.config({ archive: { keepDays: 10 } });
    for (const name of ['work', 'pinned']) world.list(name, listOf(name), 40);
    await world.pass();
    await pin(world.ctx, ['pinned']);
    expect(await foundAfter(world, 9)).toHaveLength(2);
    expect(await foundAfter(world, 2)).toEqual(['pinned']);
  });

  test('30 days after it saw "claude purge" remove a list, and never for a sweep', async ({ world }) => {
    for (const name of [A, B]) world.list(name, listOf(done(name)));
    await world.pass();
    for (const name of [A, B]) world.client.sweep(name);
    world.write({ [`state/deleted-transcripts/${createHash('sha256').update(`${A}.jsonl`).digest('hex')}`]: '' });
    world.advance(100 * DAY);
    expect(await foundAfter(world, 1)).toHaveLength(2);
    expect(readStatus(world.ctx).purgedByClaude).toEqual([{ name: A, tasks: 1, forgetAt: Date.now() + 30 * DAY }]);
    expect(await foundAfter(world, 29)).toHaveLength(2);
    expect(await foundAfter(world, 2)).toEqual([B]);
  });
});

describe('a pin', () => {
  test.for([
    ['a list', (world) => world.forget({ patterns: [A] })],
    ['a project', (world) => world.forget({ project: ['/home/user/app'] })],
    ['a task', async (world) => world.forgetTask(A, '1')],
  ])('makes forget refuse %s', async ([, forget], { world }) => {
    await purgedSession(world);
    await pin(world.ctx, [A]);
    await expect(forget(world)).rejects.toThrow(
      `is pinned, so nothing was erased. To let it go, first run: taskkeeper unpin ${A}`,
    );
  });

  test('keeps the copy and the todo file from purge --delete', async ({ world }) => {
    await purgedSession(world);
    await pin(world.ctx, [A]);
    const plan = planPurge(world.ctx, { project: ['/home/user/app'], olderThan: 0, delete: true });
    expect(new Set([...plan.erasures, ...plan.todoFiles].map(({ reason }) => reason.code))).toEqual(
      new Set(['pinned']),
    );
  });
});

describe.each([
  ['forget', (world, meanwhile) => world.forget({ patterns: ['work'] }, meanwhile)],
  ['purge --delete', (world, meanwhile) => world.purge({ patterns: ['work'], delete: true }, meanwhile)],
])('between the plan and the erasure by %s', (_, erase) => {
  async function reworked(world) {
    await world.restore('work');
    world.client.create('work', 'more');
    await world.purge({ patterns: ['work'] });
  }

  test.for([
    ['the list is pinned', (world) => pin(world.ctx, ['work']), 'pinned'],
    ['the list is restored', (world) => world.restore('work'), 'on-disk'],
    ['the list gains a task that was not shown', reworked, 'changed'],
  ])('%s: the copy stays', async ([, change, code], { world }) => {
    world.list('work', listOf('kept'), 40);
    await world.purge();
    const { erasures } = await erase(world, () => change(world));
    expect(erasures).toMatchObject([{ action: 'keep', reason: { code } }]);
    expect(world.found('kept')).toEqual(['kept']);
  });
});

test('a list that purge --delete has to leave keeps its earlier generations too', async ({ world }) => {
  world.list('work', listOf('first'), 40);
  await world.purge();
  await world.capture(world.list('work', listOf('second'), 1));
  await world.purge({ patterns: ['work'], delete: true }, () => world.client.create('work', 'third'));
  expect(world.found('').sort()).toEqual(['first', 'second', 'third']);
});
