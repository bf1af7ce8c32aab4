import fs from 'node:fs';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { setPinned } from '../../src/archive/notes/marks.ts';
import { setProperty } from '../../src/archive/notes/properties.ts';
import { recordRun } from '../../src/archive/notes/runs.ts';
import { bind } from '../../src/archive/notes/sessions.ts';
import { addTombstone, allTombstones } from '../../src/archive/notes/tombstones.ts';
import { withSalvaged } from '../../src/archive/repair/other-archive.ts';
import { dropFoundStrays, holdsLostState, salvage } from '../../src/archive/repair/salvage.ts';
import { checkProperty } from '../support/properties.mjs';
import {
  A,
  addList,
  closedLater,
  contents,
  file,
  fixture,
  HOME,
  NAME,
  newArchive,
  scratch,
  T,
  tablesOf,
  version,
} from './archives.mjs';

const PAGE = 4096;
const HEX = 'ab'.repeat(32);

const zeroed = (bytes, page) => Buffer.from(bytes).fill(0, (page - 1) * PAGE, page * PAGE);

function salvaged(bytes) {
  const result = salvage(NAME, bytes);
  closedLater(result.copy);
  return result;
}

function expectWhole(bytes, tables) {
  for (const damaged of [bytes, zeroed(bytes, 1)]) {
    const { copy, casualties } = salvaged(damaged);
    expect([tablesOf(copy), casualties]).toEqual([tables, []]);
  }
}

describe('a sound archive gives every table back exactly, also without its first page', () => {
  const NAMES = ['backups', 'clock', 'scrub', 'scrub-logs', 'lost-and-found', '3:lists', HEX, A];

  function addWithNotes(archive, { name, subjects, stray, at }) {
    const tasks = subjects.map((subject, index) => version(1 + (index % 3), subject, at + index));
    addList(archive, name, [...tasks, file('3:files', stray, at)], { title: name, sessions: [name] });
    setPinned(archive, name, subjects.length > 1, at);
    addTombstone(archive, { list: name }, 'asked', { since: -at, until: at });
    bind(archive, { session: name, list: name, project: `/${name}`, seenAt: at });
    recordRun(archive, { job: name, at, copied: 1, events: [{ subject: name, action: 'archived', reason: name }] });
    archive.insert('refreshes', { name, set_to: at, found: 0, touched_at: 1 }, 'REPLACE');
    setProperty(archive, 'backups', [name]);
  }

  test('whatever its lists are named', () => {
    const list = fc.record({
      name: fc.oneof(fc.constantFrom(...NAMES), fc.string({ minLength: 1, unit: 'grapheme' })),
      subjects: fc.array(fc.string(), { maxLength: 5 }),
      stray: fc.oneof(
        fc.constant('3:versions'),
        fc.tuple(fc.nat(20_000), fc.nat(255)).map(([size, byte]) => Buffer.alloc(size, byte)),
      ),
      at: fc.oneof(fc.nat(), fc.double({ min: 1, max: 2 ** 52, noNaN: true })),
    });
    const property = fc.property(fc.array(list, { maxLength: 8 }), (lists) => {
      const archive = newArchive();
      for (const one of lists) addWithNotes(archive, one);
      expectWhole(archive.bytes(), tablesOf(archive));
    });
    return checkProperty(property, { quick: 8, long: 500 });
  });

  test('with rows of every size around that of a page, and numbers of every width', () => {
    const archive = newArchive();
    const around = (size) => Array.from({ length: 5 }, (_, index) => size - 2 + index);
    for (const [index, name] of NAMES.entries())
      addWithNotes(archive, { name, subjects: ['a', 'b'], stray: '', at: 2 ** (8 * index) + 1 });
    archive.insert('runs', { id: 2 ** 14, job: 'pass', at: 0, copied: 2 ** 50 });
    const sizes = [...around(4031), ...around(8123), 4600, 30_000];
    addList(
      archive,
      'large',
      sizes.map((size) => file(`${size}`, Buffer.alloc(size, 'abcdefg'))),
    );
    for (const size of [...around(980), 2000, 4600, 5200]) setPinned(archive, 'n'.repeat(size), true, 0);
    expectWhole(archive.bytes(), tablesOf(archive));
  });

  test('with files that end in NULs', () => {
    const archive = newArchive();
    const endsInNuls = (name, size) => file(name, Buffer.alloc(size).fill('x', 0, 5));
    addList(archive, 'work', [
      version(1, 'a'),
      endsInNuls('1.json', 9),
      endsInNuls('2.json', 9000),
      endsInNuls('core', 20),
    ]);
    expectWhole(archive.bytes(), tablesOf(archive));
  });

  /** The bookmarks of transcripts are not guessed at, since no merge takes them. */
  const migrated = (bytes) => ({ ...tablesOf(newArchive(bytes)), transcripts: [] });

  test.for([
    ['format 2', ''],
    [
      'format 2, with names that look like its own notes',
      `INSERT INTO bindings VALUES ('${HEX}', 'backups', NULL, ${T}), ('b', 'clock', '/app', ${T});
       INSERT INTO pins VALUES ('scrub-logs'), ('scrub'), ('${HEX}');
       INSERT INTO refreshes VALUES ('${HEX}', ${T}, ${T}, ${T}), ('short', 1, 1, 1);
       INSERT INTO properties VALUES ('backups', '["/b"]'), ('staleBackups', '["/b"]'), ('offers', '{}'),
         ('claudeDir', '{}'), ('ruleProjects', '{}'), ('recentSessions', '[{"session":"b","process":"p"}]');
       INSERT INTO events VALUES (1, 'odd', 'archived', '', 'uid', 5);
       UPDATE lists SET name = '${HEX}' WHERE name = 'odd'`,
    ],
    ['format 2, with an erasure to finish', "INSERT INTO flags VALUES ('scrub 1')"],
  ])('as its migration does: %s', ([, sql]) => {
    const bytes = fixture(2, sql);
    expectWhole(bytes, migrated(bytes));
  });

  test('as its migration does: format 1, but for the properties that a migration makes up', () => {
    expectWhole(fixture(1), { ...migrated(fixture(1)), properties: [] });
  });
});

