import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openArchive } from '../../../src/archive/open/open.ts';
import { refuseUnlessArchive, withArchiveToRead, withOtherArchive } from '../../../src/archive/repair/other-archive.ts';
import { addList, closedLater, contents, fixture, HOME, newArchive, saved, version } from '../archives.mjs';

const read = (file) =>
  [withOtherArchive, withArchiveToRead].map((lend) =>
    lend(file, HOME, ({ copy, casualties }) => [contents(copy), casualties]),
  );

test.for([
  ['sound', () => {}, undefined],
  ['damaged in an index', (bytes) => bytes.fill(0, bytes.length - 4096), []],
])('an archive that is %s is read with what is only in its WAL', ([, change, casualties]) => {
  const bytes = newArchive().bytes();
  const archive = closedLater(openArchive({ file: saved(bytes), home: HOME, write: true }));
  archive.write(() => addList(archive, 'work', [version(1, 'a')]));
  const main = fs.readFileSync(archive.file);
  change(main);
  const file = saved(main);
  fs.copyFileSync(`${archive.file}-wal`, `${file}-wal`);
  expect(read(file)).toEqual([1, 2].map(() => [['work: a'], casualties]));
});

test('an empty file is no archive, and one from a newer release is not taken for damaged', () => {
  expect(read(saved(''))).toEqual([undefined, undefined]);
  expect(() => read(saved(newArchive().bytes().fill(9, 63, 64)))).toThrow('newer taskkeeper');
});

test.for([
  ['an archive', (bytes) => bytes],
  ['one that has lost its header', (bytes) => bytes.fill(0, 0, 100)],
  ['one whose header is in its WAL', (bytes) => bytes.fill(0, 68, 72), undefined, true],
  ["another program's database", (bytes) => bytes.fill(0, 68, 72), 'not a taskkeeper archive'],
  ['something else', (bytes) => bytes.fill(1, 0, 5), 'not a taskkeeper archive'],
  ['half a header', (bytes) => bytes.subarray(0, 80), 'not a taskkeeper archive'],
  ['an empty file', () => '', 'not a taskkeeper archive'],
  ['a newer format', (bytes) => bytes.fill(9, 63, 64), 'newer taskkeeper'],
])('the header of %s decides whether it is refused', ([, change, refusal, hasWal]) => {
  const file = saved(change(newArchive().bytes()));
  if (hasWal) fs.writeFileSync(`${file}-wal`, '');
  if (refusal) expect(() => refuseUnlessArchive(file)).toThrow(refusal);
  else expect(() => refuseUnlessArchive(file)).not.toThrow();
});

test('a backup of an earlier format is read without a change to its file', () => {
  const file = saved(fixture(2));
  read(file);
  expect([fs.readdirSync(path.dirname(file)), fs.readFileSync(file).equals(fixture(2))]).toEqual([
    ['archive.db'],
    true,
  ]);
});

test('what a WAL holds is read though its database has been emptied', () => {
  const archive = closedLater(openArchive({ file: saved(newArchive().bytes()), home: HOME, write: true }));
  archive.write(() => addList(archive, 'work', [version(1, 'a')]));
  const file = saved('');
  fs.copyFileSync(`${archive.file}-wal`, `${file}-wal`);
  expect(read(file)).toEqual([1, 2].map(() => [['work: a'], []]));
});
