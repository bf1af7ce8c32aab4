import { expect, test } from 'vitest';
import { EMPTY_PLAN } from '../../src/model/plan.ts';
import { keepDependents, withoutSupervision } from '../../src/policy/safeguards.ts';

const reason = { code: 'planned' };
const list = (action, fields) => ({
  list: { name: 'a', kind: 'session', holdsTasks: true, ...fields },
  action,
  reason,
});
const todo = (action, content = 'todos') => ({ todo: { content }, action, reason });
const copy = (action, { name = 'a', total = 1, withList = false } = {}) => ({
  generation: { name, total },
  action,
  reason,
  withList,
});

const planOf = (decisions) => ({
  ...EMPTY_PLAN,
  lists: decisions.filter((one) => one.list),
  todoFiles: decisions.filter((one) => one.todo),
  erasures: decisions.filter((one) => one.generation),
});

const fates = ({ lists, todoFiles, erasures }) =>
  [...lists, ...todoFiles, ...erasures].map(({ action, reason }) => (reason.code === 'planned' ? action : reason.code));

function unattended(decisions, { limit = 25, jumped = false, unknownLiveList = false }) {
  const circumstances = { policy: { maxUnattendedDeletes: limit }, clock: { jumped } };
  return fates(withoutSupervision(planOf(decisions), circumstances, unknownLiveList));
}

test.each([
  ['deleting a list with tasks', list('delete'), 'held', 'clock'],
  ['deleting a list without tasks', list('delete', { holdsTasks: false }), 'delete', 'clock'],
  ['archiving a list', list('archive'), 'archive', 'archive'],
  ['keeping a list', list('keep'), 'keep', 'keep'],
  ['deleting a todo file', todo('delete'), 'held', 'clock'],
  ['deleting an empty todo file', todo('delete', 'empty'), 'delete', 'delete'],
  ['archiving a todo file', todo('archive'), 'archive', 'archive'],
  ['erasing a copy', copy('erase'), 'held', 'clock'],
  ['erasing a copy without tasks', copy('erase', { total: 0 }), 'erase', 'clock'],
  ['keeping a copy', copy('keep'), 'keep', 'keep'],
])('%s is held back only if it can lose something', (_, decision, overLimit, afterJump) => {
  expect(unattended([decision], { limit: 0 })).toEqual([overLimit]);
  expect(unattended([decision], { jumped: true })).toEqual([afterJump]);
});

test.each([
  [3, ['delete', 'archive', 'delete', 'delete', 'erase', 'erase']],
  [2, ['held', 'archive', 'held', 'delete', 'held', 'erase']],
])('three losses of any kind, under a limit of %i, go or are held together', (limit, expected) => {
  const lists = [list('delete'), list('archive', { name: 'b' })];
  const others = [todo('delete'), todo('delete', 'empty'), copy('erase'), copy('erase', { total: 0 })];
  expect(unattended([...lists, ...others], { limit })).toEqual(expected);
});

test.each([
  ['the limit', { limit: 0 }, 'held'],
  ['the clock', { jumped: true }, 'clock'],
  ['a live session whose list is unknown', { unknownLiveList: true }, 'maybe-live'],
])('a pointer that is held back by %s keeps its target', (_, settings, code) => {
  const lists = [list('delete', { kind: 'named', pointsTo: 'b' }), list('archive', { name: 'b' })];
  expect(unattended(lists, settings)).toEqual([code, 'pointer-target']);
});

test.each([
  [
    'a kept list keeps the whole chain that it points to',
    [list('keep', { pointsTo: 'b' }), list('delete', { name: 'b', pointsTo: 'c' }), list('delete', { name: 'c' })],
    ['keep', 'pointer-target', 'pointer-target'],
  ],
  [
    'a pointer that goes keeps nothing',
    [list('delete', { pointsTo: 'b' }), list('delete', { name: 'b' })],
    ['delete', 'delete'],
  ],
  [
    'a pointer to nothing keeps nothing',
    [list('keep', { pointsTo: 'x' }), list('delete', { name: 'b' })],
    ['keep', 'delete'],
  ],
  [
    'a kept list keeps the copy that was to go with it',
    [list('keep'), copy('erase', { withList: true })],
    ['keep', 'keep'],
  ],
  ['a kept list does not keep a copy that goes by itself', [list('keep'), copy('erase')], ['keep', 'erase']],
  ['a list that goes takes its copy', [list('delete'), copy('erase', { withList: true })], ['delete', 'erase']],
])('%s', (_, decisions, expected) => expect(fates(keepDependents(planOf(decisions)))).toEqual(expected));
