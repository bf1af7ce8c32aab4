import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir } from '../support/generate.mjs';
import { dropRoot } from '../support/package.mjs';
import { makeSample } from '../support/sample.mjs';
import { readTree, scratchDir, writeTree } from '../support/sandbox.mjs';

describe('as a user who is not root', () => {
  test('lists that cannot be read or removed are reported, and the rest go', ({ box }) => {
    for (const name of ['closed', 'good', 'secret']) box.list(name, listOf('a'), 40);
    dropRoot(box);
    fs.chmodSync(`${box.tasks}/closed`, 0);
    fs.chmodSync(`${box.tasks}/secret/1.json`, 0);
    const { code, err } = box.run(['purge', '--yes']);
    fs.chmodSync(`${box.tasks}/closed`, 0o700);
    expect([code, box.names()]).toEqual([3, ['closed', 'secret']]);
    expect(err).toMatch(/closed: .*EACCES.*\nsecret: .*EACCES.*1\.json/);
  });

  test('an archive that cannot be written removes nothing', ({ box }) => {
    box.list('old', listOf('a'), 40);
    box.json('pin', 'old');
    box.json('unpin', 'old');
    dropRoot(box);
    fs.chmodSync(box.archive, 0o400);
    expect(box.run(['purge', '--yes'])).toMatchObject({ code: 1, err: expect.stringContaining(box.archive) });
    expect(box.names()).toEqual(['old']);
  });
});

test('tasks/ may be a link, also to another file system', ({ box }) => {
  const target = scratchDir(fs.existsSync('/dev/shm') ? '/dev/shm' : undefined);
  onTestFinished(() => fs.rmSync(target, { recursive: true }));
  fs.mkdirSync(box.claude);
  fs.symlinkSync(target, box.tasks);
  box.list('old', listOf('a'), 40);
  const before = box.files();
  box.json('purge', '--yes');
  expect(fs.readdirSync(target)).toEqual([]);
  box.json('restore', 'old');
  expect(readTree(target)).toEqual(before);
});

test.for(['two\nlines', '-rf', 'me@2', '@', 'a*', ' ', "it's $(x)", '__proto__'])(
  'the name %j is just a name',
  (name, { box }) => {
    for (const each of [name, 'ab', 'me']) box.list(each, listOf(each), 1);
    const before = box.files();
    box.json('purge', '--yes', '--', name);
    expect(box.names()).toEqual(['ab', 'me']);
    box.json('restore', '--', name);
    expect(box.files()).toEqual(before);
  },
);

test('a link in a list is never followed, nothing behind a link is removed, and a FIFO hangs nothing', ({ box }) => {
  writeTree(`${box.home}/outside`, listOf('not ours'), 40);
  for (const name of ['fifo', 'link', 'good']) box.list(name, listOf('a'), 40);
  execFileSync('mkfifo', [`${box.tasks}/fifo/2.json`]);
  fs.symlinkSync(`${box.home}/outside/1.json`, `${box.tasks}/link/2.json`);
  fs.symlinkSync(`${box.home}/outside`, `${box.tasks}/linked`);
  const { code, err } = box.run(['purge', '--older-than', '0d', '--yes'], { timeout: 60_000 });
  expect([code, box.names()]).toEqual([3, ['fifo', 'link', 'linked']]);
  expect(err).toMatch(/fifo\/2.json is not a regular file.*link\/2.json is a symbolic link/s);
  box.run(['archive']);
  expect(box.json('search', 'not ours').matches).toMatchObject([{ list: 'linked' }]);
  expect(Object.keys(readTree(`${box.home}/outside`))).toEqual(['1.json']);
});

const overwrite = (from, length) => (file) => {
  const bytes = fs.readFileSync(file);
  fs.writeFileSync(file, bytes.fill(0x55, from(bytes), from(bytes) + length));
};

test.for([
  ['a damaged header', overwrite(() => 0, 100), 'was found damaged'],
  ['a damaged page', overwrite((bytes) => bytes.length - 3 * 4096, 4096), 'was found damaged'],
  ['a newer format', (file) => new Database(file).exec('PRAGMA user_version = 999').close(), 'a newer taskkeeper'],
  [
    "another program's tables",
    (file) => new Database(file).exec('PRAGMA application_id = 1').close(),
    'not a taskkeeper',
  ],
])('an archive with %s stops all removal, and is left as it is', ([, spoil, why], { box }) => {
  makeClaudeDir(box.claude, { lists: 60, shells: 0, todos: 5 });
  box.json('archive');
  spoil(box.archive);
  const [files, archive] = [box.files('..'), fs.readFileSync(box.archive)];
  for (const line of ['purge --yes', 'purge --yes --delete', 'migrate --yes', 'daemon --once']) {
    expect(box.run(line.split(' ')), line).toMatchObject({ code: 1, err: expect.stringContaining(why) });
  }
  expect(box.files('..')).toEqual(files);
  expect(fs.readFileSync(box.archive).equals(archive)).toBe(true);
});

describe.runIf(process.getuid() === 0)("as root, in another user's home", () => {
  const asRoot = { uid: 0, gid: 0 };

  test('nothing is left that the user cannot use', ({ box }) => {
    makeSample(box);
    box.list('nested', { ...listOf('a'), 'notes/x.md': 'stray' }, 40);
    box.write({ [`todos/${uuid('a')}.json`]: [{ content: 'recent', status: 'pending' }] }, 2);
    dropRoot(box);
    const lines = [
      'purge --save plans/a.json',
      'purge --yes',
      'restore nested',
      'restore 7abc13e9 --into my-list',
      'migrate --yes',
      'config init',
      'export --to out/b.db',
      'export --to files',
      'report --to out/c.html',
      'daemon --once',
    ];
    for (const line of lines) expect(box.run(line.split(' '), asRoot), line).toMatchObject({ code: 0, err: '' });
    expect(execFileSync('find', [box.home, '-user', 'root'], { encoding: 'utf8' })).toBe('');
    expect(box.run(['purge', '--older-than', '0d', '--yes']).code).toBe(0);
    expect(box.names()).toEqual([]);
  });

  test.for(['service', 'plugin'])('%s install is refused', (command, { box }) => {
    dropRoot(box);
    expect(box.run([command, 'install'], asRoot)).toMatchObject({
      code: 1,
      err: expect.stringContaining('Run this as that user'),
    });
  });
});
