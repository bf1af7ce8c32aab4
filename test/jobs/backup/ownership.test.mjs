import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { setProperty } from '../../../src/archive/notes/properties.ts';
import { markScrubbed, pendingTombstones } from '../../../src/archive/notes/tombstones.ts';
import { visitBackupFolders } from '../../../src/archive/repair/backup-folders.ts';
import { backupSettings } from '../../../src/jobs/backup/backups.ts';
import { shortHash } from '../../../src/system/digest.ts';
import { DAY, eraseList, scratch, T } from '../../archive/archives.mjs';
import { holdsText, readTree, writeTree } from '../../support/sandbox.mjs';
import { DataDir, unmount } from './data-dir.mjs';

const markers = (dir) => fs.readdirSync(dir).filter((name) => name.startsWith('.taskkeeper-'));
const copy = (from, to) => fs.cpSync(from, to, { recursive: true });

test.for([
  ['moved keeps its backups in backup.dir', fs.renameSync, [2], []],
  ['copied leaves those in backup.dir alone', copy, [1, 2], [{ others: 1 }]],
])('a data directory that is %s', ([, move, days, shared]) => {
  const dir = scratch();
  const data = new DataDir({ keep: 1, dir });
  data.pass();
  data.relocate(move);
  data.pass();
  expect([data.days(dir), data.status().shared]).toMatchObject([days, shared]);
  data.pass(0);
  expect(data.status().shared).toMatchObject(shared);
});

test('the backups inside a data directory that is copied are its own', () => {
  const data = new DataDir({ keep: 1 });
  data.pass();
  data.relocate(copy);
  data.pass();
  expect(data.days()).toEqual([2]);
});

test("the backups that another owner puts inside a data directory stay that owner's", () => {
  const host = new DataDir({ keep: 0 });
  new DataDir({ dir: host.inner }).pass();
  const before = readTree(host.inner);
  host.pass();
  host.forget();
  expect(readTree(host.inner)).toEqual(before);
});

test.for(['the data directory', 'backup.dir'])(
  'in %s, drafts go, and files that only look like backups stay',
  (place) => {
    const data = new DataDir({ keep: 1, dir: place === 'backup.dir' ? scratch() : undefined });
    data.pass();
    const [{ file }] = data.status().files;
    const [dir, name] = [path.dirname(file), path.basename(file)];
    const alike = [
      `my-${name}`,
      `${name}.bak`,
      `${name}.keep-me`,
      `${name}.partial.txt`,
      name.replace('.db', '-x.db'),
      'my-format-2.db',
      'format-2.db.old',
      'notes.partial',
    ];
    if (place === 'backup.dir') alike.push(name.replace(/\w+\.db/, 'aaaaaaaaaaaa.db.partial'));
    const theirs = Object.fromEntries(alike.map((one) => [one, 'secret']));
    writeTree(dir, { ...theirs, [`${name.replace('2030', '2029')}.partial`]: 'draft' });
    data.pass();
    expect([data.forget(), fs.existsSync(file), holdsText(dir, 'draft')]).toEqual([[], false, false]);
    expect(readTree(dir)).toMatchObject(theirs);
  },
);

