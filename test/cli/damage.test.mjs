import fs from 'node:fs';
import { expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { pagesOf, zeroPage } from '../support/damage.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir } from '../support/generate.mjs';
import { holdsText, readTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

const isAtRest = (box) =>
  fs
    .readdirSync(box.data)
    .filter((name) => name.startsWith('archive.'))
    .join() === 'archive.db';

test('a few seconds after a write, archive.db alone is the whole archive, and can be replaced', async ({ box }) => {
  const client = new Simulator(box.tasks);
  client.create('work', 'a');
  await box.daemon();
  client.create('work', 'b');
  await expect.poll(() => archivedTasks(box)).toHaveLength(2);
  await expect.poll(() => isAtRest(box)).toBe(true);
  fs.copyFileSync(box.archive, `${box.home}/copy.db`);
  expect(archivedTasks({ archive: `${box.home}/copy.db` })).toHaveLength(2);

  client.create('other', 'c');
  await expect.poll(() => archivedTasks(box)).toHaveLength(3);
  await expect.poll(() => isAtRest(box)).toBe(true);
  fs.renameSync(`${box.home}/copy.db`, box.archive);
  await expect.poll(() => archivedTasks(box)).toHaveLength(3);
  expect(box.run(['status', '--check']).code).toBe(0);
});

test('export writes all that it can read, and names the rest', ({ box }) => {
  makeClaudeDir(box.claude, { lists: 50, shells: 0, expired: 1 });
  const before = box.files();
  box.json('purge', '--yes');
  zeroPage(box.archive, pagesOf(box.archive, 'versions')[3]);
  const { code, err } = box.run(['export', '--format', 'files', '--to', 'out']);
  const written = readTree(`${box.home}/out`);
  const missing = Object.keys(before).filter((file) => written[file] !== before[file]);
  expect([code, missing.length > 0, missing.length < 15]).toEqual([3, true, true]);
  for (const [list, file] of missing.map((one) => one.split('/')))
    expect(err).toMatch(new RegExp(`${list}.*#${Number.parseInt(file, 10)}\\b`));
});

test.for([
  ['the hook', (box) => box.run(['hook'], { input: JSON.stringify({ session_id: uuid('a') }) }), 0],
  ['a pass', (box) => box.run(['daemon', '--once']), 1],
  ['archive', (box) => box.run(['archive']), 3],
])('%s captures through damage, and a repair keeps that and the pins', ([, run, code], { box }) => {
  box.list('old', listOf('old'), 40);
  box.json('pin', 'old');
  zeroPage(box.archive, 1);
  box.list(uuid('a'), listOf('meanwhile'));
  expect(run(box).code).toBe(code);
  new Simulator(box.tasks).sweep(uuid('a'));
  expect(box.run(['purge', '--yes'])).toMatchObject({
    code: 1,
    err: expect.stringContaining('taskkeeper doctor --fix'),
  });
  expect(box.run(['doctor', '--fix', '--yes'])).toMatchObject({
    code: 0,
    out: expect.stringContaining('holds 2 tasks'),
  });
  expect(box.json('purge', '--yes').lists).toMatchObject([{ name: 'old', code: 'pinned' }]);
  expect(archivedTasks(box)).toEqual([`${uuid('a')} meanwhile pending list`, 'old old pending']);
});

test('an erasure reaches backups and the damaged files, and a later repair does not bring it back', ({ box }) => {
  box.config({ backup: { dir: '~/elsewhere' } });
  for (const name of ['secret', 'other']) box.list(name, listOf(`${name} words`), 40);
  box.json('daemon', '--once');
  expect(box.json('status').backups).toMatchObject([{ file: expect.stringMatching(/\/elsewhere\/.*\.db$/) }]);
  zeroPage(box.archive, 1);
  box.json('doctor', '--fix', '--yes');
  box.json('forget', 'secret', '--yes');
  expect(holdsText(box.home, 'secret words')).toBe(false);
  fs.rmSync(box.archive);
  box.json('doctor', '--fix', '--yes');
  expect(archivedTasks(box)).toEqual(['other other words pending list']);
});
