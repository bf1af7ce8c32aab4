import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import {
  addTombstone,
  allTombstones,
  askedTombstones,
  everyTombstone,
  freshTombstones,
  markScrubbed,
  mergeTombstone,
  needsScrub,
  pendingTombstones,
  tombstonesAgainstImports,
} from '../../../src/archive/notes/tombstones.ts';
import { HOME, newArchive } from '../archives.mjs';

test('each kind of key is hashed from the words that stored tombstones have', () => {
  for (const [key, words] of [
    [{ uid: 'u' }, 'uid|u'],
    [{ copy: 'u' }, 'copy|u'],
    [{ version: 'v', takes: 'task' }, 'print|task|v'],
    [{ erasedFrom: 'work' }, 'erased from|work'],
    [{ project: `${HOME}/app` }, 'project|~/app'],
    [{ place: 'work', id: '1', description: 'd' }, 'id|work|1|d'],
    [{ title: 't' }, 'title text|t'],
    [{ titleOf: 's' }, 'title|s'],
    [{ anySession: 'made', id: '1', subject: 's' }, 'shared|1|s'],
    [{ anySession: 'seen', id: '1', subject: 's' }, 'glimpsed|1|s'],
    [{ list: 'work' }, 'list|work'],
    [{ list: 'work', subject: 's' }, 'task|work|s'],
    [{ list: 'work', id: '1', subject: 's' }, 'task|work|1|s'],
  ]) {
    const archive = newArchive();
    addTombstone(archive, key, 'asked');
    expect(allTombstones(archive)[0].hash, words).toBe(
      createHash('sha256').update(words.replaceAll('|', '\0')).digest('hex'),
    );
  }
});

test('a tombstone holds within its span, ends included, and for what has no time', () => {
  const archive = newArchive();
  addTombstone(archive, { list: 'work' }, 'local', { since: 10, until: 20 });
  addTombstone(archive, { list: 'work' }, 'local', { since: 30, until: 40 });
  const times = [9, 10, 20, 21, 35, undefined];
  expect(times.filter((at) => everyTombstone(archive).has({ list: 'work' }, at))).toEqual([10, 20, 35, undefined]);
});

test.for([
  ['asked', 'pending', ['every', 'asked', 'imports', 'fresh'], []],
  ['asked', 'scrubbed', ['every', 'asked', 'imports'], []],
  ['local', 'pending', ['every'], []],
  ['earlier', 'pending', ['every', 'asked', 'imports'], ['imports']],
])('one that is %s and %s counts for %s', ([kind, state, counting, searchingAllLists]) => {
  const archive = newArchive();
  addTombstone(archive, { erasedFrom: 'work' }, kind);
  if (state === 'scrubbed') markScrubbed(archive, pendingTombstones(archive));
  const purposes = {
    every: everyTombstone,
    asked: askedTombstones,
    imports: tombstonesAgainstImports,
    fresh: freshTombstones,
  };
  const concerning = (names) => Object.keys(purposes).filter((purpose) => purposes[purpose](archive).concern(names));
  expect([concerning(['other', 'work']), concerning(['other'])]).toEqual([counting, searchingAllLists]);
  expect(needsScrub(archive)).toBe(state === 'pending');
});

test('a tombstone from elsewhere is news only where it holds for longer', () => {
  const archive = newArchive();
  const lasting = (until) => ({ hash: 'h', kind: 'asked', since: 0, until, pending: 0 });
  expect([5, 5, 4, 6].map((until) => mergeTombstone(archive, lasting(until)))).toEqual([true, false, false, true]);
  expect(allTombstones(archive)).toEqual([lasting(6)]);
});
