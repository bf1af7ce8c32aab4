import { expect, test } from 'vitest';
import { mergeFile, mergeStoredFile } from '../../../src/archive/rows/merge-file.ts';
import { fileNamed, oweErasure } from '../../../src/archive/rows/versions.ts';
import { addList, contents, file, HOUR, MINUTE, newArchive, T, version, wordsIn } from '../archives.mjs';

const state = (copy, more) => ({ ...copy, source: 'disk', gone: 'list', goneAt: T, endSeen: 0, ...more });
const at = (subject, offset, more) => state(version(1, subject, T + offset), more);
const done = (offset) => at({ subject: 'done', status: 'completed' }, offset);

/** Merges states, each alone or with its options, into an empty list. */
function merged(...steps) {
  const archive = newArchive();
  const { id } = addList(archive, 'work', []);
  for (const step of steps) mergeFile(archive, id, ...[step].flat());
  const last = fileNamed(archive, id, '1.json');
  return { ...last, last: wordsIn(last.content), all: contents(archive)[0] };
}

test.for([
  ['the later time', at('old', 0), at('new', 1)],
  ['a completion by a clock that is behind', at('open', 0), done(-59 * MINUTE)],
  ['a reopening over an hour after a completion', done(0), at('reopened', HOUR + 1)],
  ['a state that was seen to replace the other', at('old', 0), at('new', -HOUR, { outranks: T + 1 })],
  ['the greater bytes, at a tie', at('a', 0), at('b', 0)],
])('%s wins in either order, and both versions are kept', ([, loser, winner]) => {
  const [lost, won] = [loser, winner].map(({ content }) => wordsIn(content));
  expect(merged(loser, winner, loser)).toMatchObject({ last: won, subject: won, all: `work: ${lost}, ${won}` });
  expect(merged(winner, loser, winner)).toMatchObject({ last: won, subject: won, all: `work: ${won}, ${lost}` });
});

const [FOLLOWS, OVERRIDES] = [{ follows: true }, { overridesDisk: true }];
const ON_DISK = at('here', 0, { gone: null });
const carried = (metadata) => at({ subject: 'a', metadata }, 0);

test.for([
  ['a file on disk keeps its state', [ON_DISK, at('later', 5)], { last: 'here', gone: null, all: 'work: here, later' }],
  ['a file on disk is not marked as gone', [ON_DISK, at('here', 0, { gone: 'deleted' })], { gone: null }],
  ['a repair overrides the disk', [ON_DISK, [at('later', 5), OVERRIDES]], { last: 'later', gone: 'list' }],
  ['a state that follows wins, and goes on winning', [at('a', 9), [at('b', 0), FOLLOWS], at('c', 9)], { last: 'b' }],
  [
    'a return to earlier bytes is a version',
    [at('a', 0), at('b', 1), [at('a', 2), FOLLOWS]],
    { all: 'work: a, b, a', mtime: T + 2 },
  ],
  [
    'new bytes that follow are one version',
    [at('a', 0), [at('b', 1, { history: [at('x', 0), at('b', 1)] }), FOLLOWS]],
    { all: 'work: a, x, b' },
  ],
  ['the same bytes again are no version', [at('a', 0), [at('a', 1), FOLLOWS]], { all: 'work: a' }],
  [
    'bytes that a history has twice count twice',
    [at('a', 0), at('a', 2, { history: [at('a', 0), at('b', 1), at('a', 2)] })],
    { all: 'work: a, b, a' },
  ],
  [
    'the same bytes, seen later, outrank what came between',
    [at('a', 0), at('a', 9), at('a', 1), at('b', 5)],
    { last: 'a' },
  ],
  ['an older state does not lower the rank', [at('a', 9), at('b', 0), at('c', 5)], { last: 'a' }],
  ['a state that the disk kept out lends it no rank', [ON_DISK, at('b', 9), [at('c', 5), OVERRIDES]], { last: 'c' }],
  [
    'a task is its newest version that parses',
    [
      at('a', 0),
      state(file('1.json', '{', T + 9), { history: [at('b', 1), file('1.json', '{', T + 9)].map((one) => state(one)) }),
    ],
    { last: '{', subject: 'b' },
  ],
  [
    "an export's copy of a carried task is no new version",
    [carried({ restoredFrom: 'x@1#1', restoredFromId: 'u' }), carried({ restoredFromId: 'u' })],
    { all: 'work: a' },
  ],
  [
    'bytes that differ only in layout are two versions',
    [at('a', 0), state(file('1.json', ` ${at('a', 0).content}`))],
    { all: 'work: a, a' },
  ],
  ['a file that follows is back on disk', [at('here', 0), [ON_DISK, FOLLOWS]], { gone: null, goneAt: null }],
  ['how an older state went is ignored', [at('a', 9), at('b', 0, { gone: 'deleted' })], { gone: 'list' }],
  ['a later state brings how it went', [at('a', 0, { gone: 'deleted' }), at('b', 9)], { gone: 'list' }],
  ['a later state brings when it went', [at('a', 0), at('b', 9, { goneAt: T + 20 })], { goneAt: T + 20 }],
  ['an equally sure departure changes nothing', [at('a', 0), at('a', 0, { goneAt: T + 9 })], { goneAt: T }],
])('%s', ([, steps, expected]) => {
  expect(merged(...steps)).toMatchObject(expected);
});

