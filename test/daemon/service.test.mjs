import { createHash } from 'node:crypto';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { createLog } from '../../src/daemon/log.ts';
import { archivedTasks } from '../support/archived.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir } from '../support/generate.mjs';
import { Simulator } from '../support/simulator.mjs';

const headline = (box, ...flags) => box.run(flags).out.split('\n')[0];

test('it catches up at the start, is the only one, says how it is, and stops cleanly', async ({ box }) => {
  box.list('old', listOf('private words'), 40);
  const daemon = await box.daemon();
  expect([box.names(), archivedTasks(box)]).toEqual([[], ['old private words pending list']]);
  expect(box.run(['daemon'])).toMatchObject({
    code: 1,
    err: expect.stringContaining(`already running for ${box.claude}`),
  });
  expect(headline(box)).toBe('Protected.');
  fs.mkdirSync(`${box.home}/work`);
  expect(headline(box, '--claude-dir', 'work')).toBe('NOT PROTECTED: the daemon serves another directory, ~/.claude.');
  daemon.kill('SIGTERM');
  const { code, out } = await daemon.done;
  expect([
    code,
    out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg),
  ]).toEqual([0, ['watching', 'pass done', 'stopped']]);
  expect(out).not.toContain('private');
  expect(headline(box)).toBe('NOT PROTECTED: the daemon is down.');
});

test('it follows the config and SIGHUP; under a bad config it captures by the last good one, and expires nothing', async ({
  box,
}) => {
  const client = new Simulator(box.tasks);
  const good = { schedule: '* * * * * *', rules: [{ name: 'secret', action: 'delete' }] };
  const daemon = await box.daemon();
  daemon.kill('SIGHUP');
  await expect.poll(() => box.log()).toContain('reloaded');
  box.config(good);
  await expect.poll(() => box.passes()).toBeGreaterThan(1);

  box.config('{ "rules": ');
  await expect.poll(() => box.log()).toContain('capture goes on, and nothing expires');
  const before = box.passes();
  await expect.poll(() => box.passes()).toBeGreaterThan(before);
  box.list('old', listOf('a'), 400);
  client.create('secret', 'b');
  await expect.poll(() => box.passes()).toBeGreaterThan(before + 2);
  expect([box.names(), archivedTasks(box)]).toEqual([['old', 'secret'], ['old a pending']]);

  box.config(good);
  await expect.poll(() => box.names()).toEqual(['secret']);
});

test('a bad config at the start exits 78', async ({ box }) => {
  box.config({ schedule: 'never' });
  expect(await box.start(['daemon']).done).toMatchObject({ code: 78, err: expect.stringContaining('schedule') });
});

test('SIGTERM in the middle of a pass leaves every list on disk or in the archive, and none in staging', async ({
  box,
}) => {
  const names = makeClaudeDir(box.claude, { lists: 1500, expired: 1 });
  const daemon = box.start(['daemon']);
  const watcher = fs.watch(box.tasks, () => daemon.kill('SIGTERM') && watcher.close());
  expect((await daemon.done).code).toBe(0);
  expect(box.names()).not.toContain('.taskkeeper');
  expect(box.names().length).toBeLessThan(names.length);
  expect(box.json('list').lists.filter(({ archived }) => archived)).toHaveLength(names.length);
});

test('an archive that is moved away in the middle of work is whole, and capture goes on into a new one', async ({
  box,
}) => {
  await box.daemon();
  box.list('before', listOf('a'));
  await expect.poll(() => archivedTasks(box)).toHaveLength(1);
  fs.renameSync(box.archive, `${box.home}/moved.db`);
  box.list('after', listOf('b'));
  await expect.poll(() => archivedTasks(box)).toEqual(['after b pending', 'before a pending']);
  expect(archivedTasks({ archive: `${box.home}/moved.db` })).toEqual(['before a pending']);
});

test('it ends, for its manager to start it afresh, when the archive has a newer format', async ({ box }) => {
  const daemon = await box.daemon();
  await expect.poll(() => fs.existsSync(`${box.archive}-wal`)).toBe(false);
  new Database(box.archive).exec('PRAGMA user_version = 99').close();
  box.list('work', listOf('a'));
  expect(await daemon.done).toMatchObject({ code: 1, err: expect.stringContaining('from a newer taskkeeper') });
});

test('a list that "claude purge" removes is soon shown so, and not as swept', async ({ box }) => {
  box.list(uuid('a'), listOf('a'));
  await box.daemon();
  fs.rmSync(`${box.tasks}/${uuid('a')}`, { recursive: true });
  box.write({
    [`state/deleted-transcripts/${createHash('sha256')
      .update(`${uuid('a')}.jsonl`)
      .digest('hex')}`]: '',
  });
  await expect.poll(() => box.json('list').lists[0].left.by).toBe('claude-purge');
  expect(box.json('status').saved.fromSweeps).toBe(0);
});

test('the log is text on a terminal, and stays near 2 MiB', ({ box }) => {
  const shown = [];
  const log = createLog(box.home, { isTTY: true, write: (line) => shown.push(line) });
  for (let line = 0; line < 500; line++) log.warn({ list: 'x'.repeat(10_000) }, 'words');
  expect(shown[0]).toMatch(/^\d\d:\d\d:\d\d warn {2}words list=x+\n$/);
  const sizes = fs.readdirSync(box.home).map((file) => fs.statSync(`${box.home}/${file}`).size);
  expect(sizes).toEqual([expect.toSatisfy((size) => size < 1.1e6), expect.toSatisfy((size) => size < 1.1e6)]);
});

test('a delete rule holds from the moment that it is saved', async ({ box }) => {
  const client = new Simulator(box.tasks);
  await box.daemon();
  box.config({ rules: [{ name: 'secret', action: 'delete' }] });
  client.create('secret', 'forbidden');
  client.create('work', 'allowed');
  await expect.poll(() => archivedTasks(box).join()).toContain('allowed');
  expect(archivedTasks(box).join()).not.toContain('forbidden');
});
