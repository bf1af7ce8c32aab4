import fs from 'node:fs';
import Database from 'better-sqlite3';
import { describe, expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { clockAhead, exportTo, otherMachine, seededFrom } from '../support/machines.mjs';
import { preload } from '../support/package.mjs';
import { DAY, holdsText, readTree, writeTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

const pass = (box) => box.json('daemon', '--once');

const backupsIn = (dir) =>
  (fs.existsSync(dir) ? fs.readdirSync(dir) : []).filter((name) => /^archive-.*\.db$/.test(name));

/** Each backup in a folder by its name, with what any rewriting or replacing of it would change. */
const stampsIn = (dir) =>
  Object.fromEntries(
    backupsIn(dir).map((name) => {
      const { ino, size, mtimeMs } = fs.statSync(`${dir}/${name}`);
      return [name, { ino, size, mtimeMs }];
    }),
  );

const archiveProblems = (box) => box.json('status').problems.filter(({ check }) => check === 'archive');

/** Source for `preload` that runs the statement `first` before each call of `fs` on a path in a folder. */
const beforeCallsIn = (dir, first) => `
  for (const calls of [fs, fs.promises]) {
    for (const [name, call] of Object.entries(calls)) {
      if (typeof call !== 'function' || !/^[a-z]/.test(name)) continue;
      calls[name] = Object.assign((...args) => {
        if (args.slice(0, 2).some((arg) => typeof arg === 'string' && arg.startsWith(${JSON.stringify(dir)}))) { ${first} }
        return call(...args);
      }, call);
    }
  }`;

const failWith = (code) => `
  if (name === 'existsSync') return false;
  const error = Object.assign(new Error('${code}: ' + name + ' ' + args[0]), { code: '${code}', syscall: name, path: args[0] });
  if (calls === fs.promises) return Promise.reject(error);
  if (typeof args.at(-1) === 'function') return process.nextTick(args.at(-1), error);
  throw error;`;

describe('a backup has one owner', () => {
  test.for([
    ['the data directory', undefined],
    ['backup.dir', '~/disk'],
  ])("a copy of the data directory leaves the original's backups in %s alone", ([, dir], { box }) => {
    box.config({ backup: { keep: 1, dir } });
    box.list('work', listOf('Ship it'), 40);
    pass(box);
    const folder = dir ? `${box.home}/disk` : `${box.data}/backups`;
    const before = stampsIn(folder);
    expect(Object.keys(before)).toHaveLength(1);

    box.shell(`cp -a '${box.data}' copy`);
    box.json('--data-dir', 'copy', 'daemon', '--once');
    expect(stampsIn(folder)).toMatchObject(before);
    box.run(['--data-dir', 'copy', 'forget', 'work', '--yes']);
    expect(stampsIn(folder)).toMatchObject(before);
    expect(holdsText(`${box.home}/copy`, 'Ship it')).toBe(false);
  });

  test('backups stay, and are erased from, when backup.dir is spelt another way', ({ box }) => {
    const disk = `${box.home}/disk`;
    fs.mkdirSync(disk);
    fs.symlinkSync(disk, `${box.home}/link`);
    box.config({ backup: { keep: 1, dir: '~/link' } });
    box.list('work', listOf('Ship it'), 40);
    pass(box);

    box.config({ backup: { keep: 1, dir: '~/disk' } });
    pass(box);
    expect([backupsIn(disk).length, holdsText(disk, 'Ship it')]).toEqual([1, true]);
    box.json('forget', 'work', '--yes');
    expect([backupsIn(disk).length, holdsText(disk, 'Ship it')]).toEqual([1, false]);
  });

  test("a machine seeded with an export leaves the first one's backups in a shared backup.dir alone", ({ box }) => {
    const config = { backup: { keep: 1, dir: `${box.home}/shared` } };
    box.config(config);
    box.list('work', listOf('Ship it'), 40);
    pass(box);
    const before = stampsIn(config.backup.dir);

    const other = seededFrom(box);
    other.config(config);
    pass(other);
    expect(stampsIn(config.backup.dir)).toMatchObject(before);
    expect(backupsIn(config.backup.dir)).toHaveLength(2);
  });

  test("a machine seeded with an export owes no erasure to the first one's backups", ({ box }) => {
    box.list('work', listOf('Ship it'), 40);
    pass(box);
    const other = seededFrom(box);
    fs.rmSync(box.data, { recursive: true });
    expect(other.run(['forget', 'work', '--yes'])).toMatchObject({ code: 0, err: '' });
    expect(other.json('status').erasuresOwed).toEqual([]);
  });

  test("an erasure says when another owner's backup holds the text, and leaves that backup as it is", ({ box }) => {
    const shared = `${box.home}/shared`;
    box.config({ backup: { dir: shared } });
    box.list('secret', listOf('secret words'), 40);
    pass(box);
    const before = stampsIn(shared);

    const other = seededFrom(box);
    other.config({ backup: { dir: shared } });
    other.list('own', listOf('own words'), 40);
    pass(other);
    expect(other.run(['forget', 'secret', '--yes'])).toMatchObject({
      code: 3,
      err: expect.stringContaining('another data directory'),
    });
    expect(other.run(['forget', 'own', '--yes']).code).toBe(0);
    expect(stampsIn(shared)).toMatchObject(before);
    expect(holdsText(shared, 'own words')).toBe(false);
  });

  test('two machines with the same paths and no machine id keep apart in one backup.dir', ({ box }) => {
    /** Does `work` with one machine's Claude and data directories at the paths that both use. */
    function on(host, work) {
      preload(
        box,
        `require('node:os').hostname = () => '${host}'; ${beforeCallsIn('/etc/machine-id', failWith('ENOENT'))}`,
      );
      const folders = [box.claude, box.data];
      for (const dir of folders) if (fs.existsSync(`${dir}.${host}`)) fs.renameSync(`${dir}.${host}`, dir);
      work();
      for (const dir of folders) fs.renameSync(dir, `${dir}.${host}`);
    }
    box.config({ backup: { dir: '~/shared' } });
    for (const host of ['desk', 'lap']) {
      on(host, () => {
        box.list(host, listOf(`made on ${host}`));
        pass(box);
      });
    }
    for (const host of ['lap', 'desk']) {
      on(host, () => {
        expect(archiveProblems(box)).toEqual([]);
        fs.rmSync(box.archive);
        box.run(['doctor', '--fix', '--yes']);
        expect(archivedTasks(box)).toEqual([`${host} made on ${host} pending`]);
      });
    }
    expect(backupsIn(`${box.home}/shared`)).toHaveLength(2);
  });

  test("the user's own files in the data directory outlive an erasure and a pass", ({ box }) => {
    box.list('secret', listOf('secret words'), 40);
    pass(box);
    new Database(`${box.data}/backups/shop.db`).exec('CREATE TABLE orders (item)').close();
    writeTree(box.data, { 'backups/notes.db': 'not a database\n'.repeat(100), 'damaged/photos/cat.jpg': 'a cat' });
    const own = ['backups/notes.db', 'backups/shop.db', 'damaged/photos/cat.jpg'];
    const before = readTree(box.data);

    const { code } = box.run(['forget', 'secret', '--yes']);
    pass(box);
    const after = readTree(box.data);
    expect(own.filter((file) => after[file] !== before[file])).toEqual([]);
    expect([code, holdsText(box.data, 'secret words')]).toEqual([0, false]);
  });
});

describe('an erasure takes from a backup what its plan names', () => {
  test('so it waits for the repair where only the backup has an earlier list of the same name', ({ box }) => {
    box.list('work', listOf('first of old', 'second of old'), 40);
    pass(box);
    fs.rmSync(box.archive);
    box.list('work', listOf('secret words'));
    expect(box.run(['purge', 'work', '--delete', '--yes']).code).toBe(1);
    box.run(['doctor', '--fix', '--yes']);
    box.json('purge', 'work', '--yes');
    box.json('forget', 'work@2', '--yes');
    expect(archivedTasks(box)).toEqual(['work first of old pending list', 'work second of old pending list']);
    expect(holdsText(box.home, 'secret words')).toBe(false);
  });

  test('also where the backup has it under another name', ({ box }) => {
    box.list('other', listOf('other words'));
    new Transcript(uuid('a'), `${box.home}/app`, Date.now() - 600_000).create(1, 'secret words').save(box.claude);
    pass(box);
    expect(holdsText(`${box.data}/backups`, 'secret words')).toBe(true);

    box.json('recover', uuid('a'), '--as', 'renamed', '--yes');
    box.json('forget', 'renamed', '--yes');
    expect(holdsText(box.data, 'secret words')).toBe(false);
    fs.rmSync(box.archive);
    box.run(['doctor', '--fix', '--yes']);
    expect(archivedTasks(box)).toEqual(['other other words pending']);
  });

  test('also in backup.dir, after the archive was lost', ({ box }) => {
    box.config({ backup: { dir: '~/disk' } });
    box.list('secret', listOf('secret words'));
    box.list('other', listOf('other words'), 40);
    pass(box);
    fs.rmSync(box.archive);
    box.run(['doctor', '--fix', '--yes']);
    box.json('purge', 'secret', '--delete', '--yes');
    expect(archivedTasks(box)).toEqual(['other other words pending list']);
    expect(holdsText(box.home, 'secret words')).toBe(false);
  });
});

describe('while backup.dir is away', () => {
  /** Makes a first backup in `~/disk`, and returns that path. */
  function backUpToDisk(box) {
    box.config({ backup: { dir: '~/disk' } });
    box.list('secret', listOf('secret words'), 40);
    box.list('other', listOf('other words'), 40);
    pass(box);
    return `${box.home}/disk`;
  }

  test.for([
    ['missing', {}],
    ['an empty mount point', { mountPoint: true }],
    ['giving errors', { mountPoint: true, error: 'EIO' }],
  ])(
    'and is %s, backups go to the data directory, and an erasure waits for it',
    ([, { mountPoint, error }], { box }) => {
      const disk = backUpToDisk(box);
      const [backup] = backupsIn(disk);
      fs.renameSync(disk, `${box.home}/unmounted`);
      if (mountPoint) fs.mkdirSync(disk);
      preload(box, clockAhead(DAY) + (error ? beforeCallsIn(disk, failWith(error)) : ''));
      const written = () => (fs.existsSync(disk) ? fs.readdirSync(disk) : 'no folder');

      pass(box);
      expect([written(), backupsIn(`${box.data}/backups`).length]).toEqual([mountPoint ? [] : 'no folder', 1]);
      expect(box.run(['forget', 'secret', '--yes'])).toMatchObject({
        code: 3,
        err: expect.stringContaining('still holds what was erased'),
      });
      expect(box.json('status').erasuresOwed).toContainEqual(expect.anything());
      expect(holdsText(box.data, 'secret words')).toBe(false);

      if (mountPoint) fs.rmdirSync(disk);
      fs.renameSync(`${box.home}/unmounted`, disk);
      preload(box, clockAhead(DAY));
      pass(box);
      expect(holdsText(box.home, 'secret words')).toBe(false);
      expect(fs.readFileSync(`${disk}/${backup}`).includes('other words')).toBe(true);
      expect(box.json('status').erasuresOwed).toEqual([]);
    },
  );

  test.for(['EPERM', 'ESTALE'])('with %s, a pass succeeds, and status and the offer are given', (error, { box }) => {
    const project = `${box.home}/app`;
    fs.mkdirSync(project);
    new Transcript(uuid('a'), project).save(box.claude);
    box.list(uuid('a'), listOf('Ship it'), 1);
    preload(box, beforeCallsIn(backUpToDisk(box), failWith(error)));
    const input = JSON.stringify({ session_id: uuid('b'), cwd: project, source: 'startup' });
    expect({
      status: box.run(['status']).code,
      greeting: box.run(['session-start'], { input }).out,
      pass: box.run(['daemon', '--once']).code,
    }).toEqual({ status: 0, greeting: expect.stringContaining('/taskkeeper:resume'), pass: 0 });
  });

  test('nothing can stall on it but a pass: not status, the hooks or the process that captures', async ({ box }) => {
    const disk = backUpToDisk(box);
    box.config({ backup: { dir: '~/disk' }, notify: ['true'] });
    const log = `${box.home}/callers`;
    preload(box, beforeCallsIn(disk, `fs.appendFileSync('${log}', process.argv.slice(2).join(' ') + '\\n');`));

    const daemon = await box.daemon();
    const client = new Simulator(box.tasks);
    client.create(uuid('a'), 'Ship it');
    await expect.poll(() => archivedTasks(box)).toContain(`${uuid('a')} Ship it pending`);
    const input = JSON.stringify({ session_id: uuid('a'), cwd: box.home, source: 'startup' });
    for (const command of ['hook', 'session-start']) box.run([command], { input });
    expect(box.json('status').backups).toHaveLength(1);
    daemon.kill('SIGTERM');
    await daemon.done;

    const callers = new Set(fs.readFileSync(log, 'utf8').trim().split('\n'));
    expect([...callers].filter((line) => !line.includes('--once'))).toEqual([]);
  });
});

test('an interrupted import leaves no copy of the other archive behind', ({ box }) => {
  const other = otherMachine(box);
  other.list('secret', listOf('secret words'));
  const file = exportTo(box, other);
  box.list('own', listOf('own words'));
  box.json('archive');
  const folders = [`${box.home}/tmp`, box.data];
  fs.mkdirSync(folders[0]);
  // Ctrl-C comes with the first file call at which a copy is on the disk.
  preload(
    box,
    `const { spawnSync } = require('node:child_process');
    let interrupted = false;
    const interrupt = () => {
      if (interrupted || spawnSync('grep', ['-rq', 'secret words', ...${JSON.stringify(folders)}]).status !== 0) return;
      interrupted = true;
      process.kill(process.pid, 'SIGINT');
    };
    ${folders.map((dir) => beforeCallsIn(dir, 'interrupt();')).join('\n')}`,
  );
  box.run(['import', file, '--dry-run'], { env: { TMPDIR: folders[0] } });
  expect(folders.filter((dir) => holdsText(dir, 'secret words'))).toEqual([]);
});