test('of two accounts of how a file went, the surer wins in either order', () => {
  const ways = [{ gone: 'list' }, { gone: 'wiped', endSeen: 0 }, { gone: 'wiped', endSeen: 1 }, { gone: 'deleted' }];
  for (const [index, surer] of ways.slice(1).entries()) {
    const pair = [ways[index], surer].map((way) => at('a', 0, way));
    expect([merged(...pair), merged(...pair.toReversed())]).toMatchObject([surer, surer]);
  }
});

test.for([
  ['later', 9, T + 9],
  ['earlier', -9, T],
])(
  'a stored file with a %s state brings its history, its move and its owed erasure, and takes our identity',
  ([, offset, time]) => {
    const [ours, theirs] = [newArchive(), newArchive()];
    const { id } = addList(ours, 'work', [version(1, 'ours')]);
    addList(theirs, 'work', [
      version(1, 'draft', T - 99),
      version(1, { subject: 'theirs', status: 'in_progress' }, T + offset),
    ]);
    theirs.run('UPDATE tasks SET moved_at = 7');
    oweErasure(theirs, id, '1.json', 'copy');
    const [uid] = ours.column('SELECT uid FROM tasks');
    expect(mergeStoredFile(ours, id, theirs, fileNamed(theirs, id, '1.json'))).toMatchObject({
      isNew: false,
      isNewTask: false,
      addedVersions: 2,
    });
    expect(ours.rows('uid, identity, status_at, changed_at, moved_at', 'tasks')).toEqual([[uid, uid, time, time, 7]]);
    expect([theirs.column('SELECT identity FROM tasks'), fileNamed(ours, id, '1.json').erasureOwed]).toEqual([
      [uid],
      'copy',
    ]);
  },
);

test('a file keeps its own move and its owed erasure, of which the other side knows nothing', () => {
  const [ours, theirs] = [newArchive(), newArchive()];
  const [{ id }] = [ours, theirs].map((archive) => addList(archive, 'work', [version(1, 'a')]));
  ours.run('UPDATE tasks SET moved_at = 7');
  oweErasure(ours, id, '1.json', 'copy');
  mergeStoredFile(ours, id, theirs, fileNamed(theirs, id, '1.json'));
  expect([ours.column('SELECT moved_at FROM tasks'), fileNamed(ours, id, '1.json').erasureOwed]).toEqual([[7], 'copy']);
});