describe('of a database with a WAL', () => {
  function namesAfter(work) {
    const path = `${scratch()}/archive.db`;
    fs.writeFileSync(path, fixture(2, 'DELETE FROM pins'));
    const db = closedLater(new Database(path));
    db.exec("PRAGMA journal_mode = WAL; PRAGMA cache_size = 1; INSERT INTO pins VALUES ('committed')");
    work(db, `${path}-wal`);
    return withSalvaged(path, HOME, true, ({ copy }) => copy.column("SELECT subject FROM marks WHERE kind = 'pin'"));
  }

  test('a transaction that was rolled back is left out', () => {
    const names = namesAfter((db) =>
      db.exec(`BEGIN; WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
        INSERT INTO pins SELECT printf('%0200d', i) FROM n; ROLLBACK`),
    );
    expect(names).toEqual(['committed']);
  });

  test('a torn frame is left out', () => {
    const names = namesAfter((db, wal) => {
      db.exec("INSERT INTO pins VALUES ('half-written')");
      fs.writeFileSync(wal, fs.readFileSync(wal, 'latin1').replace('half-written', 'half-garbled'), 'latin1');
    });
    expect(names).toEqual(['committed']);
  });
});

describe('of a damaged archive', () => {
  function sample() {
    const archive = newArchive();
    addList(archive, 'work', [
      version(1, 'draft'),
      version(1, 'final', T + 5),
      version(2, 'second'),
      file('notes', 'text'),
    ]);
    return archive;
  }
  const without = (archive, ...names) =>
    names
      .flatMap((name) => archive.column('SELECT pageno FROM dbstat WHERE name = ?', name))
      .reduce(zeroed, archive.bytes());
  const [LISTS, FILES] = ['lists', 'files'].map((table) => [table, `sqlite_autoindex_${table}_1`]);

  test.for([
    ['lists', ['lists'], ['work: draft, final, second, text']],
    ['files', ['files'], ['work: draft, final, second, text']],
    ['tasks', ['tasks'], ['work: draft, final, second, text']],
    ['lists and their index', LISTS, ['lost-and-found: draft, final, second, text']],
    ['files and their index', FILES, ['work: draft, final, second']],
    ['files, their index and tasks', [...FILES, 'tasks'], ['lost-and-found: draft, final, second', 'work:']],
  ])('every task outlives the pages of %s', ([, tables, expected]) => {
    const { copy, casualties } = salvaged(without(sample(), ...tables));
    expect([contents(copy), copy.column('SELECT subject FROM tasks'), casualties]).toEqual([
      expected,
      ['final', 'second'],
      [],
    ]);
  });

  test('a list that an index stands in for is dated by its files, so that it does not expire at once', () => {
    const { copy } = salvaged(without(sample(), 'lists'));
    expect(copy.rows('kind, active_at, left_at', 'lists')).toEqual([['named', T + 5, T + 5]]);
  });

  test.for(['lists', 'files'])('the index of %s stands in for it in format 2 too', (table) => {
    const bytes = fixture(2);
    const page = closedLater(new Database(bytes)).prepare('SELECT rootpage FROM sqlite_master WHERE name = ?');
    expect(contents(salvaged(zeroed(bytes, page.pluck().get(table))).copy)).toEqual(contents(newArchive(bytes)));
  });

  test.for([
    [
      'a list whose projects do not parse',
      "UPDATE lists SET projects = '[' WHERE name = 'odd'",
      "lists WHERE projects = '['",
    ],
    ['a version of no known source', "UPDATE versions SET source = 'dusk'", 'versions'],
    ['a run with no time', 'UPDATE runs SET at = 5', 'runs'],
  ])('in format 2, %s is taken for garbage', ([, sql, rows]) => {
    expect(salvaged(fixture(2, sql)).copy.rows('1', rows)).toEqual([]);
  });

  test.for([0, 1])('a task that has lost overflow page %i goes back to its earlier version, and is named', (index) => {
    const archive = newArchive();
    addList(archive, 'work', [
      version(1, 'draft'),
      version(1, { subject: 'long', description: 'x'.repeat(9000) }, T + 5),
    ]);
    const page = archive.column("SELECT pageno FROM dbstat WHERE name = 'versions' AND pagetype = 'overflow'")[index];
    const { copy, casualties } = salvaged(zeroed(archive.bytes(), page));
    expect([contents(copy), copy.column('SELECT subject FROM tasks')]).toEqual([['work: draft'], ['draft']]);
    expect(casualties).toEqual([{ list: 'work', file: '1.json', changedAt: T + 5 }]);
    expect([copy, archive].map((holder) => holdsLostState(holder, casualties[0]))).toEqual([false, true]);
  });

  test('a row that does not add up is left out, and its neighbours are kept', () => {
    const archive = newArchive();
    for (const name of ['first', 'garbled', 'last']) setPinned(archive, name, true, 0);
    const bytes = archive.bytes();
    // The type of the row's last cell, which now claims a byte more than there is.
    bytes[bytes.indexOf('pingarbled') - 1] += 2;
    expect(salvaged(bytes).copy.column('SELECT subject FROM marks')).toEqual(['first', 'last']);
  });

  test('a row whose tag does not fit its cells is left out', () => {
    const archive = newArchive();
    archive.run('CREATE TABLE odd (kind, subject, value, row_of)');
    archive.run('CREATE TABLE long (a, b, c, d, e, row_of)');
    archive.run("INSERT INTO odd VALUES ('pin', 'work', 'pinned', ?)", Buffer.from('3:marks'));
    for (const tag of ['3:marks', '3:absent'])
      archive.run('INSERT INTO long VALUES (1, 2, 3, 4, 5, ?)', Buffer.from(tag));
    expect(salvaged(archive.bytes()).copy.rows('*', 'marks')).toEqual([]);
  });

  test('rows that were deleted do not come back from free pages', () => {
    const archive = newArchive();
    archive.get('PRAGMA secure_delete = OFF');
    for (let index = 0; index < 30; index++) setPinned(archive, `${index}`.repeat(400), true, 0);
    // Freed last, and so large that the list of free pages takes two pages.
    archive.run('CREATE TABLE filler AS SELECT zeroblob(1100 * 4096)');
    archive.run('DELETE FROM marks');
    archive.run('DROP TABLE filler');
    expect(archive.bytes().includes('7777')).toBe(true);
    expect(tablesOf(salvaged(archive.bytes()).copy).marks).toEqual([]);
  });

  test.for([0, 7, 3 * PAGE])('%i bytes that hold no row give nothing', (size) => {
    expect(salvage(NAME, Buffer.alloc(size, 13))).toBeUndefined();
  });

  test('strays go once their own list is back, and a list that somebody named lost-and-found stays', () => {
    const { copy } = salvaged(without(sample(), ...LISTS));
    addList(copy, 'lost-and-found', [file('mine', 'my own')]);
    addList(copy, 'work', [version(1, 'final')]);
    dropFoundStrays(copy);
    expect(contents(copy)).toEqual(['lost-and-found: second', 'lost-and-found: my own', 'work: final']);
    expect(new Set(allTombstones(copy).map(({ kind }) => kind))).toEqual(new Set(['local']));
    addList(copy, 'work', [version(2, 'second')]);
    dropFoundStrays(copy);
    expect(contents(copy)).toEqual(['lost-and-found: my own', 'work: final', 'work: second']);
  });
});
