import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { needsScrub } from '../../../src/archive/notes/tombstones.ts';
import { finishErasures } from '../../../src/jobs/backup/backups.ts';
import { closedLater, contentsOfFile, eraseList, scratch } from '../../archive/archives.mjs';
import { zeroPage } from '../../support/damage.mjs';
import { holdsText, readTree, writeTree } from '../../support/sandbox.mjs';
import { DataDir, unmount } from './data-dir.mjs';

const DAMAGED = 'damaged/2030-01-01T000000000Z/archive.db';

test('erased text is in no file of the data directory or backup.dir, and the rest is in every backup', () => {
  const [data, dir] = [new DataDir(), scratch()];
  data.pass();
  data.config.backup.dir = dir;
  data.pass();
  data.archive.run('VACUUM INTO ?', `${data.inner}/format-12.db`);
  data.pass(0);
  writeTree(data.paths.dataDir, { [DAMAGED]: 'secret' });
  // As an earlier connection may have left it.
  data.archive.get('PRAGMA secure_delete = OFF');
  expect([data.forget(), needsScrub(data.archive), data.status().owed]).toEqual([[], false, []]);
  expect([data.paths.dataDir, dir].map((folder) => holdsText(folder, 'secret'))).toEqual([false, false]);
  expect(data.status().files.map(({ file }) => contentsOfFile(file))).toEqual([['other: kept'], ['other: kept']]);
});

test('with nothing to erase, a damaged archive that was set aside stays', () => {
  const data = new DataDir();
  writeTree(data.paths.dataDir, { [DAMAGED]: 'bytes' });
  expect([finishErasures(data), fs.existsSync(`${data.paths.dataDir}/${DAMAGED}`)]).toEqual([[], true]);
});

test.for([
  ['where it was', (_, remount) => remount()],
  ['under another name', (data) => Object.assign(data.config.backup, { dir: `${data.config.backup.dir}.away` })],
])('an erasure is owed to a folder that is away, and is made when that is back %s', ([, bringBack]) => {
  const dir = scratch();
  const data = new DataDir({ dir, keep: 3 });
  data.pass();
  const remount = unmount(dir);
  expect([data.forget(), data.days(), data.status().owed.length]).toEqual([[dir], [1], 1]);
  bringBack(data, remount);
  expect([data.pass(0), holdsText(data.config.backup.dir, 'secret'), data.status().owed]).toEqual([[], false, []]);
});

test('an erasure stays owed while the archive has lost its tombstones', () => {
  const dir = scratch();
  const data = new DataDir({ dir });
  data.pass();
  const remount = unmount(dir);
  data.config.backup.keep = 0;
  expect([data.forget(), data.days()]).toEqual([[dir], [1]]);
  data.archive.run('DELETE FROM tombstones');
  remount();
  data.pass(0);
  expect([data.days(dir), data.status().owed]).toMatchObject([[1], [{ subject: dir }]]);
});

test.for(['the data directory', 'backup.dir'])(
  'a backup in %s that cannot be rewritten is named, and tried again',
  (place) => {
    const data = new DataDir({ dir: place === 'backup.dir' ? scratch() : undefined });
    data.pass();
    const [{ file }] = data.status().files;
    const bytes = fs.readFileSync(file);
    fs.writeFileSync(file, Buffer.from(bytes).fill(9, 63, 64));
    expect([data.forget(), data.status().owed.length]).toEqual([[file], place === 'backup.dir' ? 1 : 0]);
    fs.writeFileSync(file, bytes);
    expect([finishErasures(data), data.pass(0), contentsOfFile(file)]).toEqual([[], [], ['other: kept']]);
  },
);

test.for([
  ['on request is named', 'asked', true],
  ['by expiry is not named', 'local', false],
])("another owner's backup is never changed, and one with what was erased %s", ([, kind, isNamed]) => {
  const dir = scratch();
  const data = new DataDir({ dir });
  const holder = data.plant(dir, 'aaaaaaaaaaaa');
  const clean = new DataDir();
  eraseList(clean.archive, 'work');
  clean.plant(dir, 'bbbbbbbbbbbb');
  fs.mkdirSync(holder.replace('aaaaaaaaaaaa', 'cccccccccccc'));
  fs.copyFileSync(holder, `${dir}/export.db`);
  const before = readTree(dir);
  expect([data.forget(kind), readTree(dir)]).toEqual([isNamed ? [holder] : [], before]);
});

test('an erasure fails while a reader keeps its text in the WAL, and the next one finishes it', () => {
  const data = new DataDir();
  const reader = closedLater(new Database(data.archive.file));
  reader.exec('BEGIN; SELECT * FROM lists');
  expect(() => data.forget()).toThrow('another program is reading it');
  reader.exec('COMMIT');
  expect([finishErasures(data), holdsText(data.paths.dataDir, 'secret')]).toEqual([[], false]);
});

test.for([
  ['in the data directory', () => undefined],
  ['in backup.dir', scratch],
])('an archive that is put back from before an erasure does not hold the backups %s, which stay', ([, dir]) => {
  const data = new DataDir({ keep: 1, dir: dir() });
  data.pass();
  const before = data.archive.bytes();
  expect([data.forget(), data.status().unheld]).toEqual([[], []]);
  data.reopen(() => fs.writeFileSync(data.archive.file, before));
  eraseList(data.archive, 'other');
  finishErasures(data);
  expect(data.status().unheld).toHaveLength(1);
  data.pass(0);
  expect(data.status().unheld).toHaveLength(1);
  for (const _ of [2, 3]) data.pass();
  expect([data.days(data.config.backup.dir), data.status().unheld.length]).toEqual([[1, 3], 1]);
});

test('an archive that is put back from before an expiry does not hold its backups either', () => {
  const data = new DataDir();
  data.pass();
  const before = data.archive.bytes();
  data.forget('local');
  data.reopen(() => fs.writeFileSync(data.archive.file, before));
  expect(data.status().unheld).toHaveLength(1);
});

test.for(['the data directory', 'backup.dir'])(
  'a backup in %s that is put back from before an erasure is erased from, once',
  (place) => {
    const data = new DataDir({ dir: place === 'backup.dir' ? scratch() : undefined });
    data.pass();
    const [{ file }] = data.status().files;
    const before = fs.readFileSync(file);
    data.forget();
    fs.writeFileSync(file, before);
    expect([data.pass(0), contentsOfFile(file)]).toEqual([[], ['other: kept']]);
    fs.utimesSync(file, 0, 0);
    data.pass(0);
    expect(fs.statSync(file).mtimeMs).toBe(0);
  },
);

test('a backup in backup.dir that SQLite cannot read is erased from all the same', () => {
  const dir = scratch();
  const data = new DataDir({ dir });
  data.pass();
  zeroPage(data.status().files[0].file, 1);
  expect([data.forget(), holdsText(dir, 'secret')]).toEqual([[], false]);
});
