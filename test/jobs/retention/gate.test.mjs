import { expect } from 'vitest';
import { mendLists } from '../../../src/jobs/health/mend-lists.ts';
import { finishInterrupted } from '../../../src/jobs/retention/gate.ts';
import { test, uuid } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';

/** Damage that no ordinary statement runs into. */
function damageQuietly({ ctx: { archive } }) {
  const column = archive.column.bind(archive);
  archive.column = (sql, ...values) => (sql.includes('_check') ? ['page 7 is never used'] : column(sql, ...values));
}

const JOBS = Object.entries({
  purge: (world) => world.purge(),
  migrate: (world) => world.migrate(),
  forget: (world) => world.forget({ patterns: ['archived'] }),
  restore: (world) => world.restore('archived'),
  'doctor --fix': (world) => mendLists(world.ctx, []),
  pass: (world) => world.pass(),
});

async function prepare(world) {
  world.list('archived', listOf('a'), 40);
  await world.purge();
  world.list('expired', listOf('b'), 40);
  world.write({ [`todos/${uuid('a')}.json`]: [{ content: 'c', status: 'completed' }] }, 40);
}

test.for(JOBS)('%s takes nothing away under a damaged archive', async ([, job], { world }) => {
  await prepare(world);
  const before = world.files('..');
  damageQuietly(world);
  await expect(job(world)).rejects.toThrow('was found damaged');
  expect([world.files('..'), world.found('a')]).toEqual([before, ['a']]);
});

test('the trash that a crash left stays while the archive is damaged, since it may be the only good copy', async ({
  world,
}) => {
  world.list('.taskkeeper/trash-y/gone', listOf('b'));
  damageQuietly(world);
  await expect(finishInterrupted(world.ctx)).rejects.toThrow('was found damaged');
  expect(Object.keys(world.files())).toEqual(['.taskkeeper/trash-y/gone/1.json']);
});

test.for(JOBS)('%s first brings back the lists that a crash left staged', async ([, job], { world }) => {
  await prepare(world);
  world.list('.taskkeeper/staged-x/back', listOf('d'));
  await job(world);
  expect(world.names()).toContain('back');
  expect(world.names()).not.toContain('.taskkeeper');
});