describe('backup.dir', () => {
  function afterOnePass(keep = 1) {
    const dir = scratch();
    const data = new DataDir({ keep, dir });
    data.pass();
    return { data, dir };
  }

  test('is away while it is an empty mount point, and backups go to the data directory until it is back', () => {
    const { data, dir } = afterOnePass();
    const [marker] = markers(dir);
    const remount = unmount(dir);
    data.pass();
    expect([fs.readdirSync(dir), data.days()]).toEqual([[], [2]]);
    expect(data.status().away).toEqual([
      { dir, cause: `it lacks the file ${marker}`, fix: `mkdir -p ${dir} && touch ${dir}/${marker}` },
    ]);
    remount();
    data.pass();
    expect([data.days(dir), data.days(), data.status().away]).toEqual([[3], [], []]);
  });

  test('is not made again once it has gone', () => {
    const { data, dir } = afterOnePass();
    fs.rmSync(dir, { recursive: true });
    data.pass();
    expect([fs.existsSync(dir), data.status().away]).toMatchObject([false, [{ cause: 'it is not there' }]]);
  });

  test.for([
    ['its marker', /^\./],
    ['its backups', /^archive/],
  ])('is still there when it has lost only %s', ([, lost]) => {
    const { data, dir } = afterOnePass();
    for (const name of fs.readdirSync(dir)) if (lost.test(name)) fs.rmSync(`${dir}/${name}`);
    data.pass();
    expect([data.days(dir), markers(dir).length, data.days()]).toEqual([[2], 1, []]);
  });

  test.for([
    ['is renamed', fs.renameSync],
    ['is reached through a link', fs.symlinkSync],
  ])('that %s is the same folder, and its backups count once', ([, change]) => {
    const { data, dir } = afterOnePass(2);
    change(dir, `${dir}.new`);
    data.config.backup.dir = `${dir}.new`;
    data.pass();
    expect([data.days(`${dir}.new`), data.status().files.length, data.status().away]).toEqual([[1, 2], 2, []]);
  });

  test("that is a link to the data directory's own folder is that folder", () => {
    const data = new DataDir();
    data.pass();
    data.config.backup.dir = `${scratch()}/link`;
    fs.symlinkSync(data.inner, data.config.backup.dir);
    data.pass();
    expect([data.days(), markers(data.inner)]).toEqual([[1, 2], []]);
  });

  test.for([
    ['there', () => {}, 0],
    ['away', unmount, 1],
  ])('that is renamed and has lost a backup leaves on record an earlier folder that is %s', ([, change, away]) => {
    const { data, dir: first } = afterOnePass(9);
    const second = scratch();
    data.config.backup.dir = second;
    for (const _ of [2, 3]) data.pass();
    fs.rmSync(data.status().files[0].file);
    change(first);
    fs.renameSync(second, `${second}.new`);
    data.config.backup.dir = `${second}.new`;
    data.pass(0);
    expect([data.status().files.length, data.status().away.length]).toEqual([3, away]);
  });

  test('that is copied is erased from in both places, and one copy of a backup is enough', () => {
    const { data, dir } = afterOnePass();
    copy(dir, `${dir}.new`);
    data.config.backup.dir = `${dir}.new`;
    expect([data.forget(), holdsText(dir, 'secret'), holdsText(`${dir}.new`, 'secret')]).toEqual([[], false, false]);
    data.pass(0);
    expect([data.status().files.length, data.status().unheld]).toEqual([1, []]);
  });

  test('that holds no backup is away all the same, is owed nothing, and is given up once it leaves the config', () => {
    const { data, dir } = afterOnePass();
    data.config.backup.keep = 0;
    for (const _ of [2, 3]) data.pass();
    unmount(dir);
    data.config.backup.keep = 1;
    data.pass();
    expect([fs.readdirSync(dir), data.forget()]).toEqual([[], []]);
    data.config.backup.dir = undefined;
    data.pass();
    expect(data.status().away).toEqual([]);
  });

  test('that is replaced is still erased from, and loses its marker after its last backup', () => {
    const { data, dir } = afterOnePass(2);
    data.config.backup.dir = scratch();
    data.pass();
    expect([data.forget(), holdsText(dir, 'secret'), data.days(dir), markers(dir).length]).toEqual([[], false, [1], 1]);
    for (const wait of [DAY, 0, 0]) data.pass(wait);
    expect([fs.readdirSync(dir), data.days(data.config.backup.dir), data.status().away]).toEqual([[], [2, 3], []]);
  });
});

