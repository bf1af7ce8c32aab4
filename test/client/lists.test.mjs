import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { writeTree } from '../support/sandbox.mjs';
import { complete, create, LIST, session, update, withClient } from './session.mjs';

const A = uuid('a');
const own = { args: ['--session-id', A] };
const resumed = { args: ['--resume', A] };

test('the client lists what was purged and restored, and goes on with the next id', async ({ box }) => {
  await session(box, [create('first'), create('第二'), create('third'), update(3, { status: 'deleted' })], own);
  const before = box.files();
  expect(box.json('list').lists).toMatchObject([{ name: A, projects: [`${box.home}/project`], title: 'first' }]);
  box.json('purge', '--older-than', '0d', '--yes');
  expect(box.names()).toEqual([]);
  expect(box.json('restore', A).command).toBe(`cd ${box.home}/project && claude --resume ${A}`);
  expect(box.files()).toEqual(before);
  const [listed, created] = await session(box, [LIST, create('next')], resumed);
  expect([listed.text, created.text]).toEqual([
    expect.stringMatching(/#1 .*first\n#2 .*第二/),
    expect.stringMatching(/^Task #4 /),
  ]);
});

test("a live session's expired list is kept, and goes once that session is killed", async ({ box }) => {
  const fates = [];
  const purge = () => fates.push(box.json('purge', '--yes').lists[0].code);
  const age = () => box.list(A, { ...box.files(A), '.lock': '' }, 40);
  const kill = () => process.kill(Number.parseInt(fs.readdirSync(`${box.claude}/sessions`)[0], 10), 'SIGKILL');
  await expect(session(box, [create('a'), age, purge, kill], own)).rejects.toMatchObject({ signal: 'SIGKILL' });
  expect(fs.readdirSync(`${box.claude}/sessions`)).not.toEqual([]);
  purge();
  expect(fates).toEqual(['live', 'expired']);
});

test('stranded tasks are carried into the list of a live session, which can work on them', async ({ box }) => {
  box.list(
    'stranded',
    listOf({ status: 'completed' }, { subject: 'b', blocks: ['3'] }, { subject: 'c', blockedBy: ['2'] }),
  );
  const carry = () => box.run(['restore', 'stranded', '--open', '--into', 'current'], { cwd: `${box.home}/project` });
  const results = await session(box, [create('x'), create('y'), carry, LIST, complete(3), create('z')], own);
  expect(results.slice(2).map(({ text }) => text)).toEqual([
    expect.stringMatching(/#3 \[pending\] b\n#4 \[pending\] c \[blocked by #3\]/),
    expect.stringMatching(/^Updated task #3/),
    expect.stringMatching(/^Task #5 /),
  ]);
});

test('the client shows a migrated list under --resume', async ({ box }) => {
  await session(box, [], own);
  const todos = [{ content: 'from the old days', status: 'in_progress', priority: 'high', id: 'old' }];
  box.write({ [`todos/${A}-agent-${A}.json`]: todos }, 3);
  box.json('migrate', '--yes');
  const [listed] = await session(box, [LIST], resumed);
  expect(listed.text).toContain('#1 [in_progress] from the old days');
});

test('a pinned list and a 10-day-old one survive the sweep of a project that keeps one day', async ({ box }) => {
  box.list('pinned', { '.highwatermark': '1' }, 100);
  box.list('recent', listOf('a'), 10);
  box.json('pin', 'pinned');
  box.json('daemon', '--once');
  box.list('unrefreshed', listOf('a'), 10);
  writeTree(`${box.home}/project/.claude`, { 'settings.json': { cleanupPeriodDays: 1 } });
  await session(box, [() => expect.poll(() => fs.existsSync(`${box.claude}/.last-cleanup`)).toBe(true)]);
  expect(box.names()).toEqual(['pinned', 'recent']);
});

test('"claude purge" is told from a sweep', async ({ box }) => {
  await session(box, [create('a')], own);
  box.json('archive');
  await withClient(box, [], (env) =>
    execFileSync('claude', ['purge', '--yes', `${box.home}/project`], { env, cwd: box.home }),
  );
  expect(box.json('status').purgedByClaude).toMatchObject([{ name: A, tasks: 1 }]);
});

test('40 lists that the client sweeps under the daemon all restore whole, ten times over', async ({ box }) => {
  // The daemon neither removes these lists nor refreshes them after its first pass.
  box.config({ cleanupPeriodDays: 1000, schedule: '0 0 29 2 *' });
  await box.daemon();
  const marker = `${box.claude}/.last-cleanup`;
  for (let round = 0; round < 10; round++) {
    const names = Array.from({ length: 40 }, (_, at) => `round-${round}-${at}`);
    for (const [at, name] of names.entries()) {
      const tasks = Array.from({ length: 1 + (at % 8) }, (_, id) => ({
        status: (at + id) % 3 ? 'pending' : 'completed',
      }));
      box.list(name, listOf(...tasks), 40);
    }
    const before = box.files();
    const archived = (ending) =>
      archivedTasks(box).filter((row) => row.startsWith(`round-${round}-`) && row.endsWith(ending));
    await expect.poll(() => archived('')).toHaveLength(Object.keys(before).length);
    fs.rmSync(marker, { force: true });
    await session(box, [() => expect.poll(() => box.names()).toEqual([])]);
    await expect.poll(() => archived(' list')).toHaveLength(Object.keys(before).length);

    const results = await Promise.all(names.map((name) => box.start(['restore', name]).done));
    expect(results.filter(({ code }) => code !== 0)).toEqual([]);
    const taskFiles = Object.entries(box.files()).filter(([file]) => file.endsWith('.json'));
    expect(Object.fromEntries(taskFiles)).toEqual(before);
    box.json('purge', 'round-*', '--yes');
  }
});
