import { expect, test } from 'vitest';
import {
  fingerprintOf,
  forgetTime,
  planArchiveExpiry,
  planCopyErasures,
  planRequestedErasures,
  planSavedErasures,
} from '../../src/policy/plan-erasures.ts';
import { DAY } from '../support/sandbox.mjs';

const NOW = 1000 * DAY;
const ago = (days) => NOW - days * DAY;
const clock = { now: NOW, jumped: false, doubted: [] };
const APP = { project: ['/app'] };

const generation = (fields) => ({
  id: 1,
  name: 'work',
  kind: 'named',
  state: 'open',
  projects: ['/app'],
  total: 2,
  dirId: 'dir',
  activeAt: ago(50),
  leftAt: ago(20),
  ...fields,
});

const obstacles = ({ pinned, dirOnDisk }) => ({
  pins: new Set(pinned ? ['work'] : []),
  dirIds: new Map(dirOnDisk ? [['work', dirOnDisk]] : []),
});

const fates = (erasures) =>
  erasures.map(({ action, reason, withList }) => `${action} ${reason.code}${withList ? ' with its list' : ''}`);

test.each([
  ['erases what has left the disk', {}, ['erase requested']],
  ['erases an earlier list of a name that is in use again', { dirOnDisk: 'new' }, ['erase requested']],
  ['erases what went unseen', { leftAt: undefined }, ['erase requested']],
  ['keeps what is pinned', { pinned: true }, ['keep pinned']],
  ['keeps a copy whose directory is back', { dirOnDisk: 'dir' }, ['keep on-disk']],
  ['keeps a copy that was never seen to leave', { dirOnDisk: 'new', leftAt: undefined }, ['keep on-disk']],
  ['keeps what is shared', { projects: ['/app', '/other'] }, ['keep project-shared']],
  ['leaves out another project', { projects: ['/other'] }, []],
])('a request for a project %s', (_, facts, expected) => {
  expect(fates(planRequestedErasures([generation(facts)], APP, obstacles(facts)))).toEqual(expected);
});

test.each([
  ['erases the copy of a list that goes', {}, 'delete', {}, ['erase requested with its list']],
  ['erases its earlier lists too', { dirId: 'old' }, 'delete', {}, ['erase requested with its list']],
  ['keeps the pinned copy of a list that goes', { pinned: true }, 'delete', {}, ['keep pinned with its list']],
  ['leaves the copy of a list that stays', {}, 'keep', { olderThan: 0 }, []],
  ["erases the copy of a project's list", {}, 'delete', APP, ['erase requested with its list']],
  [
    "leaves another project's list of that name",
    { dirId: 'old', projects: ['/b'] },
    'delete',
    { ...APP, olderThan: 0 },
    [],
  ],
  ['leaves what went before, unless it is chosen', {}, undefined, {}, []],
  ['erases what went before, by name', {}, undefined, { names: new Set(['work']) }, ['erase requested']],
  ['erases what went before, by age', {}, undefined, { olderThan: 49 * DAY }, ['erase requested']],
  ['leaves what is exactly that age', {}, undefined, { olderThan: 50 * DAY }, []],
  ['takes an age of 0 for everything', { activeAt: NOW }, undefined, { olderThan: 0 }, ['erase requested']],
])('purge --delete %s', (_, facts, action, request, expected) => {
  const lists = action ? [{ list: { name: 'work', dirId: 'dir' }, action }] : [];
  expect(fates(planCopyErasures([generation(facts)], lists, { request, clock }, obstacles(facts)))).toEqual(expected);
});

test.each([
  ['erases what was shown', {}, false, ['erase saved-plan']],
  ['leaves out what was not', { id: 2 }, false, []],
  ['keeps what has gained a task', { total: 3 }, false, ['keep changed']],
  ['keeps what has been worked on', { activeAt: ago(1) }, false, ['keep changed']],
  ['keeps what is back on disk', { dirOnDisk: 'dir' }, false, ['keep on-disk']],
  ['keeps what was pinned since', { pinned: true }, false, ['keep pinned']],
  [
    "leaves a list's copy to that list's check",
    { dirOnDisk: 'dir', total: 3 },
    true,
    ['erase saved-plan with its list'],
  ],
  ["keeps a list's copy that was pinned since", { pinned: true }, true, ['keep pinned with its list']],
])('a saved plan %s', (_, facts, withList, expected) => {
  const saved = { erasures: new Map([[1, { fingerprint: fingerprintOf(generation()), withList }]]) };
  expect(fates(planSavedErasures([generation(facts)], saved, obstacles(facts)))).toEqual(expected);
});

const purged = (days) => ({ leftAt: ago(10), leftBy: 'claude-purge', purgeNoticedAt: ago(days) });

test.each([
  ['erases what left keepDays ago', {}, {}, ['erase off-disk']],
  ['leaves what left later', { leftAt: ago(19) }, {}, []],
  ['leaves what has not left', { leftAt: undefined }, {}, []],
  ['leaves what was written after it is said to have left', { activeAt: ago(19) }, {}, []],
  ['keeps what is pinned', { pinned: true }, {}, ['keep pinned']],
  ['keeps what is back on disk', { dirOnDisk: 'dir' }, {}, ['keep on-disk']],
  ['leaves what the request does not choose', { projects: ['/other'] }, {}, []],
  ['erases what "claude purge" removed long enough ago', purged(5), {}, ['erase claude-purge']],
  ['leaves what it removed later', purged(4), {}, []],
  ['leaves what it removed, where that is kept for ever', purged(5), { purgedDays: Infinity }, []],
  ['does not take a sweep for it', { ...purged(5), leftBy: 'sweep' }, {}, []],
])("the archive's expiry %s", (_, facts, retention, expected) => {
  const policy = { archive: { keepDays: 20, purgedDays: 5, ...retention } };
  const erasures = planArchiveExpiry([generation(facts)], { policy, clock, request: APP }, obstacles(facts));
  expect(fates(erasures)).toEqual(expected);
});

test.each([
  [5, NOW + 5 * DAY],
  [Infinity, undefined],
])('a purge that is yet to be noted counts its %d days from now', (purgedDays, time) => {
  expect(forgetTime(generation(), { keepDays: Infinity, purgedDays }, clock)).toBe(time);
});
