import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import width from 'fast-string-truncated-width';
import { describe, expect } from 'vitest';
import { byName, test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir, Transcript } from '../support/generate.mjs';
import { makeSample } from '../support/sample.mjs';

test('a plan names unfinished work by project and subject, what is kept, the period and the undo', ({ box }) => {
  makeSample(box);
  const { code, out } = box.run(['purge', '--dry-run'], { env: { COLUMNS: '80' } });
  expect(code).toBe(0);
  expect(out).toMatchInlineSnapshot(`
    "Purge plan for ~/.claude/tasks
    Period: 30 days, the default

    Archive and remove 3 lists: 2 unfinished, 1 finished
      3  expired: idle for over 30 days

      Unfinished work: 3 tasks in 2 lists
      ~/code/app
        7abc13e9  41d idle  1/3  Return Retry-After on 429; Document the limits
      ~/code/shop
        5947ab53  55d idle  1/2  迁移数据库

      Nothing unfinished
        284e08cb  63d idle  finished

    Keep 3 lists
      3  not expired: active within 30 days

    Undo with: taskkeeper undo
    This was a dry run: nothing was changed.
    "
  `);
});

test('a plan of 1,000 lists fits on a screen or two, and every table fits the width', ({ box }) => {
  makeClaudeDir(box.claude, { lists: 1000 });
  const lines = (...args) => box.run(args, { env: { COLUMNS: '72' } }).out.split('\n');
  const plan = lines('purge', '--dry-run');
  expect(plan.length).toBeLessThan(45);
  expect([...plan, ...lines('list')].filter((line) => width(line).width > 72)).toEqual([]);
});

test.for([
  [['purge', '--dry-run'], 0],
  [['purge'], 1],
  [['migrate'], 1],
  [['recover'], 1],
  [['setup'], 1],
  [['doctor', '--fix', '--dry-run'], 0],
  ...['status', 'list', 'show my-list', 'search a', 'report', 'export'].map((line) => [line.split(' '), 0]),
])('%j changes nothing, creates no archive and exits %i', ([args, code], { box }) => {
  makeSample(box);
  const before = box.files('../..');
  expect(box.run(args).code).toBe(code);
  expect(box.files('../..')).toEqual(before);
  expect(fs.existsSync(box.data)).toBe(false);
});

