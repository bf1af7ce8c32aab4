import { expect, test } from 'vitest';
import { bury, cluesOfVersions, forgottenExtent } from '../../../src/archive/notes/forgotten.ts';
import {
  addTombstone,
  askedTombstones,
  everyTombstone,
  tombstonesAgainstImports,
} from '../../../src/archive/notes/tombstones.ts';
import { A, B, DAY, file, newArchive, SECOND, T, version } from '../archives.mjs';

const list = (name, more) => ({ name, projects: [], sessions: [], ...more });
const read = (...versions) => cluesOfVersions(versions);
const words = (more) => ({ id: '1', subjects: ['secret'], madeAt: T, ...more });
const SPAN = { since: T - DAY, until: T + DAY };
const SECRET = { ...read(version(1, 'secret')), uid: 'copy', identity: 'first' };
const REWRITTEN = version(1, { subject: 'secret', status: 'completed' });
const [WORK, BARE] = [list('work', { sessions: [A], dirId: 'dir' }), list('work')];
const TODOS = list(A, { source: 'todos' });

function buried(from, burial, clues = SECRET) {
  const archive = newArchive();
  bury(archive, from, clues, { kind: 'asked', extent: 'copy', span: SPAN, ...burial });
  return archive;
}

test.for([
  ['its very version', BARE, read(version(1, 'secret', T + 999)), 'task', 'copy'],
  ['its version among others', BARE, read(version(1, 'draft'), version(1, 'secret')), 'task', 'copy'],
  ['its bytes, written at another time', BARE, read(version(1, 'secret', T + SECOND))],
  ['its version in a list of another name', list('other'), read(version(1, 'secret'))],
  ['its bytes under another id', BARE, read({ ...version(1, 'secret'), name: '2.json' })],
  ['that copy, reworded', BARE, { ...read(version(1, 'new')), uid: 'copy', identity: 'first' }, 'task', 'copy'],
  ['another copy', list('other'), { ...read(version(5, 'new')), uid: 'next', identity: 'first' }, 'task'],
  [
    'the original, under a new identity',
    list('other'),
    { ...read(version(5, 'new')), uid: 'first', identity: 'x' },
    'task',
  ],
  ['its id and subject in the same directory', list('work', { dirId: 'dir' }), read(REWRITTEN), 'task', 'copy'],
  ['its id and subject in another directory', list('work', { dirId: 'other' }), read(REWRITTEN)],
  ['its id and subject in a list of its session', list(A), read(REWRITTEN), 'task', 'copy'],
  [
    'its id and subject in a list that its session shared',
    list('other', { sessions: [A] }),
    read(REWRITTEN),
    'task',
    'copy',
  ],
  ['its id and subject in a list that only has the name', BARE, read(REWRITTEN)],
  ['its id and subject, made later', WORK, read({ ...REWRITTEN, mtime: T + 2 * DAY })],
  ['its id and subject, changed later', WORK, read(REWRITTEN, version(1, 'new', T + 2 * DAY)), 'task', 'copy'],
  ['its subject under another id', WORK, read(version(2, 'secret'))],
])('a file that holds %s is forgotten only as far as it is the erased one', ([, where, clues, byTask, byCopy]) => {
  const extents = ['task', 'copy'].map((extent) =>
    forgottenExtent(askedTombstones(buried(WORK, { extent })), where, clues),
  );
  expect(extents).toEqual([byTask, byCopy]);
});

test.for([
  ['in its list', WORK, BARE, words(), true],
  ['in its session', WORK, list(A), words(), true],
  ['in a list that its session shared', WORK, list('other', { sessions: [A] }), words(), true],
  ['at another time', WORK, BARE, words({ madeAt: T + 2 * DAY }), false],
  ['under another id', WORK, BARE, words({ id: '2' }), false],
  ['made by another session', WORK, list(B, { unplaced: true }), words(), false],
  ['only seen by another session', WORK, list(B), words({ seenOnly: true }), true],
  ['made by a session that may have used a list of unknown sessions', BARE, list(B, { unplaced: true }), words(), true],
  ['made in another named list, where its sessions are unknown', BARE, list('other'), words(), true],
  ['made by a session with a list of its own', BARE, list(B), words(), false],
  ["made elsewhere, where the list was a session's own", list(A), list(B, { unplaced: true }), words(), false],
  ['of a todo, at any time and under any id', TODOS, list(A), words({ id: undefined, madeAt: 5 }), true],
  ['of a todo, as a task with an id', TODOS, list(A), words({ id: '7' }), true],
  ["of a todo, in another session's list", TODOS, list(B), words({ seenOnly: true }), false],
])('the words of an erased task, %s', ([, from, where, clues, isForgotten]) => {
  expect(forgottenExtent(everyTombstone(buried(from)), where, clues)).toBe(isForgotten ? 'copy' : undefined);
});

