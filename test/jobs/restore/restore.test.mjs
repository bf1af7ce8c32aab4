import { expect } from 'vitest';
import { done, test } from '../../support/fixtures.mjs';
import { listOf, task } from '../../support/generate.mjs';

const claimed = { subject: 'b', status: 'in_progress', owner: 'agent', blockedBy: ['1'], blocks: ['3'] };
const CHAIN = listOf({ ...done('a'), blocks: ['2'] }, claimed, { subject: 'c', blockedBy: ['2'] });

test('every file comes back byte for byte, with a fresh mtime, in the same generation', async ({ world }) => {
  const odd = { '4.json': '\uFEFF{"subject":"x", "extra": 1}\r\n', '5.json': '{', 'a/b.bin': Buffer.from([255]) };
  world.list('work', { ...CHAIN, ...odd, '.highwatermark': '9\n' }, 40);
  const before = world.files('work');
  await world.purge();
  await world.restore('work');
  expect(world.files('work')).toEqual(before);
  expect((await world.purge()).lists[0].reason.code).toBe('not-expired');
  expect(world.show('work').others).toEqual([]);
});

test('a wiped shell gets its tasks back, but for deleted ones, and no id is issued twice', async ({ world }) => {
  world.list('work', CHAIN, 1);
  await world.capture();
  world.client.delete('work', 3);
  world.client.finish('work');
  await world.capture();
  world.client.wipe('work');
  expect(await world.restore('work')).toMatchObject({ finished: true, tasks: [{ id: '1' }, { id: '2' }] });
  expect(world.client.readAll('work').map(({ blocks }) => blocks)).toEqual([['2'], []]);
  expect(world.client.create('work', 'next')).toBe(4);
});

test('a file that is there is never overwritten', async ({ world }) => {
  world.list('work', listOf('a'), 1);
  await world.capture();
  world.client.update('work', 1, { subject: 'newer' });
  expect(await world.restore('work')).toMatchObject({ tasks: [], alreadyThere: 1 });
  expect(world.client.read('work', 1).subject).toBe('newer');
});

test('another list of that name needs --as or --into', async ({ world }) => {
  world.list('work', listOf('old'), 40);
  await world.purge();
  world.client.create('work', 'new');
  await expect(world.restore('work@1')).rejects.toThrow('Use --as NAME');
  await expect(world.restore('work@1', { as: 'work' })).rejects.toThrow('never overwrites');
  await world.restore('work@1', { as: 'earlier' });
  expect(['earlier', 'work'].map((name) => world.client.read(name, 1).subject)).toEqual(['old', 'new']);
});

test('--open leaves out finished tasks, their edges and stale claims', async ({ world }) => {
  world.list('work', CHAIN, 40);
  await world.purge();
  await world.restore('work', { open: true });
  expect(world.client.readAll('work')).toEqual([
    task(2, { subject: 'b', blocks: ['3'] }),
    task(3, { subject: 'c', blockedBy: ['2'] }),
  ]);
});

test('--into renumbers ids and edges past the watermark, and adds nothing a second time', async ({ world }) => {
  world.list('old', CHAIN, 1);
  world.list('current', { ...listOf('mine'), '.highwatermark': '7' });
  for (const added of [2, 0]) {
    expect((await world.restore('old', { open: true, into: 'current' })).tasks).toHaveLength(added);
  }
  expect(world.client.readAll('current')).toMatchObject([
    { id: '1', subject: 'mine' },
    { id: '8', subject: 'b', status: 'pending', blocks: ['9'], blockedBy: [] },
    { id: '9', subject: 'c', blockedBy: ['8'] },
  ]);
  expect(world.client.read('current', 8).owner).toBeUndefined();
});

test("--into waits for the client's list lock, and numbers after what the client made meanwhile", async ({ world }) => {
  world.list('old', listOf('carried'), 1);
  world.list('current', listOf('mine'));
  world.disk.mkdirSync(`${world.tasks}/current/.lock.lock`);
  let tries = 0;
  world.intercept((call) => {
    if (call !== 'mkdir' || ++tries !== 3) return;
    world.client.create('current', 'meanwhile');
    world.disk.rmdirSync(`${world.tasks}/current/.lock.lock`);
  });
  await world.restore('old', { into: 'current' });
  expect(world.client.readAll('current').map(({ subject }) => subject)).toEqual(['mine', 'meanwhile', 'carried']);
});

test('a name in a doctored archive cannot lead out of the list', async ({ world }) => {
  world.list('work', { ...listOf('a'), note: 'x' }, 40);
  await world.purge();
  world.ctx.archive.run("UPDATE files SET name = '../../../../escaped' WHERE name = 'note'");
  await expect(world.restore('work')).rejects.toThrow('leads out of its folder');
  expect(Object.keys(world.files('..'))).toEqual([]);
});
