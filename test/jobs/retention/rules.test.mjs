import { expect } from 'vitest';
import { done, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';

const [A, B] = [uuid('a'), uuid('b')];

test.for([
  ['state', { state: 'finished', days: 1 }],
  ['project', { project: '/shop', days: 1 }],
  ['project, with no copy', { project: '/shop', days: 1, action: 'delete' }],
])('a rule on %s reaches a list that the period would keep, beside a rule on names', async ([, rule], { world }) => {
  world.config({ rules: [{ name: 'other' }, rule] });
  world.list(A, listOf(done('a')), 2);
  world.list(B, listOf('b'), 2);
  world.save(new Transcript(A, '/shop'));
  const { lists } = await world.purge();
  expect([world.names(), lists[0].reason.rule]).toEqual([[B], 2]);
});

test('--state finished takes a finished list alone', async ({ world }) => {
  world.list(A, listOf(done('a')), 40);
  world.list(B, listOf('b'), 40);
  await world.purge({ state: 'finished' });
  expect(world.names()).toEqual([B]);
});

test('a project is any one of its folders', async ({ world }) => {
  world.list(A, listOf('a'), 40);
  world.save(new Transcript(A, '/real/shop'));
  await world.purge({ project: ['/linked/shop', '/real/shop'] });
  expect(world.names()).toEqual([]);
});

test('a whole name in other letters is chosen before longer names that start with it', async ({ world }) => {
  for (const name of ['Shop', 'Shop-2']) world.list(name, listOf('a'), 1);
  await world.purge({ patterns: ['shop'] });
  expect(world.names()).toEqual(['Shop-2']);
});
