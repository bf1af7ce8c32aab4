// Each thing that protection rests on is broken in turn, and mended by the command that the message suggests.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { pagesOf, zeroPage } from '../support/damage.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { dropRoot, preload, runFrom, standInClient, standInManager } from '../support/package.mjs';
import { BIN, writeTree } from '../support/sandbox.mjs';

const NOTIFY = ['sh', '-c', 'cat >>"$HOME/notices"'];

const notices = (box) => (readIfPresent(`${box.home}/notices`).match(/.+/g) ?? []).map((line) => JSON.parse(line));
const readIfPresent = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
const daemonPid = (box) => Number(fs.readFileSync(`${box.home}/pid`));

const BY = {
  plugin(box) {
    standInClient(box);
    box.json('plugin', 'install');
    box.json('daemon', '--once');
  },
  async daemon(box) {
    box.json('service', 'install');
    await expect.poll(() => box.passes()).toBe(1);
  },
};

const settings = (box, more) =>
  box.write({ 'settings.json': { ...JSON.parse(readIfPresent(`${box.claude}/settings.json`) || '{}'), ...more } });

/** `mend` does what the message asks for in words, where the cause is outside taskkeeper. */
const BREAKS = {
  'a dead daemon': { by: 'daemon', cause: 'the daemon is down', cut: (box) => process.kill(daemonPid(box), 'SIGKILL') },
  'a daemon that hangs': {
    by: 'daemon',
    cause: 'the archive lacks changes to late',
    async cut(box) {
      process.kill(daemonPid(box), 'SIGSTOP');
      box.list('late', listOf('private words'));
      await sleep(5200);
    },
  },
  'a pass that crashes': {
    by: 'daemon',
    cause: 'the last pass failed: its process ended with SIGKILL',
    before: (box) =>
      preload(
        box,
        `if (process.argv.includes('--once') && fs.existsSync('${box.home}/crash')) process.kill(process.pid, 'SIGKILL')`,
      ),
    async cut(box) {
      writeTree(box.home, { crash: '' });
      box.json('service', 'install');
      await expect.poll(() => JSON.stringify(box.json('report').runs)).toContain('SIGKILL');
    },
    mend: (box) => fs.rmSync(`${box.home}/crash`),
  },
  'a disabled plugin': {
    cause: 'Claude Code has it disabled',
    cut: (box) => settings(box, { enabledPlugins: { 'taskkeeper@taskkeeper': false } }),
  },
  'an uninstalled plugin': {
    cause: 'Claude Code has it uninstalled',
    cut: (box) => settings(box, { enabledPlugins: {} }),
  },
  'hooks that are switched off': {
    cause: 'disableAllHooks is set',
    cut: (box) => settings(box, { disableAllHooks: true }),
  },
  "a plugin that is another machine's": {
    cause: 'Claude Code loads it from /elsewhere',
    cut: (box) => box.write({ 'plugins/known_marketplaces.json': { taskkeeper: { installLocation: '/elsewhere' } } }),
  },
  'a plugin whose package has gone': {
    cause: 'package/dist/taskkeeper.cjs, which is gone',
    before: (box) => runFrom(box, 'package'),
    cut(box) {
      fs.rmSync(`${box.home}/package`, { recursive: true });
      box.bin = BIN;
    },
  },
  'a pinned list that no pass refreshes': {
    cause: "nothing keeps work from Claude Code's sweep",
    cut(box) {
      box.json('pin', 'work');
      box.list('work', { '.lock': '' }, 2);
    },
  },
  'invalid settings': {
    cause: 'cleanupPeriodDays must be a whole number',
    before: (box) => Object.assign(box.defaults, { env: { ...box.defaults.env, EDITOR: 'sed -i s/-5/5/' } }),
    cut: (box) => settings(box, { cleanupPeriodDays: -5 }),
  },
  'a damaged archive': {
    cause: 'archive.db was found damaged',
    cut: (box) => zeroPage(box.archive, pagesOf(box.archive, 'versions')[0]),
  },
  'a removed archive': { cause: 'the archive was removed or replaced', cut: (box) => fs.rmSync(box.archive) },
  'an archive that cannot be written': {
    cause: 'archive.db cannot be written',
    before: dropRoot,
    cut: (box) => fs.chmodSync(box.archive, 0o400),
  },
  'backups that fail': {
    cause: 'backups fail: ',
    cut(box) {
      writeTree(box.home, { disk: '' });
      box.config({ notify: NOTIFY, backup: { dir: '~/disk/backups' } });
      box.run(['daemon', '--once']);
    },
    mend: (box) => fs.rmSync(`${box.home}/disk`),
  },
};

