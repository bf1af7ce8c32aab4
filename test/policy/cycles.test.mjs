import { expect, test } from 'vitest';
import { deadlocked } from '../../src/policy/cycles.ts';

test.each([
  ['a chain can start', { a: 'b', b: 'c', c: '' }, ''],
  ['a missing blocker holds nothing up', { a: 'x' }, ''],
  ['a task that waits on itself never starts', { a: 'a', b: '' }, 'a'],
  ['a ring never starts, nor what waits on it', { a: 'b', b: 'a', c: 'ad', d: '' }, 'abc'],
])('%s', (_, blockers, stuck) => {
  const tasks = Object.entries(blockers).map(([id, ids]) => ({ id, blockedBy: [...ids] }));
  expect(deadlocked(tasks)).toEqual([...stuck]);
});
