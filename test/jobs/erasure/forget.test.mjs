import { createHash } from 'node:crypto';
import { describe, expect } from 'vitest';
import { readStatus } from '../../../src/jobs/queries/status.ts';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { done, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const [A, B] = [uuid('a'), uuid('b')];

/** Leaves the tasks "secret" and "other" of a session in the archive, in its transcript and in a todo file. */
async function purgedSession(world) {
  world.list(A, listOf('secret', 'other'), 40);
  world.save(new Transcript(A, '/home/user/app').create(1, 'secret').create(2, 'other'));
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
  const { decisions } = await world.purge({ project: ['/home/user/app'], olderThan: 0, delete: true });
  expect(decisions.map(({ reason }) => reason.code)).toEqual(['older-than', 'not-selected', 'live', 'project-unknown']);
  expect(world.found('').sort()).toEqual(['in c', 'in d', 'in unknown']);
  expect(world.files('../todos')).toEqual({});
});

describe('a pass forgets', () => {
  async function foundAfter(world, days) {
    world.advance(days * DAY);
    await world.pass();
    return world.found('');
  }

  test('nothing by default', async ({ world }) => {
    world.list('work', listOf('a'), 40);
    await world.pass();
    expect(await foundAfter(world, 10_000)).toEqual(['a']);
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
    expect(await foundAfter(world, 100)).toHaveLength(2);
    expect(readStatus(world.ctx).purgedByClaude).toEqual([{ name: A, tasks: 1, forgetAt: Date.now() + 30 * DAY }]);
    expect(await foundAfter(world, 29)).toHaveLength(2);
    expect(await foundAfter(world, 2)).toEqual([B]);
  });
});