test.for([
  ['its list', { list: 'work' }, BARE, words(), 'copy'],
  ['its list, where their time is unknown', { list: 'work' }, BARE, words({ madeAt: undefined })],
  ['a folder above its project', { project: '/code' }, list(A, { projects: ['/code/app'] }), words(), 'copy'],
  ['the root', { project: '/' }, list(A, { projects: ['/code/app'] }), words(), 'copy'],
  ['its worktree', { project: '/tree' }, list(A, { worktrees: ['/tree'] }), words(), 'copy'],
  ['a project that only starts alike', { project: '/code/app' }, list(A, { projects: ['/code/apple'] }), words()],
  ['the root, where it has no project', { project: '/' }, list(A), words()],
  ['its list, where they are in a file that was read', { list: 'work' }, BARE, read(REWRITTEN)],
])('words under a tombstone for %s', ([, key, where, clues, extent]) => {
  const archive = newArchive();
  addTombstone(archive, key, 'local', SPAN);
  expect(forgottenExtent(everyTombstone(archive), where, clues)).toBe(extent);
});

test.for([
  ['this release', { ...WORK, uid: 'erased' }, 'asked'],
  ['release 0.2.0', WORK, 'earlier'],
])('in the very generation that %s erased, an id and a subject are enough', ([, from, kind]) => {
  const archive = buried(from, { kind });
  addTombstone(archive, { uid: 'erased' }, kind);
  const extentIn = (uid) => forgottenExtent(askedTombstones(archive), list('work', { uid }), read(REWRITTEN));
  expect([extentIn('erased'), extentIn('other')]).toEqual(['copy', undefined]);
});

test.for([
  ['no copy stays', {}, ['copy', 'copy']],
  ['a copy stays in another list', { leavesCopies: true }, ['copy', undefined]],
  ['only its versions go', { span: undefined }, ['copy', undefined]],
])('where %s, what travels of its version and of its words spares that', ([, burial, extents]) => {
  const asked = askedTombstones(buried(WORK, burial));
  expect([SECRET, read(REWRITTEN)].map((clues) => forgottenExtent(asked, WORK, clues))).toEqual(extents);
});

test('a file that is no task is known by its name, bytes and time', () => {
  const asked = askedTombstones(buried(WORK, {}, read(file('notes', 'text'))));
  const extents = ['notes', 'other'].map((name) => forgottenExtent(asked, WORK, read(file(name, 'text'))));
  expect([extents, asked.concern([A]), asked.concern([B])]).toEqual([['copy', undefined], true, false]);
});

test.for([
  ["erases it from a session's list", A, 'earlier', SPAN, ['copy', 'copy']],
  ['only keeps it out of a named list', 'work', 'earlier', SPAN, [undefined, 'copy']],
  ["is a todo's where it has no end", A, 'earlier', undefined, [undefined, undefined]],
  ['counts only where an earlier release wrote it', A, 'asked', SPAN, [undefined, undefined]],
])('a tombstone with a subject and no id, as in format 1, %s', ([, name, kind, span, extents]) => {
  const archive = newArchive();
  addTombstone(archive, { list: name, subject: 'secret' }, kind, span);
  const clues = read(version(1, 'draft'), version(1, 'secret'));
  const purposes = [askedTombstones, tombstonesAgainstImports];
  expect(purposes.map((tombstones) => forgottenExtent(tombstones(archive, newArchive()), list(name), clues))).toEqual(
    extents,
  );
});

const reworded = (description, at) => read(version(1, { subject: 'new', description }, at));

test.for([
  ['its description', WORK, reworded('On secret'), {}, ['copy', 'copy']],
  ['its description, from another time', WORK, reworded('On secret', T + 2 * DAY), {}, [undefined, 'copy']],
  ['its description, in a list that only has the name', BARE, reworded('On secret'), {}, [undefined, undefined]],
  ['its description, where a copy stays', WORK, reworded('On secret'), { leavesCopies: true }, [undefined, undefined]],
  ['another description', WORK, reworded('other'), {}, [undefined, undefined]],
])(
  "whether a file with an erased task's id and %s is erased, and left out of an import",
  ([, where, clues, burial, extents]) => {
    const archive = buried(WORK, burial);
    const purposes = [askedTombstones, tombstonesAgainstImports];
    expect(purposes.map((tombstones) => forgottenExtent(tombstones(archive, newArchive()), where, clues))).toEqual(
      extents,
    );
  },
);

test('two tasks with no description are not alike', () => {
  const archive = buried(WORK, {}, read(version(1, { subject: 'secret', description: '' })));
  expect(forgottenExtent(everyTombstone(archive), WORK, reworded(''))).toBeUndefined();
});

test.for([
  ['made in its list are forgotten', WORK, {}, 'copy'],
  ['only seen in its list are not', WORK, { seenOnly: true }],
  ['made after a todo had that id are not', TODOS, {}],
])("other words under an erased task's id, %s", ([, from, more, extent]) => {
  const archive = buried(from);
  const clues = words({ subjects: ['new'], ...more });
  expect(
    [everyTombstone, askedTombstones].map((tombstones) =>
      forgottenExtent(tombstones(archive, newArchive()), from, clues),
    ),
  ).toEqual([extent, undefined]);
});
