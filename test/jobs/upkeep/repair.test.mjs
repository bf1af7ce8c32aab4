import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { eraseTask } from '../../../src/archive/erase/erase.ts';
import { pinnedNames, setPinned } from '../../../src/archive/notes/marks.ts';
import { runsSince } from '../../../src/archive/notes/runs.ts';
import { everyTombstone, markScrubbed, pendingTombstones } from '../../../src/archive/notes/tombstones.ts';
import { openArchive } from '../../../src/archive/open/open.ts';
import { backupName } from '../../../src/archive/repair/backup-record.ts';
import { listBackups } from '../../../src/jobs/backup/backups.ts';
import { damageOf, rebuildPrivately, repair } from '../../../src/jobs/upkeep/repair.ts';
import {
  addList,
  closedLater,
  contents,
  copyOf,
  DAY,
  eraseList,
  HOME,
  newArchive,
  saved,
  scratch,
  T,
  version,
} from '../../archive/archives.mjs';
import { test } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';
import { holdsText, readTree, writeTree } from '../../support/sandbox.mjs';
import { unmount } from '../backup/data-dir.mjs';

const [NEWER, OLDER] = [T, T - DAY].map((at) => `backups/${backupName(at, 'aaaaaaaaaaaa')}`);
const UNREAD = 'damaged/unread-2030-01-01T000000000Z';

/** An archive with a list of each name, whose one task has that name for its subject. */
function holding(...names) {
  const archive = newArchive();
  for (const name of names) addList(archive, name, [version(1, name)]);
  return archive;
}

const sound = (...names) => holding(...names).bytes();
const damaged = (archive) => archive.bytes().fill(0, 0, 4096);
const lists = (...names) => names.map((name) => `${name}: ${name}`);

/** Gives the world a real data directory with these files, and returns its path. */
function useDataDir(world, files) {
  const dataDir = scratch();
  writeTree(dataDir, files);
  world.close();
  world.ctx.paths.dataDir = dataDir;
  // Claude's directory is in memory, and the data directory is not.
  world.ctx.sys.fs = {
    ...world.disk,
    statSync: (file, ...rest) => (file.startsWith(dataDir) ? fs : world.disk).statSync(file, ...rest),
  };
  return dataDir;
}

function reopen(world) {
  world.ctx.archive = openArchive({ file: `${world.ctx.paths.dataDir}/archive.db`, home: HOME, write: true });
  return world.ctx.archive;
}

async function repaired(world, files) {
  const dir = files ? useDataDir(world, files) : world.ctx.paths.dataDir;
  const result = await repair(world.ctx);
  return { ...result, dir, held: contents(reopen(world)) };
}

test('a repair gathers the damaged file, every backup, the rescue file and the disk, and keeps the damaged file', async ({
  world,
}) => {
  world.list('disk', listOf('disk'));
  const bytes = damaged(holding('damaged'));
  const files = {
    'archive.db': bytes,
    [NEWER]: sound('newer'),
    [OLDER]: sound('older'),
    'archive.rescue.db': sound('rescued'),
  };
  const { dir, held, sources, setAside, tasks, problems } = await repaired(world, files);
  expect([held, tasks, problems]).toEqual([lists('damaged', 'disk', 'newer', 'older', 'rescued'), 5, []]);
  expect(sources.map((file) => path.relative(dir, file))).toEqual([NEWER, OLDER, 'archive.rescue.db']);
  expect(setAside.map((folder) => fs.readFileSync(`${folder}/archive.db`).equals(bytes))).toEqual([true]);
  expect([fs.existsSync(`${dir}/archive.rescue.db`), listBackups(world.ctx).unheld]).toEqual([false, []]);
  expect(runsSince(world.ctx.archive, 0)).toMatchObject([{ job: 'repair' }]);
});

