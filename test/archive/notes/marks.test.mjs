import { expect, test } from 'vitest';
import { allMarks, markOn, mergeMark, pinnedNames, setPinned } from '../../../src/archive/notes/marks.ts';
import { newArchive } from '../archives.mjs';

const pin = (value, at) => ({ kind: 'pin', subject: 'work', value, at });

test.for([
  ['a later unpin beats a pin', pin('pinned', 1), pin(null, 2)],
  ['a later pin beats an unpin', pin(null, 1), pin('pinned', 2)],
  ['a pin beats an unpin of the same time', pin(null, 1), pin('pinned', 1)],
])('%s, in either order', ([, loser, winner]) => {
  const [one, other] = [newArchive(), newArchive()];
  expect([loser, winner, winner].map((mark) => mergeMark(one, mark))).toEqual([true, true, false]);
  expect([winner, loser].map((mark) => mergeMark(other, mark))).toEqual([true, false]);
  expect([allMarks(one), allMarks(other)]).toEqual([[winner], [winner]]);
});

test('a mark is dated after the one that it replaces, though the clock has gone back', () => {
  const archive = newArchive();
  for (const name of ['work', 'other']) setPinned(archive, name, true, 100);
  expect(markOn(archive, 'pin', 'work')).toEqual(pin('pinned', 100));
  setPinned(archive, 'work', false, 50);
  expect([markOn(archive, 'pin', 'work'), [...pinnedNames(archive)]]).toEqual([pin(null, 101), ['other']]);
});
