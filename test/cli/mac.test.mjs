import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { byName, test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { preload, standIn } from '../support/package.mjs';
import { writeTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

beforeEach(({ box }) => box.actAsMac());

test.for([
  ['one path', '1', 0],
  ['none', '0', 21],
])(
  'with room for %s in the stream, lists that come one after another hide no change',
  async ([, paths, polled], { box }) => {
    const client = new Simulator(box.tasks);
    client.create('work', 'a');
    box.defaults.env = { ...box.defaults.env, FSEVENTS_MAX_PATHS: paths };
    await box.daemon();
    for (let count = 0; count < 20; count++) await sleep(10, client.create(`new-${count}`, 'b'));
    client.finish('work');
    await expect
      .poll(() => archivedTasks(box), { timeout: 4000 })
      .toEqual([...Array(20).fill(expect.any(String)), 'work a completed']);
    expect(box.json('status').capture.daemon.polled).toBeLessThanOrEqual(polled);
  },
);

test('a config under ~/.config is read, also by a daemon that started without one', async ({ box }) => {
  await box.daemon();
  writeTree(`${box.home}/.config/taskkeeper`, { 'config.json': { rules: [{ name: 'secret', action: 'delete' }] } });
  await expect.poll(() => box.log()).toContain('reloaded');
  for (const name of ['secret', 'work']) box.list(name, listOf('a'));
  await expect.poll(() => archivedTasks(box)).toEqual(['work a pending']);
  expect(box.json('config', 'show').configFile.value).toBe(`${box.home}/.config/taskkeeper/config.json`);
});

test("a session's process is told from a later one by what ps prints", ({ box }) => {
  standIn(box, 'ps', 'echo "Sat Jan  2 08:00:00 2027  "');
  const starts = { a: 'Sat Jan  2 08:00:00 2027', b: 'Fri Jan  1 08:00:00 2027' };
  for (const [at, [digit, procStart]] of Object.entries(starts).entries()) {
    box.list(uuid(digit), listOf('a'), 40);
    box.write({ [`sessions/${at + 1}.json`]: { pid: process.pid, sessionId: uuid(digit), procStart } });
  }
  expect(byName(box.json('purge', '--dry-run').lists, ({ code }) => code)).toEqual({
    [uuid('a')]: 'live',
    [uuid('b')]: 'expired',
  });
});

test('a list is one list, in whichever letter case a session names it', ({ box }) => {
  box.list('work', listOf('a'));
  preload(
    box,
    `for (const [on, name] of [[fs, 'lstatSync'], [fs, 'statSync'], [fs, 'readdirSync'], [fs, 'openSync'], [fs.realpathSync, 'native']]) {
    const call = on[name];
    on[name] = (path, ...rest) => call(typeof path === 'string' ? path.replace('/tasks/WORK', '/tasks/work') : path, ...rest);
  }`,
  );
  box.run(['hook'], { input: JSON.stringify({ session_id: uuid('a') }), env: { CLAUDE_CODE_TASK_LIST_ID: 'WORK' } });
  expect(archivedTasks(box)).toEqual(['work a pending']);
});

test('launchd is given no reason to restart under a bad config or a missing script', ({ box }) => {
  const { text } = box.json('service', 'print');
  expect(text).toMatch(/<key>ExitTimeOut<\/key>/);
  expect(text).not.toMatch(/StandardErrorPath|LimitLoadToSessionType/);
  standIn(box, 'sleep', ':');
  const launcher = /<string>(pick.*)<\/string>/.exec(text)[1].replaceAll('&gt;', '>').replaceAll('&amp;', '&');
  expect(execFileSync('sh', ['-c', launcher.replaceAll(box.bin, '/gone')], box.options({ encoding: 'utf8' }))).toBe('');
  box.config({ schedule: 'never' });
  expect(box.run(['daemon'], { env: { XPC_SERVICE_NAME: 'taskkeeper' } })).toMatchObject({
    code: 0,
    err: expect.stringContaining('schedule'),
  });
});

test('over SSH, the agent is one for the background', ({ box }) => {
  standIn(box, 'launchctl', 'case $2 in gui/*) exit 125; esac');
  expect(box.json('service', 'print').text).toMatch(/LimitLoadToSessionType<\/key>\s*<string>Background/);
});

test('Windows is refused in one sentence', ({ box }) => {
  preload(box, "Object.defineProperty(process, 'platform', { value: 'win32' });");
  expect([box.run(['list']), fs.existsSync(box.data)]).toEqual([
    { code: 1, out: '', err: expect.stringMatching(/^error: .*WSL\.\n$/) },
    false,
  ]);
});
