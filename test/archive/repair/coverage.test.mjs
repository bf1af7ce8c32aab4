import { expect, test } from 'vitest';
import { setMark, setPinned } from '../../../src/archive/notes/marks.ts';
import { addTombstone } from '../../../src/archive/notes/tombstones.ts';
import { covers } from '../../../src/archive/repair/coverage.ts';
import { addList, copyOf, eraseList, file, newArchive, saved, T, version } from '../archives.mjs';

const sql = (statement) => (archive) => archive.run(statement);

test.for([
  ['all of it', () => {}, true],
  ['all but what was erased', (archive) => eraseList(archive, 'work'), true],
  ['all but what expired', (archive) => eraseList(archive, 'work', 'local'), true],
  ['a later unpin', (archive) => setPinned(archive, 'work', false, T), true],
  ['no watermark', sql("DELETE FROM files WHERE name = '.highwatermark'"), true],
  ['no dismissal of a task that neither holds', sql("DELETE FROM marks WHERE kind = 'closed'"), true],
  ['no record of an expiry', sql("DELETE FROM tombstones WHERE kind = 'local'"), true],
  ['no earlier version', sql('DELETE FROM versions WHERE id = 1'), false],
  ['no stray file', sql("DELETE FROM files WHERE name = 'notes'"), false],
  ['a list under another name', sql("UPDATE lists SET name = 'renamed' WHERE name = 'other'"), false],
  ['no pin from an earlier format', sql("DELETE FROM marks WHERE subject = 'other'"), false],
  ['an older pin', sql("UPDATE marks SET at = at - 1 WHERE subject = 'work'"), false],
  ['no request to erase', sql("DELETE FROM tombstones WHERE kind = 'asked'"), false],
])('whether an archive with %s covers a backup', ([, change, isCovered]) => {
  const archive = newArchive();
  addList(archive, 'work', [version(1, 'draft'), version(1, 'final'), file('.highwatermark', '1')]);
  addList(archive, 'other', [file('notes', 'text')]);
  setPinned(archive, 'work', true, T);
  setPinned(archive, 'other', true, 0);
  setMark(archive, { kind: 'closed', subject: 'task', value: 'dismissed', at: T });
  for (const kind of ['asked', 'local']) addTombstone(archive, { uid: kind }, kind);
  const holder = copyOf(archive);
  change(holder);
  expect(covers(holder, saved(archive.bytes()), holder)).toBe(isCovered);
});

test('a damaged backup counts for what can be read in it', () => {
  const [archive, empty] = [newArchive(), newArchive()];
  addList(archive, 'work', [version(1, 'a')]);
  const files = [archive.bytes().fill(0, 0, 4096), 'nothing can be read'].map((bytes) => saved(bytes));
  expect(files.map((path) => covers(empty, path, empty))).toEqual([false, true]);
});

const assignedAt = (at) => sql(`UPDATE lists SET origin_details = '{"assignedAt":${at}}' WHERE name = 'assigned'`);

test.for([
  ['all of them', () => {}, true],
  ['a later assignment', assignedAt(6), true],
  ['a list erased', (archive) => ['work', 'assigned', 'withheld'].map((name) => eraseList(archive, name)), true],
  ['one dismissal less', sql('DELETE FROM marks WHERE at = 0'), false],
  ['an older dismissal', sql('UPDATE marks SET at = at - 1'), false],
  ['an older assignment', assignedAt(4), false],
  ['no assignment', sql('UPDATE lists SET origin_details = NULL'), false],
  ['no project for a withheld list', sql("UPDATE lists SET projects = '[]' WHERE withheld"), false],
  ['no record of a withheld list', sql("DELETE FROM lists WHERE name = 'withheld'"), false],
])('whether an archive with %s covers the dismissals and projects of a backup', ([, change, isCovered]) => {
  const archive = newArchive();
  for (const subject of ['a', 'b', 'b']) addList(archive, 'work', [version(1, subject)]);
  for (const [at, subject] of archive.column('SELECT identity FROM tasks ORDER BY file_id').entries())
    setMark(archive, { kind: 'closed', subject, value: 'dismissed', at });
  addList(archive, 'assigned', []);
  addList(archive, 'assigned', [], { projects: ['/app'] });
  archive.run(`UPDATE lists SET origin_details = '{"assignedAt":5}' WHERE name = 'assigned' AND generation = 2`);
  addList(archive, 'withheld', [], { projects: ['/app', '/other'], withheld: 1 });
  addList(archive, 'placeless', [], { withheld: 1 });
  const holder = copyOf(archive);
  change(holder);
  expect(covers(holder, saved(archive.bytes()), holder)).toBe(isCovered);
});
