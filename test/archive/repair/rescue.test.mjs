import fs from 'node:fs';
import { expect, test } from 'vitest';
import {
  dropSetAside,
  endRescue,
  markRead,
  refuseIfRescuing,
  setAside,
  startRescue,
  unreadFolders,
} from '../../../src/archive/repair/rescue.ts';
import { readTree, writeTree } from '../../support/sandbox.mjs';
import { scratch, T } from '../archives.mjs';

const [OLD, NOW] = ['2030-01-01T000000000Z', '2030-06-15T000000000Z'];
const tree = (...names) => Object.fromEntries(names.map((name) => [name, name.replace(/.*\//, '')]));

function dataDirWith(...names) {
  const dir = scratch();
  writeTree(dir, tree(...names));
  return dir;
}

test('a damaged archive is set aside whole, and never over an earlier one', () => {
  const parts = ['archive.db', 'archive.db-wal', 'archive.db-shm', 'archive.db-journal'];
  const dir = dataDirWith(...parts, `damaged/unread-${OLD}/archive.db`, `damaged/${OLD}/notes`);
  setAside(dir, T);
  markRead(unreadFolders(dir)[1]);
  expect(readTree(dir)).toEqual(
    tree(`damaged/unread-${OLD}/archive.db`, `damaged/${OLD}/notes`, ...parts.map((part) => `damaged/${NOW}/${part}`)),
  );
});

test('a move that was cut short is finished in the same folder', () => {
  const dir = dataDirWith('archive.db', `damaged/unread-${OLD}/archive.db-wal`);
  setAside(dir, T);
  expect(fs.readdirSync(`${dir}/damaged/unread-${OLD}`)).toEqual(['archive.db', 'archive.db-wal']);
});

test('what was set aside is dropped, and nothing that somebody has put beside it', () => {
  const theirs = [
    `damaged/${OLD}/notes`,
    `damaged/my-${OLD}/archive.db`,
    `damaged/${OLD}-copy/archive.db`,
    'archive.db',
  ];
  const dir = dataDirWith(...theirs, `damaged/${OLD}/archive.db`, `damaged/unread-${NOW}/archive.db-wal`);
  dropSetAside(dir);
  expect([readTree(dir), unreadFolders(dir)]).toEqual([tree(...theirs), []]);
});

test('the archive is refused from the start of a rescue to its end, which removes only its files', () => {
  const dir = dataDirWith('archive.db', 'archive.rescue.db-wal');
  startRescue(dir);
  expect(() => refuseIfRescuing(dir)).toThrow('was found damaged');
  endRescue(dir);
  refuseIfRescuing(dir);
  expect(readTree(dir)).toEqual(tree('archive.db'));
});