test.for([
  ['a sound archive stays in place', () => ({ 'archive.db': sound('a'), [NEWER]: sound('b') }), ['a', 'b'], 0],
  ['an archive that was removed comes back', () => ({ [NEWER]: sound('b') }), ['b'], 0],
  [
    'a repair that was cut short is taken up',
    () => ({ 'archive.db': sound('a'), [`${UNREAD}/archive.db`]: damaged(holding('b')) }),
    ['a', 'b'],
    1,
  ],
  [
    'a move that was cut short is finished',
    () => ({ 'archive.db': sound('a'), [`${UNREAD}/archive.db-wal`]: '' }),
    ['a'],
    1,
  ],
  ['a damaged rescue file is salvaged', () => ({ 'archive.rescue.db': damaged(holding('a')) }), ['a'], 0],
  [
    'the copies from migrations are taken in, beside a whole backup too',
    () => ({ [NEWER]: sound('a'), 'backups/format-2.db': sound('b'), 'backups/format-1.db': sound('c') }),
    ['a', 'b', 'c'],
    0,
  ],
])('%s', async ([, files, names, folders], { world }) => {
  const { held, setAside } = await repaired(world, files());
  expect([held, setAside.length]).toEqual([lists(...names), folders]);
});

test('an archive whose index has lost a row is set aside', async ({ world }) => {
  const archive = holding('work');
  const [page] = archive.column("SELECT rootpage FROM sqlite_master WHERE name = 'tasks_by_identity'");
  const { held, setAside } = await repaired(world, {
    'archive.db': archive.bytes().fill(0xff, page * 4096 - 2, page * 4096 - 1),
  });
  expect([held, setAside.length]).toEqual([lists('work'), 1]);
});

test("a damaged archive is read both with its WAL and without, since that may be another file's", async ({ world }) => {
  const other = closedLater(openArchive({ file: saved(sound()), home: HOME, write: true }));
  other.write(() => addList(other, 'logged', [version(1, 'logged')]));
  const files = {
    [`${UNREAD}/archive.db`]: damaged(holding('own')),
    [`${UNREAD}/archive.db-wal`]: fs.readFileSync(`${other.file}-wal`),
  };
  expect((await repaired(world, files)).held).toEqual(lists('logged', 'own'));
});

test.for([
  ['the damaged file', 'archive.db', NEWER],
  ['a backup', NEWER, 'archive.db'],
])('what only %s knows to be forgotten stays so, in every file', async ([, knows, holds], { world }) => {
  const before = holding('secret', 'kept');
  const after = copyOf(before);
  eraseList(after, 'secret');
  const bytes = (name, archive) => (name === NEWER ? archive.bytes() : damaged(archive));
  const { dir, held, setAside } = await repaired(world, {
    [knows]: bytes(knows, after),
    [holds]: bytes(holds, before),
  });
  expect([held, setAside, holdsText(dir, '"secret"')]).toEqual([lists('kept'), [], false]);
});

test('a forgotten task that a pin holds outlives a repair, and one that a pin came too late for stays out', async ({
  world,
}) => {
  const archive = newArchive();
  const list = addList(archive, 'work', [version(1, 'held'), version(2, 'erased')]);
  const backup = archive.bytes();
  eraseTask(archive, list, { id: '2' }, T, false);
  setPinned(archive, 'work', true, T);
  eraseTask(archive, list, { id: '1' }, T, true);
  markScrubbed(archive, pendingTombstones(archive));
  const { held } = await repaired(world, { 'archive.db': damaged(archive), [NEWER]: archive.bytes(), [OLDER]: backup });
  expect([held, [...pinnedNames(world.ctx.archive)]]).toEqual([['work: held'], ['work']]);
});

test('what was copied before a delete rule stays, from the rescue file as from the archive', async ({ world }) => {
  world.config({ rules: [{ name: 'private-*', action: 'delete' }] });
  const { held } = await repaired(world, {
    'archive.db': damaged(holding('private-old')),
    'archive.rescue.db': sound('private-new'),
  });
  expect(held).toEqual(lists('private-new', 'private-old'));
});

test('an untested copy goes once a repair shows that a delete rule forbids its project', async ({ world }) => {
  world.config({ rules: [{ project: '/secret', action: 'delete' }] });
  world.list('work', listOf('secret'));
  await world.capture();
  const backup = copyOf(world.ctx.archive);
  backup.run(`UPDATE lists SET projects = '["/secret"]'`);
  const { held } = await repaired(world, { [NEWER]: backup.bytes() });
  expect(held).toEqual(['work:']);
});

