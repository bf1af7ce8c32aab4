import fs from 'node:fs';
import path from 'node:path';
import { describe, expect } from 'vitest';
import { eraseTask } from '../../../src/archive/erase/erase.ts';
import { setPinned } from '../../../src/archive/notes/marks.ts';
import { setProperty } from '../../../src/archive/notes/properties.ts';
import { runsSince } from '../../../src/archive/notes/runs.ts';
import { askedTombstones, needsScrub } from '../../../src/archive/notes/tombstones.ts';
import { eraseFromBackup } from '../../../src/archive/repair/erase-from-backup.ts';
import { listBackups } from '../../../src/jobs/backup/backups.ts';
import { erasuresOwedToArchive } from '../../../src/jobs/erasure/erase-forgotten.ts';
import { archiveAt, importArchive, planImport } from '../../../src/jobs/upkeep/import.ts';
import {
  addList,
  contents,
  copyOf,
  eraseList,
  file,
  fixture,
  generation,
  newArchive,
  saved,
  scratch,
  T,
  version,
} from '../../archive/archives.mjs';
import { test } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';

const take = (world, other) => importArchive(world.ctx, saved(other.bytes()));
const held = (world) => contents(world.ctx.archive);

function withWork(archive = newArchive()) {
  addList(archive, 'work', [version(1, 'secret'), version(2, 'kept'), file('1.json~', 'swap')]);
  return archive;
}

function forgetFirstTask(archive) {
  eraseTask(archive, generation(archive, 1), { id: '1', erasesTitle: false }, Date.now(), false);
  return archive;
}

test('a plan says what the import then does, and changes nothing', async ({ world }) => {
  withWork(world.ctx.archive);
  const other = forgetFirstTask(withWork());
  addList(other, 'new', [version(1, 'new')]);
  const source = saved(other.bytes());
  const plan = planImport(world.ctx, source);
  expect(held(world)).toEqual(['work: secret, swap, kept']);
  expect(await importArchive(world.ctx, source)).toEqual(plan);
  expect(plan).toMatchObject({
    lists: 1,
    known: 1,
    erasures: [{ file: '1.json~' }, { task: { subject: 'secret' } }],
    problems: [],
  });
  expect([held(world), needsScrub(world.ctx.archive)]).toEqual([['new: new', 'work: kept'], false]);
  expect(runsSince(world.ctx.archive, 0)).toMatchObject([{ job: 'import', events: [{ action: 'forgotten' }, {}] }]);
});

test.for([
  ['a task that was forgotten here stays out', forgetFirstTask, () => {}, ['work: kept'], 1],
  ['a list that was forgotten here stays out', (ours) => eraseList(ours, 'work'), () => {}, [], 2],
  [
    'a list that an earlier release forgot here stays out',
    (ours) => eraseList(ours, 'work', 'earlier'),
    () => {},
    [],
    2,
  ],
  [
    'a list that expired here comes back',
    (ours) => eraseList(ours, 'work', 'local'),
    () => {},
    ['work: secret, swap, kept'],
    0,
  ],
  ['a list that was forgotten there goes', () => {}, (theirs) => eraseList(theirs, 'work'), [], 0],
  [
    'a list that expired there stays',
    () => {},
    (theirs) => eraseList(theirs, 'work', 'local'),
    ['work: secret, swap, kept'],
    0,
  ],
])('%s', async ([, here, there, left, forgotten], { world }) => {
  const other = copyOf(withWork(world.ctx.archive));
  here(world.ctx.archive);
  there(other);
  expect([(await take(world, other)).forgotten, held(world)]).toEqual([forgotten, left]);
});

test('what the other archive has forgotten, and only held for now, stays out', async ({ world }) => {
  const other = withWork();
  eraseTask(other, generation(other, 1), { id: '1', erasesTitle: false }, T, true);
  await take(world, other);
  expect(held(world)).toEqual(['work: kept']);
});

test('a version that only this archive had of a forgotten task is forgotten in others too', async ({ world }) => {
  addList(world.ctx.archive, 'work', [version(1, 'secret'), version(1, 'reworded', T + 1)]);
  await take(world, forgetFirstTask(withWork()));
  const third = newArchive();
  addList(third, 'work', [version(1, 'reworded', T + 1)]);
  await take(world, third);
  expect([held(world), askedTombstones(world.ctx.archive).concern(['work'])]).toEqual([['work: kept'], true]);
});

describe('a task that was forgotten there', () => {
  async function imported(world, prepare) {
    await world.capture(world.list('work', listOf('secret', 'kept'), 1));
    const other = forgetFirstTask(copyOf(world.ctx.archive));
    await prepare();
    await take(world, other);
    await world.pass();
  }
  const state = (world) => [held(world), erasuresOwedToArchive(world.ctx).map(({ subject }) => subject)];

  test('stays while it is on disk here, and a pass erases it once it has gone', async ({ world }) => {
    await imported(world, () => {});
    expect(state(world)).toEqual([['work: secret, kept'], ['work']]);
    world.client.delete('work', 1);
    await world.passDays(1);
    expect(state(world)).toEqual([['work: 2, kept'], []]);
  });

  test('stays while it is pinned here', async ({ world }) => {
    await imported(world, () => {
      world.client.sweep('work');
      setPinned(world.ctx.archive, 'work', true, T);
    });
    expect(state(world)).toEqual([['work: secret, kept'], ['work']]);
    setPinned(world.ctx.archive, 'work', false, T);
    const { run } = await world.pass();
    expect([state(world), run.events]).toMatchObject([[['work: kept'], []], [{ action: 'forgotten' }]]);
  });
});

