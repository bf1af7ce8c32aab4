import { expect } from 'vitest';
import { subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';
import { WorkingSession } from '../../support/working-session.mjs';

async function carried(world, options) {
  await world.purge(world.list('old', listOf('secret', 'other'), 40));
  world.list('next', listOf('mine'));
  await world.restore('old', options);
}

test.for([
  ['the original', { into: 'next' }, 'old', '1'],
  ['the copy', { into: 'next' }, 'next', '2'],
  ['the original of a list that was restored under another name', { as: 'copy' }, 'old', '1'],
])('forgetting %s takes both, and the plan names both', async ([, options, name, id], { world }) => {
  await carried(world, options);
  await world.purge({ olderThan: 0 });
  const { erasures } = await world.forgetTask(name, id);
  expect(erasures.map(({ action, task }) => `${action} ${task.subject}`)).toEqual(['erase secret', 'erase secret']);
  expect([world.holds('secret'), world.found('other')]).toEqual([false, ['other', 'other']]);
});

test('a copy that is on disk stays, and the plan says so', async ({ world }) => {
  await carried(world, { into: 'next' });
  expect((await world.forgetTask('old', '1')).erasures).toMatchObject([
    { action: 'erase' },
    { action: 'keep', reason: { code: 'on-disk' }, generation: { name: 'next' }, task: { id: '2' } },
  ]);
});

test('forgetting a list names the lists that its tasks were carried into, and leaves them', async ({ world }) => {
  await carried(world, { into: 'next' });
  expect((await world.forget({ patterns: ['old'] })).erasures).toMatchObject([
    { action: 'erase' },
    { reason: { code: 'carried' } },
  ]);
  expect(world.found('secret')).toEqual(['secret']);
});

test('a name that is forgotten and used again is carried again', async ({ world }) => {
  await carried(world, { into: 'next' });
  await world.forget({ patterns: ['old'] });
  world.advance(DAY);
  world.client.create('old', 'different');
  expect(await world.restore('old', { into: 'next' })).toMatchObject({
    tasks: [{ subject: 'different' }],
    alreadyThere: 0,
  });
});

test.for([1, 2])(
  'of two tasks with the same id and words, only that of generation %i is forgotten',
  async (number, { world }) => {
    for (const digit of ['a', 'b']) {
      new WorkingSession(world, uuid(digit), '/app', 'app').create('Run tests').create(`also ${digit}`);
      await world.pass();
      await world.purge({ patterns: ['app'] });
      world.advance(DAY);
    }
    await world.forgetTask(`app@${number}`, '1');
    await world.recover();
    const left = [1, 2].map((one) => subjects(world.show(`app@${one}`).tasks).includes('Run tests'));
    expect([left, world.found('Run tests')]).toEqual([[number !== 1, number !== 2], ['Run tests']]);
  },
);

test("forgetting a task takes an editor's copy of its file too", async ({ world }) => {
  const files = listOf('secret', 'other');
  await world.purge(world.list('work', { ...files, '1.json~': files['1.json'], '11.json': files['2.json'] }, 40));
  await world.forgetTask('work', '1');
  expect([world.holds('secret'), world.found('other')]).toEqual([false, ['other', 'other']]);
});
