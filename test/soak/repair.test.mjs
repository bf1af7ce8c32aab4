// After `doctor --fix`, every task that was in a backup, on a readable page or written since is there.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { describe, expect } from 'vitest';
import { pagesOf, zeroPage } from '../support/damage.mjs';
import { test } from '../support/fixtures.mjs';
import { listOf, randomSource } from '../support/generate.mjs';
import { killAtEveryStep } from '../support/kills.mjs';
import { Simulator } from '../support/simulator.mjs';

/** Lists that leave the disk at the next pass or purge. A task's description is a mark that is nowhere else. */
function addLists(box, prefix, count) {
  const marks = Array.from({ length: count }, (_, list) => [1, 2, 3].map((id) => `<${prefix} ${list} ${id}>`));
  for (const [at, ofList] of marks.entries())
    box.list(`${prefix}-${at}`, listOf(...ofList.map((description) => ({ description }))), 40);
  return marks.flat();
}

function prepare(box, lists) {
  const backedUp = addLists(box, 'early', lists);
  box.json('daemon', '--once');
  const later = addLists(box, 'late', lists);
  box.json('purge', '--yes');
  return { backedUp, later };
}

/** A task is on a readable page where the whole of its JSON is still in the file. */
function readableMarks(box) {
  const bytes = fs.existsSync(box.archive) ? fs.readFileSync(box.archive, 'latin1') : '';
  return [...bytes.matchAll(/\{\n {2}"id"[^}\0]*"(<late \d+ \d>)"[^}\0]*\}/g)].map(([, mark]) => mark);
}

function expectWhole(box, wanted, at) {
  const held = box.json('search').matches.map(({ task }) => task.description);
  expect(
    wanted.filter((mark) => !held.includes(mark)),
    at,
  ).toEqual([]);
  expect(held.length, `nothing is doubled, ${at}`).toBe(new Set(held).size);
  expect(
    box.json('status', '--short').problems.filter(({ check }) => check === 'archive'),
    at,
  ).toEqual([]);
}

const DAMAGE = {
  'the first page zeroed': (box) => zeroPage(box.archive, 1),
  'a page above the versions zeroed': (box) => zeroPage(box.archive, pagesOf(box.archive, 'versions', 'internal')[0]),
  'a page of each table zeroed': (box) =>
    ['lists', 'files', 'versions', 'tasks']
      .map((table) => pagesOf(box.archive, table).at(-1))
      .map((page) => zeroPage(box.archive, page)),
  'a fifth of the pages zeroed'(box) {
    const { next } = randomSource(7);
    for (let page = 2; page <= fs.statSync(box.archive).size / 4096; page++)
      if (next() < 0.2) zeroPage(box.archive, page);
  },
  'the file cut short': (box) => fs.truncateSync(box.archive, Math.floor(fs.statSync(box.archive).size * 0.8)),
  'the file emptied': (box) => fs.truncateSync(box.archive, 0),
  'the file removed': (box) => fs.rmSync(box.archive),
  'the file replaced by text': (box) => fs.writeFileSync(box.archive, 'not an archive\n'.repeat(1000)),
  'a stale WAL'(box) {
    const other = new Database(`${box.home}/other.db`).exec('PRAGMA journal_mode = WAL; CREATE TABLE notes (text)');
    other.prepare('INSERT INTO notes VALUES (?)').run('x'.repeat(30_000));
    fs.copyFileSync(`${box.home}/other.db-wal`, `${box.archive}-wal`);
    other.close();
  },
};

describe.each(['with', 'without'])('%s the daemon', (daemon) => {
  test.for(Object.entries(DAMAGE))('%s', async ([name, damage], { box }) => {
    const { backedUp } = prepare(box, 60);
    if (daemon === 'with') {
      await box.daemon();
      await expect.poll(() => fs.existsSync(`${box.archive}-wal`)).toBe(false);
    }
    damage(box);
    const client = new Simulator(box.tasks);
    const since = [];
    const write = (description) => since.push(description) && client.create('since', description, { description });
    write('<since 1>');
    if (daemon === 'with') await sleep(1500);
    else box.run(['archive']);
    client.wipe('since');
    const readable = readableMarks(box);

    const repair = box.start(['doctor', '--fix', '--yes']);
    while (daemon === 'with' && repair.exitCode === null) {
      write(`<since ${since.length + 1}>`);
      await sleep(400);
      client.wipe('since');
    }
    expect([0, 3]).toContain((await repair.done).code);
    await sleep(daemon === 'with' ? 1500 : 0);
    expectWhole(box, [...backedUp, ...readable, ...since], name);
  });
});

test('a repair that is killed at any step is finished by the next', ({ box }) => {
  const { backedUp } = prepare(box, 6);
  zeroPage(box.archive, 1);
  box.list('since', listOf({ description: '<since>' }));
  box.run(['archive']);
  new Simulator(box.tasks).sweep('since');
  const wanted = [...backedUp, ...readableMarks(box), '<since>'];
  killAtEveryStep(box, 'doctor --fix --yes', (at) => {
    box.run(['doctor', '--fix', '--yes']);
    expectWhole(box, wanted, at);
  });
});

test('an import that is killed at any step adds all or nothing, and is finished by the next', ({ box }) => {
  const theirs = addLists(box, 'theirs', 6);
  box.json('purge', '--yes');
  fs.renameSync(box.data, `${box.home}/theirs`);
  const ours = addLists(box, 'ours', 6);
  box.json('purge', '--yes');
  killAtEveryStep(box, 'import theirs --yes', (at) => {
    expect([ours.length, ours.length + theirs.length], at).toContain(box.json('search').total);
    box.json('import', 'theirs', '--yes');
    expectWhole(box, [...ours, ...theirs], at);
  });
});
