import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { clockAhead, copyLists, exportTo, otherMachine, seededFrom } from '../support/machines.mjs';
import { preload } from '../support/package.mjs';
import { DAY, holdsText } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

const MINUTE = 60_000;
const SESSION = uuid('a');

const importFrom = (box, from) => box.json('import', exportTo(box, from), '--yes');

describe('what another machine erased', () => {
  test('is erased task by task, and the plan names each', ({ box }) => {
    const other = otherMachine(box);
    box.list('backlog', listOf('first on both', 'second on both'), 3);
    copyLists(box, other);
    for (const subject of ['third', 'fourth', 'fifth']) new Simulator(box.tasks).create('backlog', subject);
    box.json('purge', 'backlog', '--yes');
    other.json('archive');
    other.json('purge', 'backlog', '--delete', '--yes');

    const file = exportTo(box, other);
    const plan = box.run(['import', file, '--dry-run']).out;
    box.json('import', file, '--yes');
    expect(archivedTasks(box)).toEqual(['fifth', 'fourth', 'third'].map((one) => `backlog ${one} pending list`));
    expect(holdsText(box.data, 'on both')).toBe(false);
    expect(plan).toMatch(/first on both.*second on both/s);
    expect(plan).not.toMatch(/third|fourth|fifth/);
  });

  test.for([
    ['on disk', () => {}, (box) => new Simulator(box.tasks).sweep('secret')],
    [
      'pinned',
      (box) => {
        box.json('purge', 'secret', '--yes');
        box.json('pin', 'secret');
      },
      (box) => box.json('unpin', 'secret'),
    ],
  ])('stays only while it is %s here, and does not travel back', ([, hold, release], { box }) => {
    const other = otherMachine(box);
    other.list('secret', listOf('secret words'), 3);
    copyLists(other, box);
    other.json('archive');
    other.json('purge', 'secret', '--delete', '--yes');
    hold(box);

    expect(box.run(['import', exportTo(box, other), '--yes']).code).toBeOneOf([0, 3]);
    expect(subjects(box.json('show', 'secret').tasks)).toEqual(['secret words']);
    importFrom(other, box);
    expect(holdsText(other.data, 'secret words')).toBe(false);
    expect(box.json('status').erasuresOwed).toContainEqual(expect.anything());

    release(box);
    box.json('daemon', '--once');
    expect(holdsText(box.data, 'secret words')).toBe(false);
    expect(box.json('status').erasuresOwed).toEqual([]);
  });

  test('stays here where it only expired there, after a "claude purge"', ({ box }) => {
    const other = otherMachine(box);
    other.list(SESSION, listOf('Ship it'), 3);
    copyLists(other, box);
    box.config({ archive: { forgetPurgedAfterDays: 'forever' } });
    box.json('purge', SESSION, '--yes');

    other.config({ archive: { forgetPurgedAfterDays: 1 } });
    other.json('archive');
    other.write({ [`state/deleted-transcripts/${createHash('sha256').update(`${SESSION}.jsonl`).digest('hex')}`]: '' });
    new Simulator(other.tasks).sweep(SESSION);
    other.json('daemon', '--once');
    preload(other, clockAhead(2 * DAY));
    other.json('daemon', '--once');
    expect(archivedTasks(other)).toEqual([]);

    expect(importFrom(box, other).erasures).toEqual([]);
    expect(archivedTasks(box)).toEqual([`${SESSION} Ship it pending list`]);
  });
});

describe('a list that two machines hold', () => {
  test("stays one where a session's tasks were reworded and finished before the second captured them", ({ box }) => {
    const other = otherMachine(box);
    other.list(SESSION, listOf('Design it', 'Build it', 'Ship it'), 1);
    other.json('archive');
    copyLists(other, box);
    const client = new Simulator(box.tasks);
    client.update(SESSION, 2, { subject: 'Build the first half' });
    client.finish(SESSION);

    importFrom(box, other);
    expect(archivedTasks(box)).toEqual(
      ['Build the first half', 'Design it', 'Ship it'].map((subject) => `${SESSION} ${subject} completed`),
    );
    expect(box.json('list').lists).toMatchObject([{ generations: 1, state: 'finished' }]);
  });

  test('stays finished, on both, where the one that finished it has a slow clock', ({ box }) => {
    const slow = otherMachine(box, -2 * MINUTE);
    box.list('work', listOf('Ship it'), MINUTE / DAY);
    copyLists(box, slow);
    box.json('purge', 'work', '--yes');
    slow.json('archive');
    slow.list('work', listOf({ subject: 'Ship it', status: 'completed' }), (2 * MINUTE) / DAY);
    slow.json('archive');
    new Simulator(slow.tasks).wipe('work');

    const statuses = (machine) => machine.json('search').matches.map(({ task }) => task.status);
    importFrom(slow, box);
    expect(statuses(slow)).toEqual(['completed']);
    importFrom(box, slow);
    expect(statuses(box)).toEqual(['completed']);
  });

  test('keeps its project here, whatever the other assigned it to', ({ box }) => {
    const other = otherMachine(box);
    new Transcript(SESSION, '/code/app').save(box.claude);
    box.list(SESSION, listOf('Ship it'), 1);
    importFrom(other, box);
    other.json('assign', '/work/elsewhere', SESSION);

    importFrom(box, other);
    expect(box.json('list').lists).toMatchObject([{ name: SESSION, projects: ['/code/app'] }]);
  });
});

test("the live lists of a machine that was seeded with this one's export are its own, and not swept", ({ box }) => {
  box.list('old', listOf('from before'), 40);
  box.json('purge', '--yes');
  const other = seededFrom(box);
  other.list('live', listOf('on the laptop'));
  other.json('archive');

  importFrom(box, other);
  expect(box.json('status').saved.fromSweeps).toBe(0);
  expect(box.run(['show', 'live']).out).toContain('from laptop');
});

test('an export of one list does not name the list that a task was carried from', ({ box }) => {
  box.list('acme-merger', listOf('Ship it'), 40);
  box.list('mine', listOf('Tidy up'));
  box.json('purge', '--yes');
  box.json('restore', 'acme-merger', '--open', '--into', 'mine');
  box.json('export', 'mine', '--format', 'sqlite', '--to', 'mine.db');

  expect(archivedTasks({ archive: `${box.home}/mine.db` })).toEqual([
    'mine Ship it pending list',
    'mine Tidy up pending list',
  ]);
  expect(fs.readFileSync(`${box.home}/mine.db`).includes('acme-merger')).toBe(false);
});
