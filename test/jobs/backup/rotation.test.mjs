import fs from 'node:fs';
import { expect, test } from 'vitest';
import { property, setProperty } from '../../../src/archive/notes/properties.ts';
import { addList, DAY, HOUR, scratch, T, version } from '../../archive/archives.mjs';
import { DataDir } from './data-dir.mjs';

test.for([
  ['just under 23 hours', 23 * HOUR - 1, 1],
  ['23 hours', 23 * HOUR, 2],
  ['a clock that went back a day', -DAY, 2],
])('after %s, a second backup is made only if it is due', ([, after, count]) => {
  const data = new DataDir();
  for (const wait of [0, after]) data.pass(wait);
  expect(data.days()).toHaveLength(count);
});

test.for([
  ['the data directory', () => undefined],
  ['backup.dir', () => `${scratch()}/new/folder`],
])('the newest are kept in %s, and the archive notes just those', ([, dir]) => {
  const data = new DataDir({ dir: dir() });
  for (const wait of [DAY, DAY, 0, DAY]) data.pass(wait);
  const folder = data.config.backup.dir;
  expect([data.days(folder), data.days(), property(data.archive, 'backups').length]).toEqual([
    [2, 3],
    folder ? [] : [2, 3],
    2,
  ]);
  expect(data.status()).toMatchObject({
    files: [{ at: T + 3 * DAY }, { at: T + 2 * DAY }],
    unheld: [],
    away: [],
    shared: [],
    owed: [],
  });
  data.config.backup.keep = 0;
  data.pass();
  expect([data.days(folder), data.days()]).toEqual([[], []]);
});

test.for([
  ['an hour ahead is the newest', HOUR, [HOUR]],
  ['further ahead counts as the oldest', HOUR + 1, [0]],
])('a backup that is dated %s', ([, ahead, left]) => {
  const data = new DataDir({ keep: 1 });
  for (const at of [T, T + ahead]) data.plant(data.inner, 'aaaaaaaaaaaa', at);
  data.pass(0);
  expect(data.days()).toEqual(left.map((time) => time / DAY));
});

test.for([1, 0])('with keep = %i, a backup stays while it alone has a task, and goes once that is back', (keep) => {
  const data = new DataDir({ keep: 1 });
  data.pass();
  data.config.backup.keep = keep;
  data.archive.run("UPDATE lists SET name = 'astray' WHERE name = 'work'");
  data.pass();
  expect([data.days(), data.status().unheld.length]).toEqual([keep ? [1, 2] : [1], 1]);
  addList(data.archive, 'work', [version(1, 'secret')]);
  data.pass();
  expect([data.days(), data.status().unheld]).toEqual([keep ? [3] : [], []]);
});

test.for([
  ['unreadable', () => 'garbage'],
  ['without some of its pages', (bytes) => bytes.subarray(0, 3 * 4096)],
])('an old backup stays while the newest is %s, though the archive holds all', ([, damage]) => {
  const data = new DataDir();
  for (const _ of [1, 2]) data.pass();
  const [{ file }] = data.status().files;
  fs.writeFileSync(file, damage(fs.readFileSync(file)));
  data.config.backup.keep = 1;
  data.pass(0);
  expect([data.days(), data.status().unheld]).toEqual([[1, 2], []]);
});

test('a backup that the archive is not known to hold stays, though a newer one covers it', () => {
  const data = new DataDir();
  for (const _ of [1, 2]) data.pass();
  setProperty(data.archive, 'backups', []);
  data.archive.run('DELETE FROM versions');
  data.config.backup.keep = 1;
  data.pass(0);
  expect([data.days(), data.status().unheld.length]).toEqual([[1, 2], 2]);
});

test('where backup.dir cannot be made, the backup goes to the data directory and the pass says why', () => {
  const blocked = `${scratch()}/file`;
  fs.writeFileSync(blocked, '');
  const data = new DataDir({ dir: `${blocked}/backups` });
  expect(() => data.pass()).toThrow('ENOTDIR');
  expect(data.days()).toEqual([1]);
});
