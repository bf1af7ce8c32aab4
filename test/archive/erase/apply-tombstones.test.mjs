import { expect, test } from 'vitest';
import { applyTombstones, listsOwingErasure } from '../../../src/archive/erase/apply-tombstones.ts';
import { eraseGeneration, eraseTask, eraseVersionsAfter } from '../../../src/archive/erase/erase.ts';
import { addTombstone, askedTombstones, everyTombstone, NO_TOMBSTONES } from '../../../src/archive/notes/tombstones.ts';
import { markTasksCarried } from '../../../src/archive/rows/identity.ts';
import { A, addList, contents, copyOf, file, generation, newArchive, T, version } from '../archives.mjs';

const [WORK, NEXT] = [1, 2];
const ALL = ['empty:', 'next: secret', 'other: secret', 'work: 3, secret, swap, kept, text'];

/** Task 1 of `work` was carried to `next`. That of `other` only has the same bytes. */
function sample() {
  const archive = newArchive();
  const files = [
    version(1, 'secret'),
    file('1.json~', 'swap'),
    version(11, 'kept'),
    file('notes', 'text'),
    file('.highwatermark', '3'),
  ];
  const from = addList(archive, 'work', files, { title: 'The secret plan', sessions: [A] });
  const to = addList(archive, 'next', [version(4, 'secret')]);
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '4' }], T);
  addList(archive, 'other', [version(1, 'secret')], { title: 'The secret plan' });
  addList(archive, 'empty', []);
  return archive;
}

const forgetTask = (id) => (archive) =>
  eraseTask(archive, generation(archive, WORK), { id, erasesTitle: id === '1' }, T, false);
const forgetList =
  (id, kind = 'asked') =>
  (archive) =>
    eraseGeneration(archive, generation(archive, id), { kind, upTo: T });

/** An archive from before an erasure, and the one in which that was made. */
function beforeAndAfter(erase) {
  const before = sample();
  const after = copyOf(before);
  erase(after);
  return [before, after];
}

const titles = (archive) => archive.column('SELECT title FROM lists WHERE title IS NOT NULL ORDER BY id');

test.for([
  [
    'a task takes its copies, and a list that is left empty',
    forgetTask('1'),
    ['empty:', 'other: secret', 'work: 3, kept, text'],
    3,
  ],
  ['a list leaves the copies that were carried from it', forgetList(WORK), ALL.slice(0, 3), 4],
  ['a list leaves the task that its copy was carried from', forgetList(NEXT), ALL.toSpliced(1, 1), 1],
  ['an empty list takes its record', forgetList(4), ALL.slice(1), 0],
  ['a list that only expired takes nothing', forgetList(WORK, 'local'), ALL, 0],
])('the tombstones of %s, and then do nothing more', ([, erase, left, count]) => {
  const [archive, erased] = beforeAndAfter(erase);
  const counts = [1, 2].map(() => applyTombstones(archive, askedTombstones(erased)).length);
  expect([contents(archive), counts]).toEqual([left, [count, 0]]);
});

test('a list keeps the tasks that were added after it was forgotten elsewhere', () => {
  const [archive, erased] = beforeAndAfter(forgetList(NEXT));
  archive.run("UPDATE files SET list_id = ? WHERE name = '11.json'", NEXT);
  applyTombstones(archive, askedTombstones(erased));
  expect(contents(archive)).toContain('next: kept');
});

test('a copy goes though the list that its task was forgotten in is not there', () => {
  const [archive, erased] = beforeAndAfter(forgetTask('1'));
  forgetList(WORK, 'local')(archive);
  applyTombstones(archive, askedTombstones(erased));
  expect(contents(archive)).toEqual(['empty:', 'other: secret']);
});

test('a task that was captured apart is known by its version, and takes its own copies', () => {
  const [archive, [, erased]] = [sample(), beforeAndAfter(forgetTask('1'))];
  const decisions = applyTombstones(archive, askedTombstones(erased));
  expect(decisions.map(({ generation, task, file }) => `${generation.name} ${task?.subject ?? file}`).sort()).toEqual([
    'next secret',
    'work 1.json~',
    'work secret',
  ]);
});

test.for([
  ['gives the task away goes', '1', ['', 'The secret plan']],
  ['says nothing of the task stays', '11', ['The secret plan', 'The secret plan']],
])('a title that %s', ([, id, left]) => {
  const [archive, erased] = beforeAndAfter(forgetTask(id));
  applyTombstones(archive, askedTombstones(erased));
  expect([titles(archive), titles(erased)]).toEqual([left, left]);
});

test('an erased title goes from a backup that never held the task', () => {
  const [, erased] = beforeAndAfter(forgetTask('1'));
  const backup = newArchive();
  for (const title of ['The secret plan', 'Another']) addList(backup, 'work', [], { title });
  applyTombstones(backup, everyTombstone(erased));
  expect(titles(backup)).toEqual(['', 'Another']);
});

test('what is held stays and is owed, and goes with no tombstone once it is free', () => {
  const [archive, erased] = beforeAndAfter(forgetTask('1'));
  const decisions = applyTombstones(archive, askedTombstones(erased), { whyHeld: () => ({ code: 'pinned' }) });
  expect(new Set(decisions.map(({ action }) => action))).toEqual(new Set(['keep']));
  expect([contents(archive), listsOwingErasure(archive).sort(), titles(archive)[0]]).toEqual([
    ALL,
    ['next', 'work'],
    'The secret plan',
  ]);
  applyTombstones(archive, NO_TOMBSTONES);
  expect(contents(archive)).toEqual(['empty:', 'other: secret', 'work: 3, kept, text']);
});

test('the record of a list stays while it is held, though its files go', () => {
  const [archive, erased] = beforeAndAfter(forgetList(NEXT));
  applyTombstones(archive, askedTombstones(erased), { whyHeld: (_, held) => (held ? undefined : { code: 'on-disk' }) });
  expect(contents(archive)).toContain('next:');
});

test('a version that is spared stays', () => {
  const [archive, erased] = beforeAndAfter(forgetTask('1'));
  applyTombstones(archive, askedTombstones(erased), { spares: (list) => list === 'next' });
  expect(contents(archive)).toEqual(['empty:', 'next: secret', 'other: secret', 'work: 3, kept, text']);
});

test('a list is searched only where something was erased from its name or its sessions', () => {
  const [archive, erased] = [sample(), newArchive()];
  addTombstone(erased, { list: A, id: '11', subject: 'kept' }, 'earlier');
  expect(applyTombstones(archive, askedTombstones(erased))).toEqual([]);
  addTombstone(erased, { erasedFrom: A }, 'asked');
  expect(applyTombstones(archive, askedTombstones(erased))).toMatchObject([{ action: 'erase', task: { id: '11' } }]);
});

test("Claude Code's bookkeeping goes only with its list", () => {
  const [archive, erased] = beforeAndAfter((one) => eraseVersionsAfter(one, generation(one, WORK), T));
  applyTombstones(archive, everyTombstone(erased), { spares: (_, { name }) => name === 'notes' });
  expect(contents(archive)).toContain('work: 3, text');
});
