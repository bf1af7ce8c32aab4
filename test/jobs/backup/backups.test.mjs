import fs from 'node:fs';
import { expect } from 'vitest';
import { openArchive } from '../../../src/archive/open/open.ts';
import { listBackups } from '../../../src/jobs/backup/backups.ts';
import { test } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

/** Returns a function that gives the age of each backup, in days. */
function withBackups(world, keep) {
  world.useRealArchive();
  const dir = fs.mkdtempSync(`${process.env.HOME}/backups-`);
  world.config({ backup: { keep, dir } });
  return () => listBackups(world.ctx).files.map(({ at }) => Math.round((Date.now() - at) / DAY));
}

function loseArchive(world) {
  const { file } = world.ctx.archive;
  world.close();
  fs.rmSync(file);
  world.ctx.archive = openArchive({ file, home: world.home, write: true });
}

test('one is made each day, and the oldest go', async ({ world }) => {
  const ages = withBackups(world, 3);
  await world.passDays(5);
  await world.pass();
  expect(ages()).toEqual([0, 1, 2]);
  world.ctx.config.backup.keep = 0;
  await world.pass();
  expect(ages()).toEqual([]);
});

test('while the archive lacks what a backup holds, that backup stays and nothing expires', async ({ world }) => {
  const ages = withBackups(world, 1);
  await world.pass(world.list('early', listOf('only in the backup'), 40));
  loseArchive(world);
  world.list('maybe-pinned', listOf('a'), 40);
  await world.passDays(3);
  expect([ages(), world.names()]).toEqual([[0, 3], ['maybe-pinned']]);
});

test('a backup stays where the newer one lacks a task that nobody erased', async ({ world }) => {
  const ages = withBackups(world, 1);
  await world.pass(world.list('early', listOf('only in the backup'), 40));
  world.ctx.archive.run('DELETE FROM versions');
  await world.passDays(1);
  expect([ages(), listBackups(world.ctx).unheld.length]).toEqual([[0, 1], 1]);
});