test.for([
  ['was forgotten are erased again once they have gone', 'asked', []],
  ['only expired are a list like any other', 'local', ['work: secret']],
])('the very files of a list that %s', async ([, kind, left], { world }) => {
  await world.capture(world.list('work', listOf('secret'), 1));
  world.disk.renameSync(`${world.tasks}/work`, '/elsewhere');
  await world.capture();
  eraseList(world.ctx.archive, 'work', kind);
  world.disk.renameSync('/elsewhere', `${world.tasks}/work`);
  await world.pass();
  expect(held(world)).toEqual(['work: secret']);
  await world.pass(world.client.sweep('work'));
  expect(held(world)).toEqual(left);
});

test('a list that is on disk and not yet captured is not doubled', async ({ world }) => {
  world.list('work', listOf('a'), 1);
  const other = newArchive();
  const path = `${world.tasks}/work/1.json`;
  addList(other, 'work', [
    file('1.json', world.disk.readFileSync(path), world.disk.statSync(path).mtimeMs),
    version(2, 'b'),
  ]);
  expect([planImport(world.ctx, saved(other.bytes())).known, (await take(world, other)).known, held(world)]).toEqual([
    1,
    1,
    ['work: a, b'],
  ]);
});

test('a list that a delete rule forbids is left out, and runs do not come along', async ({ world }) => {
  world.config({ rules: [{ name: 'work', action: 'delete' }] });
  const other = withWork();
  other.run("INSERT INTO runs (job, at, copied) VALUES ('pass', 1, 0)");
  expect([(await take(world, other)).forbidden, held(world), runsSince(world.ctx.archive, 0).length]).toEqual([
    1,
    ['work:'],
    1,
  ]);
});

test.for([
  ['another machine', { machine: 'laptop' }, 'laptop'],
  ['another profile', { machine: 'host', claudeDir: { path: '/home/user/.work', home: '/home/user' } }, '~/.work'],
  ['this very place', { claudeDir: { path: '/home/user/.claude', home: '/home/user' } }, undefined],
])('the lists of %s are shown as from there', async ([, properties, machine], { world }) => {
  const other = withWork();
  for (const [name, value] of Object.entries(properties)) setProperty(other, name, value);
  await take(world, other);
  expect(generation(world.ctx.archive, 1).machine).toBe(machine);
});

test('of a damaged archive, what can be read is taken and what is lost is named', async ({ world }) => {
  addList(world.ctx.archive, 'work', [version(2, 'kept')]);
  const other = withWork();
  other.run("DELETE FROM versions WHERE CAST(content AS TEXT) != 'swap'");
  const { problems } = await importArchive(world.ctx, saved(other.bytes().fill(0, 0, 4096)));
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringMatching('is damaged'),
    'the last state of #1 cannot be read',
  ]);
  await expect(importArchive(world.ctx, saved(Buffer.alloc(200)))).rejects.toThrow('Nothing can be read');
});

test('a backup that the archive lacked counts as held once it is imported', async ({ world }) => {
  world.useRealArchive();
  world.config({ backup: { keep: 1, dir: scratch() } });
  withWork(world.ctx.archive);
  await world.pass();
  for (const table of ['versions', 'tasks', 'files', 'lists', "properties WHERE name = 'backups'"])
    world.ctx.archive.run(`DELETE FROM ${table}`);
  await importArchive(world.ctx, listBackups(world.ctx).unheld[0]);
  expect([held(world), listBackups(world.ctx).unheld]).toEqual([['work: secret, swap, kept'], []]);
});

test('a path means an archive or the data directory of one, but never the archive itself', () => {
  const [own, other] = [1, 2].map(() => saved(newArchive().bytes()));
  const at = (where) => archiveAt({ sys: { fs }, archive: { file: own } }, where);
  expect([at(other), at(path.dirname(other))]).toEqual([other, other]);
  expect(() => at(path.dirname(own))).toThrow('is the archive itself');
  expect(() => at(scratch())).toThrow('does not exist');
  expect(() => at(saved('text'))).toThrow('not a taskkeeper archive');
});

test('an untested copy goes once an import shows that a delete rule forbids its project', async ({ world }) => {
  world.config({ rules: [{ project: '/secret', action: 'delete' }] });
  await world.capture(world.list('work', listOf('secret')));
  const other = copyOf(world.ctx.archive);
  other.run(`UPDATE lists SET projects = '["/secret"]'`);
  await take(world, other);
  expect(held(world)).toEqual(['work:']);
});

test('an expiry does not become a request by way of a backup of format 1', async ({ world }) => {
  const [archive, backup] = [newArchive(fixture(1)), saved(fixture(1))];
  eraseList(archive, 'odd', 'local');
  eraseFromBackup(archive, backup);
  await importArchive(world.ctx, saved(fixture(1)));
  expect((await importArchive(world.ctx, backup)).erasures).toEqual([]);
});