test.for(Object.entries(BREAKS))('%s', async ([, { by = 'plugin', cause, before, cut, mend }], { box }) => {
  box.config({ notify: NOTIFY });
  box.list('work', listOf('private words'));
  standInManager(box);
  before?.(box);
  await BY[by](box);
  expect(box.run(['status', '--check'])).toMatchObject({ code: 0, out: expect.stringMatching(/^Protected/) });

  await cut(box);
  const { code, out } = box.run(['status', '--check']);
  expect([code, out]).toEqual([1, expect.stringContaining(cause)]);
  expect(box.run(['status', '--check', '--short']).out).toMatch(/^taskkeeper: NOT PROTECTED: .*\n$/);
  expect(box.run(['doctor']).out).toContain(cause);
  await expect
    .poll(() => notices(box))
    .toMatchObject([{ event: 'unprotected', message: expect.stringContaining(cause) }]);

  mend?.(box);
  const fix = /Fix: (.*)/.exec(out)[1].replace('--fix', '--fix --yes');
  expect(box.shell(fix), fix).toMatchObject({ code: 0 });
  expect(box.run(['status', '--check']).code).toBe(0);
  await expect.poll(() => notices(box).map(({ event }) => event)).toEqual(['unprotected', 'protected']);
  expect(JSON.stringify(notices(box))).not.toContain('private words');
});

test('a plugin protects before its first session, and after a daemon has stopped', async ({ box }) => {
  box.list('work', listOf('a'));
  const daemon = await box.daemon();
  await (daemon.kill('SIGTERM') && daemon.done);
  standInClient(box);
  box.json('plugin', 'install');
  expect(box.json('status')).toMatchObject({ protected: true, problems: [], capture: { working: true } });
  expect(box.run(['status', '--short']).out).toBe('taskkeeper: protected\n');
});

test.for([
  ['hangs', ['sleep', '20'], ''],
  ['fails', ['false'], ''],
  ['is missing', ['no-such-program'], 'cannot run no-such-program'],
])('a notify command that %s holds nothing up', ([, notify, warning], { box }) => {
  box.config({ notify });
  box.list('old', listOf('a'), 40);
  const { code, err } = box.run(['daemon', '--once'], { timeout: 15_000 });
  expect([code, err, box.names()]).toEqual([0, warning && expect.stringContaining(warning), []]);
});

test('a pass that holds something back says so once', async ({ box }) => {
  BY.plugin(box);
  box.config({ notify: NOTIFY, maxUnattendedDeletes: 0, rules: [{ action: 'delete' }] });
  box.list('old', listOf('a'), 40);
  for (const _ of [1, 2]) box.json('daemon', '--once');
  await expect.poll(() => notices(box)).toMatchObject([{ event: 'held' }]);
});

test('status names another profile that is in trouble', async ({ box }) => {
  box.list('work', listOf('a'));
  fs.mkdirSync(`${box.home}/.claude-work`);
  const other = box.start(['--claude-dir', '.claude-work', 'daemon']);
  await expect.poll(() => box.json('--claude-dir', '.claude-work', 'status').protected).toBe(true);
  expect(box.run([]).out).not.toContain('in trouble');
  await (other.kill('SIGKILL') && other.done);
  expect(box.run([]).out).toContain('Another profile is in trouble: ~/.claude-work.');
});

test('the start of a session says that protection is lost, also where Node is gone for good', ({ box }) => {
  runFrom(box, 'package');
  BY.plugin(box);
  const input = JSON.stringify({ session_id: uuid('a'), cwd: box.home });
  const start = (event = 'session-start') =>
    box.shell(`'${box.data}/plugin/bin/taskkeeper-plugin' ${event}`, { input });
  expect(start()).toEqual({ code: 0, out: '', err: '' });
  fs.writeFileSync(box.archive, 'x'.repeat(5000));
  expect(JSON.parse(start().out).systemMessage).toMatch(
    /NOT PROTECTED: .* was found damaged. Run: taskkeeper doctor --fix/,
  );
  fs.rmSync(`${box.home}/package`, { recursive: true });
  expect([JSON.parse(start().out).systemMessage, start('hook')]).toEqual([
    expect.stringContaining('cannot start'),
    { code: 0, out: '', err: '' },
  ]);
});
