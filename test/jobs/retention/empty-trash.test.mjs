import { expect } from 'vitest';
import { test } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';

test('trash that cannot be emptied is reported, never comes back, and goes with a later run', async ({ world }) => {
  world.list('work', listOf('a'), 40);
  world.intercept((call, _, done) => {
    if (call === 'rmSync') throw new Error('EIO');
    if (call !== 'unlink') return true;
    done(new Error('EIO'));
    return false;
  });
  const problems = [{ subject: expect.stringContaining('/.taskkeeper/trash-') }];
  expect((await world.purge()).problems).toMatchObject(problems);
  expect((await world.purge({ olderThan: Infinity })).problems).toMatchObject(problems);
  expect(world.names()).toEqual(['.taskkeeper']);
  world.intercept(() => true);
  await world.purge();
  expect(world.names()).toEqual([]);
});
