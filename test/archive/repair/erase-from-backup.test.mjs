import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { buryProject, eraseGeneration, eraseTask, eraseVersionsAfter } from '../../../src/archive/erase/erase.ts';
import { allBindings, bind } from '../../../src/archive/notes/sessions.ts';
import { everyTombstone, needsScrub } from '../../../src/archive/notes/tombstones.ts';
import { generationsOf } from '../../../src/archive/read/generations.ts';
import { eraseFromBackup } from '../../../src/archive/repair/erase-from-backup.ts';
import { formatInHeader } from '../../../src/archive/repair/other-archive.ts';
import { holdsText } from '../../support/sandbox.mjs';
import {
  A,
  addList,
  B,
  closedLater,
  contents,
  contentsOfFile,
  eraseList,
  fixture,
  newArchive,
  saved,
  T,
  version,
} from '../archives.mjs';

const opened = (file) => newArchive(fs.readFileSync(file));

test.for([
  ['sound', (bytes) => bytes],
  ['damaged', (bytes) => bytes.fill(0, 0, 4096)],
])('a %s backup loses what was erased, gains its tombstones, and keeps what only it holds', ([, change]) => {
  const archive = newArchive();
  const { uid } = addList(archive, 'work', [version(1, 'secret')]);
  addList(archive, 'lost', [version(1, 'only here')]);
  const backup = saved(change(archive.bytes()));
  archive.run("DELETE FROM lists WHERE name = 'lost'");
  eraseList(archive, 'work');
  eraseFromBackup(archive, backup);
  expect([contentsOfFile(backup), holdsText(path.dirname(backup), 'secret')]).toEqual([['lost: only here'], false]);
  expect([everyTombstone(opened(backup)).has({ uid }), needsScrub(opened(backup))]).toEqual([true, false]);
});

test('a backup keeps the versions that the archive still holds of a file', () => {
  const archive = newArchive();
  const list = addList(archive, 'work', [version(1, 'allowed'), version(1, 'forbidden', T + 1)]);
  const backup = saved(archive.bytes());
  eraseVersionsAfter(archive, list, T);
  eraseFromBackup(archive, backup);
  expect(contentsOfFile(backup)).toEqual(['work: allowed']);
});

test('a backup loses the sessions of an erased list or project, but not later ones', () => {
  const archive = newArchive();
  for (const name of ['work', A]) addList(archive, name, []);
  for (const [session, list, project, seenAt = T] of [
    ['bound', 'work'],
    [A, 'other'],
    ['inside', '', '/app'],
    ['later', 'work', '/app', T + 1],
    [B, '', '/other'],
  ])
    bind(archive, { session, list, project, seenAt });
  const backup = saved(archive.bytes());
  for (const name of ['work', A]) eraseList(archive, name);
  buryProject(archive, ['/app'], T);
  eraseFromBackup(archive, backup);
  expect(allBindings(opened(backup)).map(({ session }) => session)).toEqual([B, 'later']);
});

test('a backup in which nothing can be read is removed, since it may hold the text', () => {
  const backup = saved('secret'.repeat(100));
  eraseFromBackup(newArchive(), backup);
  expect(fs.existsSync(backup)).toBe(false);
});

describe.each([1, 2])('a backup of format %i', (format) => {
  const CART = '0c7cf35b-d374-43c7-8d04-234291e612c8';
  const MORE = `INSERT INTO bindings VALUES ('${B}', 'my-list', NULL, 1);
    ${format === 2 ? `INSERT INTO properties VALUES ('recentSessions', '[{"session":"${A}"}]')` : ''}`;

  function erased(bytes) {
    const [archive, backup] = [newArchive(fixture(format, MORE)), saved(bytes)];
    eraseGeneration(archive, generationsOf(archive, 'work')[1], { kind: 'asked', upTo: T });
    eraseTask(archive, generationsOf(archive, CART)[0], { id: '2', erasesTitle: true }, T, false);
    eraseFromBackup(archive, backup);
    return { archive, backup };
  }

  test('stays in its format, and loses just what the archive did', () => {
    const { archive, backup } = erased(fixture(format, MORE));
    const titles = (one) => one.column('SELECT title FROM lists ORDER BY id');
    expect([formatInHeader(backup), contentsOfFile(backup), titles(opened(backup))]).toEqual([
      format,
      contents(archive),
      titles(archive),
    ]);
    expect(
      ['Round once', 'ROUND ONCE', 'Fix the cart'].filter((text) => holdsText(path.dirname(backup), text)),
    ).toEqual([]);
    const column = (sql) => closedLater(new Database(backup)).prepare(sql).pluck().all();
    expect(column('SELECT session FROM bindings')).toEqual([B]);
    if (format === 2) expect(column('SELECT name FROM properties')).not.toContain('recentSessions');
    expect(everyTombstone(opened(backup)).has({ list: CART, id: '2', subject: 'Round once, at the end' })).toBe(true);
  });

  test('that is damaged is rewritten from what can be read', () => {
    const { archive, backup } = erased(fixture(format, MORE).fill(0, 100, 4096));
    expect([formatInHeader(backup), contentsOfFile(backup)]).toEqual([3, contents(archive)]);
  });
});
