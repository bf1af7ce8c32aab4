import { describe, expect } from 'vitest';
import { commit, readCapture } from '../../../src/jobs/capture/capture.ts';
import { scanOf } from '../../../src/jobs/inventory/inspect.ts';
import { takeInventory } from '../../../src/jobs/inventory/inventory.ts';
import { done, subjects, test } from '../../support/fixtures.mjs';
import { listOf, task } from '../../support/generate.mjs';

const went = (world, name) => world.show(name).tasks.map(({ subject, gone }) => `${subject} ${gone ?? 'there'}`);

test('every distinct version is kept once, and locks and temporary files are not', async ({ world }) => {
  const odd = { '2.json': '{"cut', '3.json': '', 'notes/a.bin': Buffer.from([0, 255]) };
  world.list('work', { ...listOf('a'), ...odd, '1.json.tmp.5.0123456789ab': 'x', '1.json.lock/x': '' }, 1);
  await world.capture();
  world.client.update('work', 1, { status: 'completed' });
  await world.capture();
  expect(await world.capture()).toMatchObject({ lists: 1, copied: 0, versions: 0 });
  const names = world.versions('work').map(({ name }) => name);
  expect(names.sort()).toEqual(['1.json', '1.json', '2.json', '3.json', 'notes/a.bin']);
});

test('a change within the same millisecond and of the same size is seen', async ({ world }) => {
  world.list('work', listOf('aaa'));
  await world.capture();
  world.list('work', listOf('bbb'));
  await world.capture();
  expect(world.found('bbb')).toEqual(['bbb']);
});

test("a task's content is its newest version that parses", async ({ world }) => {
  world.list('work', listOf('whole'), 2);
  await world.capture();
  world.list('work', { '1.json': '{"subj' }, 1);
  await world.capture();
  expect(subjects(world.show('work').tasks)).toEqual(['whole']);
});

test('a task that goes alone is deleted, and those that go together are wiped', async ({ world }) => {
  world.list('work', listOf('a', 'b', 'c'), 1);
  for (const change of [() => {}, () => world.client.delete('work', 2), () => world.client.finish('work')]) {
    change();
    await world.capture();
  }
  expect(went(world, 'work')).toEqual(['a there', 'b deleted', 'c there']);
  world.client.wipe('work');
  expect(went(world, 'work')).toEqual(['a wiped', 'b deleted', 'c wiped']);
});

test('a wipe that is seen half done is still a wipe', async ({ world }) => {
  world.list('work', listOf(done('a'), done('b')), 1);
  await world.capture();
  world.client.delete('work', 1);
  await world.capture();
  world.client.delete('work', 2);
  expect(went(world, 'work')).toEqual(['a wiped', 'b wiped']);
});

test('a snapshot that waited for the lock adds its bytes, and undoes nothing that was seen later', async ({
  world,
}) => {
  world.list('work', listOf(done('a')), 1);
  const { lists, origins } = takeInventory(world.ctx);
  const early = readCapture(world.ctx, origins, 'work', scanOf(world.ctx, lists[0]));
  world.client.wipe('work');
  await world.capture();
  commit(world.ctx, [early]);
  expect(went(world, 'work')).toEqual(['a wiped']);
  expect(world.show('work').others).toEqual([]);
});

test('a list that a delete rule matches is not copied', async ({ world }) => {
  world.config({ rules: [{ name: 'secret-*', action: 'delete' }] });
  world.list('secret-1', listOf('hidden'));
  world.list('public', listOf('shown'));
  expect(await world.capture()).toMatchObject({ copied: 1, uncopied: 1 });
  expect(world.found('')).toEqual(['shown']);
});

describe('a new generation', () => {
  test.for([
    ['the list was seen absent', ({ client, capture }) => capture(client.sweep('work'))],
    ['its directory is another', ({ client }) => client.sweep('work')],
    ['its highest id falls', ({ disk, tasks }) => ['1', '2'].map((id) => disk.unlinkSync(`${tasks}/work/${id}.json`))],
  ])('starts when %s, and hides no older one', async ([, end], { world }) => {
    world.list('work', listOf('old 1', 'old 2'), 1);
    await world.capture();
    await end(world);
    world.client.create('work', 'new');
    await world.capture();
    expect(subjects(world.show('work').tasks)).toEqual(['new']);
    expect(subjects(world.show('work@1').tasks)).toEqual(['old 1', 'old 2']);
  });

  test('starts when a gone id returns as another task', async ({ world }) => {
    world.list('work', listOf(done('old')), 1);
    await world.capture();
    world.client.wipe('work');
    await world.capture();
    world.list('work', { '1.json': task(1, { subject: 'new' }) });
    expect(world.show('work').generation.generation).toBe(2);
  });

  test('does not start after a wipe', async ({ world }) => {
    world.list('work', listOf(done('old')), 1);
    await world.capture();
    world.client.wipe('work');
    world.client.create('work', 'new');
    expect(went(world, 'work')).toEqual(['old wiped', 'new there']);
  });

  test('without tasks is not what the name means', async ({ world }) => {
    world.list('work', listOf('old'), 1);
    await world.capture();
    world.client.sweep('work');
    world.list('work', { '.lock': '' });
    expect(subjects(world.show('work').tasks)).toEqual(['old']);
  });
});

test.for([
  ['数据', '迁移数据库'],
  ['ÜBER', 'über alles'],
  ['u\u0308ber', 'über alles'],
  ['STRASSE', 'Straße'],
  ['%', '100% done'],
  ['_', 'snake_case'],
  ['"x" OR', 'say "x" or y'],
])('a search for %s finds only %s', async ([text, subject], { world }) => {
  world.list('work', listOf('迁移数据库', 'über alles', 'Straße', '100% done', 'snake_case', 'say "x" or y'));
  await world.capture();
  expect(world.found(text)).toEqual([subject]);
});