test('what is purged comes back byte for byte, from an archive that only its owner can read', ({ box }) => {
  makeClaudeDir(box.claude, { lists: 12, expired: 1, shells: 0.3 });
  box.list('odd', { ...listOf('a'), '2.json': '', '3.json': '{"cut', 'README.md': Buffer.from([255, 0]) }, 40);
  const [names, before] = [box.names(), box.files()];
  const { periodDays, lists } = box.json('purge', '--yes');
  expect([periodDays, lists.map(({ action }) => action)]).toEqual([30, names.map(() => 'archive')]);
  expect(box.names()).toEqual([]);
  expect([box.data, box.archive].map((path) => fs.statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  for (const name of names) box.json('restore', name);
  expect(box.files()).toEqual(before);
});

test('list shows what is on disk, in the archive, or both', ({ box }) => {
  box.list('old', listOf('a'), 40);
  box.list('pinned', listOf({ status: 'completed' }), 40);
  box.json('pin', 'pin');
  box.json('purge', '--yes');
  box.list('new', { '.lock': '' });
  const shape = { kind: 'named', projects: [] };
  expect(byName(box.json('list').lists, (list) => list)).toMatchObject({
    old: { ...shape, state: 'open', onDisk: false, archived: true },
    pinned: { ...shape, state: 'finished', onDisk: true, archived: true },
    new: { ...shape, state: 'empty', onDisk: true, archived: false },
  });
  box.json('unpin', 'pinned');
  box.json('purge', '--yes');
  expect(box.names()).toEqual(['new']);
});

describe('a saved plan', () => {
  test('removes no more than it showed', ({ box }) => {
    for (const name of ['same', 'changed']) box.list(name, listOf('a'), 40);
    expect(box.run(['purge', '--save', 'plan.json']).code).toBe(0);
    box.list('changed', listOf('b'), 40);
    box.list('later', listOf('c'), 40);
    box.json('purge', '--plan', 'plan.json', '--yes');
    expect(box.names()).toEqual(['changed', 'later']);
  });

  test('erases a project with its todo file, but not what has been pinned since', ({ box }) => {
    const [erased, pinned] = [uuid('a'), uuid('b')];
    for (const name of [erased, pinned]) {
      box.list(name, listOf(name), 40);
      box.write({ [`todos/${name}.json`]: [{ content: 'a', status: 'pending' }] }, 2);
      new Transcript(name, '/app').save(box.claude);
    }
    box.json('purge', '--yes');
    box.json('purge', '--project', '/app', '--older-than', '0d', '--delete', '--save', 'plan.json');
    box.json('pin', pinned);
    expect(box.run(['purge', '--plan', 'plan.json', '--yes']).out).toContain(`pinned: ${pinned}`);
    expect(box.json('search').matches.map(({ list }) => list)).toEqual([pinned]);
    expect(Object.keys(box.files('../todos'))).toEqual([`${pinned}.json`]);
  });

  test.for([
    [
      'a name that leads out of tasks/',
      (plan) => Object.assign(plan.lists[0], { name: '../projects' }),
      'lists.0.name',
    ],
    ['another Claude directory', (plan) => Object.assign(plan, { claudeDir: '/other' }), 'it was made for /other'],
  ])('with %s is refused', ([, edit, why], { box }) => {
    box.list('old', listOf('a'), 40);
    box.json('purge', '--save', 'plan.json');
    const plan = JSON.parse(fs.readFileSync(`${box.home}/plan.json`, 'utf8'));
    edit(plan);
    fs.writeFileSync(`${box.home}/plan.json`, JSON.stringify(plan));
    expect(box.run(['purge', '--plan', 'plan.json', '--yes'])).toMatchObject({
      code: 2,
      err: expect.stringContaining(why),
    });
    expect(box.names()).toEqual(['old']);
  });
});

test.for([
  [(box) => box.write({ 'settings.json': { cleanupPeriodDays: 0 } }), /settings\.json.*cleanupPeriodDays/],
  [(box) => box.config({ rules: [{ dys: 1 }] }), /config\.json.*rules\[0\]\.dys/],
  [(box) => box.config(''), /config\.json.*the file is empty/],
  [(box) => Object.assign(box.defaults, { env: { TASKKEEPER_CONFIG: 'typo.json' } }), /typo\.json.*no such file/],
])('a bad setting exits 78, is named, and nothing is removed (%#)', ([spoil, why], { box }) => {
  box.list('old', listOf('a'), 400);
  spoil(box);
  expect(box.run(['purge', '--yes'])).toMatchObject({ code: 78, err: expect.stringMatching(why) });
  expect(box.names()).toEqual(['old']);
});

test.for([
  'purge --older-than 14',
  'purge --state done',
  'purge ol --yes',
  'purge --project= --older-than 0d --yes',
  'restore old --as ../up',
  'search --since 03/04/2030',
  'forget --yes',
  'pruge',
])('"%s" is bad usage, and with --json one document still', (line, { box }) => {
  box.list('old', listOf('a'), 400);
  const { code, out } = box.run(['--json', ...line.split(' ')]);
  expect([code, JSON.parse(out), box.names()]).toEqual([2, { error: expect.any(String) }, ['old']]);
});

test.for(['status', 'list', 'purge --yes', 'archive', 'migrate', 'recover'])(
  'with no Claude directory, %s is friendly and makes nothing',
  (line, { box }) => {
    expect(box.run(line.split(' '))).toMatchObject({ code: 0, out: expect.stringContaining('no Claude directory') });
    expect(fs.readdirSync(box.home)).toEqual([]);
  },
);

test('control characters in a task or a name never reach the terminal', ({ box }) => {
  const hostile = 'x\x1b]0;title\x07\x9b2J';
  box.list(`name${hostile}`, listOf({ subject: hostile, description: hostile, owner: hostile }), 40);
  for (const line of [
    '',
    'list',
    'purge -n',
    'doctor',
    'archive',
    'show name --history',
    'search x',
    'report',
    'export',
    '--json search',
    'restore name',
  ]) {
    const { out, err } = box.run(line.split(' ').filter(Boolean));
    expect(out + err, line).toMatch(/^[\n -~\u00a0-\uffff]+$/);
  }
});

test('colour is for terminals, and NO_COLOR has the last word', ({ box }) => {
  makeSample(box);
  const coloured = (env) => box.run(['list'], { env }).out.includes('\x1b[');
  expect([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(coloured)).toEqual([false, true, false]);
});

test('a closed pipe is no error, and does not cut the work short', ({ box }) => {
  makeClaudeDir(box.claude, { lists: 20, expired: 1 });
  const script = '{ "$0" "$1" purge --yes; echo "exit $?" >&2; } | true';
  const { stderr } = spawnSync('sh', ['-c', script, box.node, box.bin], box.options({ encoding: 'utf8' }));
  expect([stderr, box.names()]).toEqual(['exit 0\n', []]);
});

test('a command to copy names the Claude directory that was named', ({ box }) => {
  box.write({ '../my work/tasks/old/1.json': listOf('a')['1.json'] }, 40);
  const { out } = box.run(['purge', '--yes', '--claude-dir', 'my work']);
  expect(out).toContain("To put it back: taskkeeper --claude-dir 'my work' undo");
});

test('each Claude directory has an archive of its own', ({ box }) => {
  box.list('personal', listOf('a'));
  box.write({ '../.claude-work/tasks/work/1.json': listOf('b')['1.json'] });
  const work = { env: { CLAUDE_CONFIG_DIR: `${box.home}/.claude-work` } };
  box.json('archive');
  box.run(['archive'], work);
  const lists = (...flags) => box.json(...flags, 'search').matches.map(({ list }) => list);
  expect([lists(), lists('--claude-dir', '~/.claude-work')]).toEqual([['personal'], ['work']]);
});

test.for([
  ['pinned', (box) => box.json('purge', '--yes', '--', "-it's") && box.json('pin', '--', "-it's"), ''],
  ['still on disk', (box) => box.json('archive'), ' --yes'],
])('the command that forget suggests for a list that is %s clears the way', ([why, prepare, confirm], { box }) => {
  box.list("-it's", listOf('a'), 40);
  prepare(box);
  const forget = () => box.run(['forget', '--yes', '--', "-it's"]);
  const { code, err } = forget();
  expect([code, err]).toEqual([1, expect.stringContaining(why)]);
  expect(box.shell(/taskkeeper .*/.exec(err)[0].replace(' -- ', `${confirm} -- `)).code).toBe(0);
  forget();
  expect(box.json('search').matches).toEqual([]);
});
