import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { byName, subjects, test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { preload } from '../support/package.mjs';
import { holdsText, ROOT, readTree, Sandbox } from '../support/sandbox.mjs';

/** Another machine, whose archive `work` fills. Returns the path of an export. */
function laptop(box, work) {
  const other = new Sandbox();
  box.cleanups.push(() => other.remove());
  preload(other, "require('node:os').hostname = () => 'laptop';");
  work(other);
  other.json('export', '--to', `${box.home}/laptop.db`);
  return other;
}

test("another machine's lists are added once, shown as its own, and can be restored", ({ box }) => {
  const other = laptop(box, (there) => {
    there.list('work', listOf('on the laptop'), 3);
    there.list('synced', listOf('on both'), 2);
    there.json('pin', 'synced');
  });
  box.list('work', listOf('on the desktop'));
  fs.cpSync(`${other.tasks}/synced`, `${box.tasks}/synced`, { recursive: true, preserveTimestamps: true });

  expect(box.json('import', 'laptop.db', '--dry-run')).toMatchObject({ applied: false, lists: 1, known: 1, tasks: 1 });
  expect([box.run(['import', 'laptop.db']).code, fs.existsSync(box.data)]).toEqual([1, false]);
  expect(box.json('import', 'laptop.db', '--yes')).toMatchObject({ machine: 'laptop', lists: 1, known: 1, tasks: 1 });
  expect(box.run(['import', 'laptop.db']).out).toContain('The archive has all of it already.');

  expect(byName(box.json('list').lists, ({ generations, fate }) => [generations, fate.code])).toEqual({
    work: [2, 'not-expired'],
    synced: [1, 'pinned'],
  });
  expect(subjects(box.json('show', 'work').tasks)).toEqual(['on the desktop']);
  expect(box.run(['show', 'work@2']).out).toContain('Fate: from laptop');
  box.json('restore', 'work@2', '--as', 'moved');
  expect(box.files('moved')).toMatchObject(other.files('work'));
});

test('what either side forgot stays forgotten, and what only expired does not', ({ box }) => {
  for (const name of ['here', 'there']) box.list(name, listOf(`secret of ${name}`), 40);
  box.json('purge', '--yes');
  box.json('export', '--to', 'before.db');
  laptop(box, (there) => {
    there.json('import', `${box.home}/before.db`, '--yes');
    there.json('forget', 'there', '--yes');
  });
  box.json('forget', 'here', '--yes');
  expect(box.run(['import', 'laptop.db', '--dry-run']).out).toMatch(
    /Erase here, since forgotten on one side\n +#1 of there +secret of there/,
  );
  for (const file of ['laptop.db', 'before.db']) box.json('import', file, '--yes');
  expect(holdsText(box.data, 'secret of')).toBe(false);
});

test('a delete rule holds for an import', ({ box }) => {
  laptop(box, (there) => ['acme-1', 'other'].map((name) => there.list(name, listOf(`task of ${name}`))));
  box.config({ rules: [{ name: 'acme-*', action: 'delete' }] });
  expect(box.json('import', 'laptop.db', '--yes')).toMatchObject({ lists: 1, forbidden: 1 });
  expect(holdsText(box.data, 'task of acme')).toBe(false);
});

test('an archive of format 1 is imported whole, and left as it is', ({ box }) => {
  const fixture = `${ROOT}test/fixtures/format-1`;
  const before = fs.readFileSync(`${fixture}.db`);
  box.json('import', `${fixture}.db`, '--yes');
  box.json('export', '--format', 'files', '--to', 'out');
  expect(readTree(`${box.home}/out`)).toEqual(JSON.parse(fs.readFileSync(`${fixture}.json`, 'utf8')).files);
  expect(fs.readFileSync(`${fixture}.db`).equals(before)).toBe(true);
});

test.for([
  ['text', 'is not a taskkeeper archive', (file) => fs.writeFileSync(file, 'notes\n'.repeat(1000))],
  ['empty', 'is not a taskkeeper archive', (file) => fs.writeFileSync(file, '')],
  ['another database', 'is not a taskkeeper archive', (file) => new Database(file).exec('CREATE TABLE t (a)').close()],
  ['missing', 'does not exist', () => {}],
  [
    'from a newer release',
    'from a newer taskkeeper',
    (file) =>
      new Database(file)
        .exec('CREATE TABLE t (a); PRAGMA application_id = 0x544b5052; PRAGMA user_version = 99')
        .close(),
  ],
])('a file that is %s is refused, and nothing is made', ([, words, make], { box }) => {
  make(`${box.home}/file.db`);
  expect(box.run(['import', 'file.db', '--yes'])).toMatchObject({ code: 1, err: expect.stringContaining(words) });
  expect(fs.existsSync(box.data)).toBe(false);
});
