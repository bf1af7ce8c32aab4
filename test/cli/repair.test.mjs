import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { zeroPage } from '../support/damage.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { clockAhead } from '../support/machines.mjs';
import { preload } from '../support/package.mjs';
import { DAY, holdsText } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

const repair = (box) => expect(box.run(['doctor', '--fix', '--yes']).out).toContain('The archive is repaired');

const namesListed = (box, ...options) => box.json('list', ...options).lists.map(({ name }) => name);

/** The rows of every table, each as one string. */
function rowsByTable(box) {
  const db = new Database(box.archive, { fileMustExist: true });
  try {
    const tables = db.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
    return Object.fromEntries(
      tables.map((table) => [table, db.prepare(`SELECT * FROM "${table}"`).raw().all().map(String)]),
    );
  } finally {
    db.close();
  }
}

test('a repair keeps no copy of a list that was assigned to a project under a delete rule', ({ box }) => {
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  box.list('work', listOf('secret words'));
  box.json('assign', `${box.home}/acme`, 'work', '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);

  zeroPage(box.archive, 1);
  box.run(['daemon', '--once']);
  repair(box);
  expect(box.json('search', 'secret').total).toBe(0);
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test.for(['backups', 'clock'])(
  'a repair does not take a list named %s for a fact about the archive',
  (name, { box }) => {
    box.list(name, listOf('Ship it'));
    const input = JSON.stringify({ session_id: uuid('a'), cwd: '/code/app' });
    box.run(['hook'], { input, env: { CLAUDE_CODE_TASK_LIST_ID: name } });

    zeroPage(box.archive, 1);
    repair(box);
    expect(box.run(['status'])).toMatchObject({ code: 0, err: '' });
    expect(box.run(['daemon', '--once'])).toMatchObject({ code: 0 });
    expect(archivedTasks(box)).toEqual([`${name} Ship it pending`]);
  },
);

test('a repair with no backup keeps a pin, whatever the name of its list', ({ box }) => {
  const names = ['plain', 'scrub-logs'];
  for (const name of names) box.list(name, listOf('Ship it'));
  box.json('pin', ...names);

  zeroPage(box.archive, 1);
  repair(box);
  expect(namesListed(box, '--pinned').sort()).toEqual(names);
});

test('a repair does not bring back a pin or a dismissal that was taken back since the backup', ({ box }) => {
  for (const name of ['kept', 'taken-back']) box.list(name, listOf('Ship it'), 1);
  for (const command of ['pin', 'dismiss']) box.json(command, 'kept', 'taken-back');
  box.json('daemon', '--once');
  box.json('unpin', 'taken-back');
  box.json('dismiss', 'taken-back', '--undo');

  zeroPage(box.archive, 1);
  repair(box);
  expect({ pinned: namesListed(box, '--pinned'), open: namesListed(box, '--state', 'open') }).toEqual({
    pinned: ['kept'],
    open: ['taken-back'],
  });
});

test('nothing is kept of a session once its transcript has gone and its list has expired', ({ box }) => {
  const [withList, withoutList] = [uuid('a'), uuid('b')];
  const tablesNaming = (session) =>
    Object.entries(rowsByTable(box)).flatMap(([table, rows]) =>
      !['runs', 'events'].includes(table) && rows.some((row) => row.includes(session)) ? table : [],
    );
  box.config({ archive: { keepDays: 30 } });
  box.list(withList, listOf('Ship it'));
  new Transcript(withList, '/code/app', Date.now() - 60_000).create(1, 'Ship it').save(box.claude);
  for (const session of [withList, withoutList])
    box.run(['hook'], { input: JSON.stringify({ session_id: session, cwd: '/code/app' }) });
  box.json('recover', '--yes');
  expect(rowsByTable(box).transcripts).toHaveLength(1);

  fs.rmSync(`${box.claude}/projects/-code-app`, { recursive: true });
  new Simulator(box.tasks).sweep(withList);
  box.json('archive');
  // A clock that has jumped is believed once it has run on for a day.
  for (const days of [365, 367]) {
    preload(box, clockAhead(days * DAY));
    box.json('daemon', '--once');
  }
  expect(archivedTasks(box)).toEqual([]);
  expect([tablesNaming(withList), tablesNaming(withoutList), rowsByTable(box).transcripts]).toEqual([[], [], []]);
});