describe('a backup that release 0.2.0 made', () => {
  test.for([
    ['is adopted where the archive lists it', { listed: 'it' }, true],
    ['is adopted where the archive lists it, with no machine id', { listed: 'it', machineId: '' }, true],
    ['is adopted where it is listed, in a folder that is no longer in the config', { listed: 'it', unset: true }, true],
    ['is adopted by its tag where the archive lists none', {}, true],
    ['is adopted where it is a later state of the archive', { listed: 'another', machineId: '' }, true],
    ['is left where another archive lists only another', { listed: 'another', createdAt: 1 }, false],
    ['is left by another archive, with no machine id', { machineId: '', createdAt: 1 }, false],
    ['is left where it is not listed, and another host made it', { host: 'another' }, false],
    ['is left where another host made it, with no machine id', { listed: 'it', machineId: '', host: 'another' }, false],
    ['is left where another host made it, though it is listed', { listed: 'it', host: 'another' }, false],
    ["is left where it has another directory's tag, though it is listed", { listed: 'it', tag: 'aaaaaaaa' }, false],
  ])('%s', ([, { listed, machineId = 'machine', tag, unset, host, createdAt }, isAdopted]) => {
    const dir = scratch();
    const data = Object.assign(new DataDir({ keep: 1, dir: unset ? undefined : dir }), { machineId });
    if (host) setProperty(data.archive, 'machine', host);
    const file = data.plant(dir, tag);
    if (createdAt) setProperty(data.archive, 'createdAt', createdAt);
    if (listed) setProperty(data.archive, 'backups', [listed === 'it' ? file : file.replace('2030', '2029')]);
    data.pass();
    expect([fs.existsSync(file), data.days(dir).includes(0)]).toEqual([!isAdopted, !isAdopted]);
  });

  test.for([
    ['in the config', true],
    ['only listed in the archive', false],
  ])('in a folder that is %s stays its own when the pass that adopts it is cut short', ([, isInConfig]) => {
    const dir = scratch();
    const data = new DataDir({ keep: 1, dir: isInConfig ? dir : undefined });
    const file = data.plant(dir);
    if (!isInConfig) setProperty(data.archive, 'backups', [file]);
    const obstacle = `${data.inner}/${path.basename(file)}.partial`;
    fs.mkdirSync(obstacle, { recursive: true });
    expect(() => data.pass()).toThrow('unlink');
    data.reopen(() => fs.rmdirSync(obstacle));
    data.pass();
    expect(data.days(dir)).not.toContain(0);
  });

  test("is known by a hash of the machine's id and the data directory's path", () => {
    const [data, dir] = [new DataDir(), scratch()];
    const [own, foreign] = [shortHash(`machine ${data.paths.dataDir}`), 'aaaaaaaa'].map((tag) => data.plant(dir, tag));
    setProperty(data.archive, 'backups', [own, foreign, path.basename(own)]);
    expect(data.status().files).toEqual([{ file: own, at: T }]);
  });

  test('in the data directory counts once', () => {
    const data = new DataDir();
    setProperty(data.archive, 'backups', [data.plant(data.inner)]);
    data.pass();
    expect([data.days(), markers(data.inner), data.status().files.at(-1).at]).toEqual([[0, 1], [], T]);
  });

  test('and that it did not finish is dropped', () => {
    const dir = scratch();
    const data = new DataDir({ dir });
    const file = data.plant(dir);
    fs.renameSync(file, `${file}.partial`);
    data.pass();
    expect(fs.existsSync(`${file}.partial`)).toBe(false);
  });

  test('is erased from after that release has erased again', () => {
    const dir = scratch();
    const data = new DataDir({ dir });
    data.pass();
    eraseList(data.archive, 'work');
    data.archive.run("UPDATE tombstones SET kind = 'earlier', pending = 0");
    data.pass(0);
    expect(holdsText(dir, 'secret')).toBe(false);
  });

  test('is erased from where that release could not reach it', () => {
    const dir = scratch();
    const data = new DataDir({ dir });
    setProperty(data.archive, 'backups', [data.plant(dir, undefined, T - DAY)]);
    setProperty(data.archive, 'staleBackups', [data.plant(dir)]);
    eraseList(data.archive, 'work');
    markScrubbed(data.archive, pendingTombstones(data.archive));
    expect(data.status().owed).toMatchObject([{ subject: dir }]);
    data.pass();
    expect([data.days(dir), holdsText(dir, 'secret'), data.status().owed]).toEqual([[0, 1], false, []]);
  });
});

test('a visit to the folders puts on record what it finds', () => {
  const dir = scratch();
  const data = new DataDir({ dir });
  data.plant(dir);
  visitBackupFolders(data.archive, backupSettings(data));
  expect(data.status().files).toHaveLength(1);
  data.config.backup.dir = undefined;
  unmount(dir);
  visitBackupFolders(data.archive, backupSettings(data));
  expect(data.status().away).toHaveLength(1);
});