test('a stray goes once a backup has brought its list, and a task that nothing holds is named', async ({ world }) => {
  const archive = holding('astray', 'lost');
  const backup = copyOf(archive);
  for (const sql of [
    'DELETE FROM lists WHERE id = 2',
    'DELETE FROM files WHERE id = 2',
    'DELETE FROM tasks WHERE list_id = 2',
    'DELETE FROM versions WHERE id = 2',
  ])
    backup.run(sql);
  for (const sql of ['DELETE FROM lists WHERE id = 1', 'DELETE FROM versions WHERE id = 2']) archive.run(sql);
  const { held, problems, setAside } = await repaired(world, {
    'archive.db': damaged(archive),
    [NEWER]: backup.bytes(),
  });
  expect([held, problems, setAside.length]).toMatchObject([['astray: astray', 'lost:'], [{ subject: 'lost' }], 1]);
});

test('a backup that is away is named, and does not count as held', async ({ world }) => {
  const dir = scratch();
  world.config({ backup: { keep: 1, dir } });
  const dataDir = useDataDir(world, { 'archive.db': sound('work') });
  reopen(world);
  await world.pass();
  const [{ file }] = listBackups(world.ctx).files;
  world.close();
  fs.rmSync(`${dataDir}/archive.db`);
  unmount(dir);
  const { problems } = await repaired(world);
  expect([problems, listBackups(world.ctx).unheld]).toMatchObject([
    [{ subject: file, message: expect.stringMatching('run: taskkeeper doctor --fix') }],
    [file],
  ]);
});

test('a private rebuild reads all that a repair would, and changes no file', async ({ world }) => {
  const dir = useDataDir(world, {
    'archive.db': damaged(holding('a')),
    [`${UNREAD}/archive.db`]: damaged(holding('b')),
    [NEWER]: sound('c'),
    'archive.rescue.db': sound('d'),
  });
  const before = readTree(dir);
  const { ctx, problems } = await rebuildPrivately(world.ctx);
  expect([contents(closedLater(ctx.archive)), problems.length, readTree(dir)]).toEqual([
    lists('a', 'b', 'c', 'd'),
    1,
    before,
  ]);
});

test("a repair brings back the archive's own notes, such as what has expired", async ({ world }) => {
  const archive = holding('expired');
  eraseList(archive, 'expired', 'local');
  await repaired(world, { 'archive.db': damaged(archive) });
  expect(everyTombstone(world.ctx.archive).has({ list: 'expired' })).toBe(true);
});

test('the archive whose WAL was set aside already follows it', async ({ world }) => {
  const { setAside } = await repaired(world, { 'archive.db': sound('a'), [`${UNREAD}/archive.db-wal`]: '' });
  expect(fs.readdirSync(setAside[0])).toEqual(['archive.db', 'archive.db-wal']);
});

const ofNewerRelease = () => sound('a').fill(9, 63, 64);

test('the copy from a migration stands in for a backup that cannot be taken in', async ({ world }) => {
  const { held, problems } = await repaired(world, { [NEWER]: ofNewerRelease(), 'backups/format-2.db': sound('b') });
  expect([held, problems.length]).toEqual([lists('b'), 1]);
});

test('an archive from a newer release is refused, and not set aside', async ({ world }) => {
  const dir = useDataDir(world, { 'archive.db': ofNewerRelease() });
  await expect(repair(world.ctx)).rejects.toThrow('newer taskkeeper');
  expect(fs.existsSync(`${dir}/damaged`)).toBe(false);
});

test('a look for damage makes no archive', ({ world }) => {
  const dir = useDataDir(world, {});
  expect([damageOf(world.ctx, true), fs.readdirSync(dir)]).toEqual([undefined, []]);
});

test('the rescue file is locked while it is read, and stays where that fails', async ({ world }) => {
  const file = `${useDataDir(world, {})}/archive.rescue.db`;
  let attempts = 0;
  world.ctx.progress = () => {
    if (attempts++ > 0) return;
    closedLater(new Database(file, { timeout: 0 })).exec('BEGIN IMMEDIATE; ROLLBACK');
  };
  await expect(repair(world.ctx)).rejects.toThrow('database is locked');
  expect(fs.existsSync(file)).toBe(true);
});
