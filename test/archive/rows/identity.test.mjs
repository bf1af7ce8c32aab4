import { expect, test } from 'vitest';
import { allMarks, setMark } from '../../../src/archive/notes/marks.ts';
import { tasksOf } from '../../../src/archive/read/tasks.ts';
import {
  copiesOf,
  generationsWithCopiesOf,
  isFinishedElsewhere,
  joinIdentities,
  markTasksCarried,
} from '../../../src/archive/rows/identity.ts';
import { addList, newArchive, T, version } from '../archives.mjs';

const mark = (subject, value, at) => ({ kind: 'closed', subject, value, at });

test.for([
  ['the later mark of the dropped one', 'dropped', [mark('kept', 'dismissed', 2)]],
  ['their marks, where they are one already', 'kept', [mark('dropped', 'dismissed', 2), mark('kept', null, 1)]],
])('identities that are joined keep %s', ([, joined, marks]) => {
  const archive = newArchive();
  for (const one of [mark('dropped', 'dismissed', 2), mark('kept', null, 1)]) setMark(archive, one);
  joinIdentities(archive, joined, 'kept');
  expect(allMarks(archive)).toEqual(marks);
});

test('a carried task goes on in its copy, whatever the clock says, and one with the same words is no copy', () => {
  const archive = newArchive();
  const from = addList(archive, 'from', [version(1, 'a'), version(2, { subject: 'a', status: 'completed' })]);
  const to = addList(archive, 'to', [version(7, 'a')]);
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '7' }], T - 99);
  const [original, lookalike, copy] = [
    [from, '1'],
    [from, '2'],
    [to, '7'],
  ].map(([{ id: generationId }, id]) => ({ generationId, id }));
  expect([copiesOf(archive, copy), generationsWithCopiesOf(archive, [from.id])]).toEqual([[original, copy], [to.id]]);
  expect([from, to].map(({ id }) => tasksOf(archive, id)[0].closed)).toEqual(['moved', undefined]);
  expect([copy, lookalike].map((task) => isFinishedElsewhere(archive, task))).toEqual([false, true]);
  expect(allMarks(archive)).toEqual([]);
});

test('a task that has no copy in the archive is marked as moved when it is carried', () => {
  const archive = newArchive();
  const [from, to] = [addList(archive, 'from', []), addList(archive, 'to', [version(7, 'a')])];
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '7' }], T);
  expect(allMarks(archive)).toEqual([mark(`${from.uid}-1`, 'moved', T)]);
});

test('a task that is carried after it was dismissed is open again, whatever the clock says', () => {
  const archive = newArchive();
  const [from, to] = ['from', 'to'].map((name) => addList(archive, name, [version(1, 'a')]));
  setMark(archive, mark(tasksOf(archive, from.id)[0].uid, 'dismissed', T + 9));
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '1' }], T);
  expect(tasksOf(archive, to.id)[0].closed).toBeUndefined();
});

test('a task that is carried into a list that may not be copied is moved all the same', () => {
  const archive = newArchive();
  const [from, to] = [addList(archive, 'from', [version(1, 'a')]), addList(archive, 'to', [])];
  markTasksCarried(archive, { from, to }, [{ from: '1', id: '1' }], T);
  expect(tasksOf(archive, from.id)[0].closed).toBe('moved');
});
