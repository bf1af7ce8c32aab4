import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { runFrom } from '../support/package.mjs';
import { complete, create, interactiveSession, session, update, withClient, withPlugin } from './session.mjs';

const WORK = [create('a'), create('b'), create('c'), update(1, { status: 'in_progress' }), ...[1, 2, 3].map(complete)];
const WIPED = ['a', 'b', 'c'].map((subject) => `work ${subject} completed wiped`);

const workUntilWiped = (box) =>
  interactiveSession(box, WORK, {
    list: 'work',
    until: () => expect.poll(() => box.files('work')).toEqual({ '.highwatermark': '3' }),
  });

test('the daemon alone saves every task of a wiped list', async ({ box }) => {
  await box.daemon();
  await workUntilWiped(box);
  await expect.poll(() => archivedTasks(box)).toEqual(WIPED);
});

test('the plugin alone saves every task of a wiped list, and uninstalls', async ({ box }) => {
  runFrom(box, "it's 100% $odd");
  for (const _ of ['once', 'again']) await withPlugin(box, 'plugin', 'install');
  await workUntilWiped(box);
  await expect.poll(() => archivedTasks(box)).toEqual(WIPED);
  expect(box.json('list').lists).toMatchObject([{ name: 'work', projects: [`${box.home}/project`] }]);
  expect(box.json('doctor').findings.map(({ check }) => check)).toEqual(['task-tools']);

  await withPlugin(box, 'plugin', 'uninstall');
  await session(box, [create('unseen')], { list: 'work' });
  expect(archivedTasks(box)).toEqual(WIPED);
  expect(fs.readFileSync(`${box.claude}/settings.json`, 'utf8')).not.toContain('taskkeeper');
});

test('two sessions that share a list get no tool error while passes remove others', async ({ box }) => {
  box.config({ schedule: '* * * * * *', rules: [{ days: 0 }] });
  const daemon = await box.daemon();
  let bait = 0;
  const pause = () => sleep(150, box.list(uuid((++bait % 16).toString(16)), listOf('bait'), 1));
  const script = (who) =>
    Array.from({ length: 25 }, (_, at) => [create(`${who} ${at}`), update(at + 1, { owner: who }), pause]).flat();
  const halt = () => daemon.kill('SIGTERM') && daemon.done;
  let working = 2;
  const leave = async () => (--working === 0 ? halt() : daemon.done);
  const results = await Promise.all(['x', 'y'].map((who) => session(box, [...script(who), leave], { list: 'shared' })));
  expect(results.flat().filter(({ text }) => /^(Task #\d+ created|Updated task)/.test(text))).toHaveLength(100);
  expect(archivedTasks(box).filter((row) => /^shared .* pending$/.test(row))).toHaveLength(50);
  expect(box.json('report').totals.archived).toBeGreaterThan(10);
});

test('a name that is used again becomes a new generation', async ({ box }) => {
  await box.daemon();
  await session(box, [create('old 1'), create('old 2')], { list: 'work' });
  box.json('purge', 'work', '--yes');
  const [created] = await session(box, [create('new')], { list: 'work' });
  expect(created.text).toMatch(/^Task #1 /);
  expect(['work@1', 'work@2', 'work'].map((name) => subjects(box.json('show', name).tasks))).toEqual([
    ['old 1', 'old 2'],
    ['new'],
    ['new'],
  ]);
});

test('with no daemon and no plugin, one pass has every task of a wiped list', async ({ box }) => {
  await workUntilWiped(box);
  box.json('daemon', '--once');
  expect(
    box
      .json('search')
      .matches.map(({ task }) => `${task.subject} ${task.status}`)
      .sort(),
  ).toEqual(['a completed', 'b completed', 'c completed']);
});

test('the plugin puts no path into settings that machines share, and comes back after it was disabled', async ({
  box,
}) => {
  await withPlugin(box, 'plugin', 'install');
  expect(fs.readFileSync(`${box.claude}/settings.json`, 'utf8')).not.toContain(box.home);
  await withClient(box, [], (env) => box.shell('claude plugin disable taskkeeper@taskkeeper', { env }));
  expect(box.json('status').problems).toMatchObject([{ fix: 'taskkeeper plugin install' }]);
  await withPlugin(box, 'plugin', 'install');
  expect(box.json('status').protected).toBe(true);
});
