import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { unlessRefused } from '../support/properties.mjs';

test('the seeded suites pass over a refusal, and fail on a broken statement', async ({ world }) => {
  expect(await unlessRefused(() => world.show('no-such-list'))).toBeUndefined();
  await expect(unlessRefused(() => world.ctx.archive.run('SELECT absent FROM lists'))).rejects.toThrow(
    'no such column',
  );
});
