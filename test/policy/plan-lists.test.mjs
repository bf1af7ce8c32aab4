import { describe, expect, test } from 'vitest';
import { kindOf } from '../../src/model/list-name.ts';
import { EMPTY_PLAN } from '../../src/model/plan.ts';
import { expiryOf, planList } from '../../src/policy/plan-lists.ts';
import { mayCopy } from '../../src/policy/rules.ts';
import { keepDependents, withoutSupervision } from '../../src/policy/safeguards.ts';
import { uuid } from '../support/fixtures.mjs';
import { DAY } from '../support/sandbox.mjs';

const NOW = 1000 * DAY;

function list({ name = uuid('a'), age = 40, dirAge = age, ...fields } = {}) {
  const times = { activeAt: NOW - age * DAY, touchedAt: NOW - dirAge * DAY };
  return {
    name,
    kind: kindOf(name),
    state: 'open',
    projects: ['/app'],
    holdsTasks: true,
    fingerprint: '',
    ...times,
    ...fields,
  };
}

const policy = ({ rules = [], ceilingDays, days = ceilingDays ?? 30, maxUnattendedDeletes = 25 } = {}) => ({
  period: { days, ceilingDays },
  rules: rules.map((rule) => ({ action: 'archive', ...rule })),
  maxUnattendedDeletes,
});

const CLOCK = { now: NOW, jumped: false, doubted: [] };

function fates(lists, { request = {}, unattended, unknownLiveList, clock = CLOCK, ...settings } = {}) {
  const circumstances = { policy: policy(settings), clock, request };
  const plan = keepDependents({ ...EMPTY_PLAN, lists: lists.map((fields) => planList(list(fields), circumstances)) });
  const allowed = unattended ? withoutSupervision(plan, circumstances, unknownLiveList) : plan;
  return allowed.lists.map(({ action, reason }) => `${action} ${reason.code}`);
}

const ALWAYS_KEPT = [
  ['pinned', { pinned: true }],
  ['live', { live: true }],
  ['symlink', { symlink: true }],
  ['unreadable', { problem: 'EACCES' }],
  ['busy', { busy: true }],
];

describe('the period', () => {
  test.each([
    ['a day past it', { age: 31 }, 'archive expired'],
    ['exactly at it', { age: 30 }, 'keep not-expired'],
    ['an old directory with a fresh file', { age: 1, dirAge: 90 }, 'keep not-expired'],
    ['a finished list', { state: 'finished' }, 'archive expired'],
    ['an empty list', { state: 'empty' }, 'archive expired'],
    ['a list dated tomorrow', { age: -1 }, 'keep future'],
  ])('%s', (_, fields, fate) => expect(fates([fields])).toEqual([fate]));
});

describe.each([
  ['the policy', {}],
  ['its name', { names: new Set([uuid('a')]) }],
  ['--older-than 0d --delete', { olderThan: 0, delete: true }],
])('chosen by %s', (_, request) => {
  test.each(ALWAYS_KEPT)('a list is still kept as %s', (code, fields) => {
    expect(fates([fields], { request })).toEqual([`keep ${code}`]);
  });

  test('a list is still kept when it is dated in the future', () => {
    expect(fates([{ age: -2 }], { request })).toEqual(['keep future']);
  });
});

describe('rules', () => {
  const named = { name: 'release-2' };
  test.each([
    ['forever', [{ kind: 'named', days: 'forever' }], { ...named, age: 900 }, 'keep not-expired'],
    ['another kind', [{ kind: 'named', days: 'forever' }], {}, 'archive expired'],
    ['a team', [{ kind: 'team', days: 1 }], { name: 'session-0123abcd', age: 2 }, 'archive expired'],
    ['a glob', [{ name: 'release-*', days: 90 }], named, 'keep not-expired'],
    ['a state', [{ state: 'finished', days: 1 }], { state: 'finished', age: 2 }, 'archive expired'],
    ['every field must match', [{ name: 'release-*', state: 'empty', days: 90 }], named, 'archive expired'],
    ['the first match wins', [{ days: 90 }, { days: 1 }], {}, 'keep not-expired'],
    ['a subfolder', [{ project: ['/app'], days: 90 }], { projects: ['/app/api'] }, 'keep not-expired'],
    ['a sibling with a longer name', [{ project: ['/app'], days: 90 }], { projects: ['/app2'] }, 'archive expired'],
    ['delete comes first', [{ days: 90 }, { action: 'delete' }], {}, 'delete expired'],
    ['delete waits for its days', [{ action: 'delete', days: 60 }], {}, 'keep not-expired'],
    [
      'delete spares a shared list',
      [{ project: ['/a'], action: 'delete' }],
      { projects: ['/a', '/b'] },
      'archive expired',
    ],
    [
      'a longer term reaches a shared list',
      [{ project: ['/a'], days: 90 }],
      { projects: ['/a', '/b'] },
      'keep not-expired',
    ],
    ['delete spares an unknown project', [{ project: ['/a'], action: 'delete' }], { projects: [] }, 'archive expired'],
    ['delete takes its own project', [{ project: ['/link', '/app'], action: 'delete' }], {}, 'delete expired'],
    ['keeping reaches a shared list', [{ project: ['/a'], days: 90 }], { projects: ['/a', '/b'] }, 'keep not-expired'],
    ['a pin beats a rule', [{ action: 'delete', days: 0 }], { pinned: true }, 'keep pinned'],
  ])('%s', (_, rules, fields, fate) => expect(fates([fields], { rules })).toEqual([fate]));

  test('a delete rule forbids the copy from the first day', () => {
    const { rules } = policy({ rules: [{ name: 'secret-*', action: 'delete', days: 90 }] });
    expect(['secret-1', 'public'].map((name) => mayCopy(name, list({ name, age: 0 }), rules))).toEqual([false, true]);
  });

  test('a list expires its days after it was last active', () => {
    const rules = [{ state: 'finished', days: 'forever' }];
    expect(expiryOf(list({ age: 10 }), policy({ rules }), CLOCK)).toBe(NOW + 20 * DAY);
    expect(expiryOf(list({ state: 'finished' }), policy({ rules }), CLOCK)).toBeUndefined();
  });
});

describe("an administrator's ceiling of 7 days", () => {
  test.each([
    ['binds a rule', [{ days: 'forever' }], { age: 8 }, 'archive expired'],
    ['binds a pin', [], { age: 8, pinned: true }, 'archive expired'],
    ['leaves a pin its 7 days', [{ days: 1 }], { age: 6, pinned: true }, 'keep pinned'],
    ['allows a shorter rule', [{ days: 1 }], { age: 2 }, 'archive expired'],
    ['never takes a live list', [], { live: true }, 'keep live'],
  ])('%s', (_, rules, fields, fate) => expect(fates([fields], { rules, ceilingDays: 7 })).toEqual([fate]));
});

describe('selectors', () => {
  test.each([
    ['a name reaches a fresh list', { names: new Set([uuid('a')]) }, { age: 1 }, 'archive named'],
    ['a name leaves the others', { names: new Set(['other']) }, {}, 'keep not-selected'],
    ['--older-than reaches a fresh list', { olderThan: DAY }, { age: 2 }, 'archive older-than'],
    ['--older-than spares an expired one', { olderThan: 60 * DAY }, {}, 'keep younger-than'],
    ['--state only narrows', { state: 'open' }, { age: 1 }, 'keep not-expired'],
    ['--kind only narrows', { kind: 'named' }, {}, 'keep not-selected'],
    ['--project only narrows', { project: ['/app'] }, { age: 1 }, 'keep not-expired'],
    ['--project and no project', { project: ['/app'] }, { projects: [] }, 'keep project-unknown'],
    ['--project and a shared list', { project: ['/app'] }, { projects: ['/app', '/b'] }, 'keep project-shared'],
    ['--older-than 0 reaches a list of this moment', { olderThan: 0 }, { age: 0 }, 'archive older-than'],
    ['a list a minute ahead is not in the future', { olderThan: 0 }, { age: -1 / 1440 }, 'archive older-than'],
    ['--delete', { delete: true }, {}, 'delete expired'],
  ])('%s', (_, request, fields, fate) => expect(fates([fields], { request })).toEqual([fate]));

  test('a saved plan removes only what it showed, and only while that is unchanged', () => {
    const shown = new Map(['same', 'changed'].map((name) => [name, { action: 'archive', fingerprint: 'same' }]));
    const lists = ['same', 'changed', 'new'].map((name) => ({ name, fingerprint: name }));
    expect(fates(lists, { request: { saved: { lists: shown } } })).toEqual([
      'archive saved-plan',
      'keep changed',
      'keep not-selected',
    ]);
  });
});

describe('pointers', () => {
  test('a kept pointer keeps the whole chain behind it', () => {
    const lists = [{ name: 'c' }, { name: 'b', pointsTo: 'c' }, { name: 'a', pointsTo: 'b', age: 1 }];
    expect(fates(lists)).toEqual(['keep pointer-target', 'keep pointer-target', 'keep not-expired']);
  });

  test('expired pointers keep nothing, even in a ring', () => {
    const ring = [
      { name: 'a', pointsTo: 'b' },
      { name: 'b', pointsTo: 'a' },
    ];
    expect(fates(ring)).toEqual(['archive expired', 'archive expired']);
  });
});

describe('an unattended pass', () => {
  test("keeps named lists while a live session's list is unknown", () => {
    const lists = [{ name: 'named' }, {}];
    expect(fates(lists, { unattended: true, unknownLiveList: true })).toEqual(['keep maybe-live', 'archive expired']);
    expect(fates(lists, { unknownLiveList: true })).toEqual(['archive expired', 'archive expired']);
  });

  test.each([
    [2, 'delete expired'],
    [1, 'keep held'],
  ])('with a limit of %i, two deletes of lists with tasks end as "%s"', (maxUnattendedDeletes, fate) => {
    const lists = [{ name: 'a' }, { name: 'b' }, { name: 'shell', holdsTasks: false }];
    const settings = { unattended: true, rules: [{ action: 'delete' }], maxUnattendedDeletes };
    expect(fates(lists, settings)).toEqual([fate, fate, 'delete expired']);
  });
});

test.each([
  ['archive', 'keep changed'],
  ['delete', 'delete saved-plan'],
])('a list that a saved plan showed as %s ends as "%s" once a rule forbids the copy', (action, fate) => {
  const request = { saved: { lists: new Map([[uuid('a'), { action, fingerprint: '' }]]) } };
  expect(fates([{}], { request, rules: [{ action: 'delete' }] })).toEqual([fate]);
});

test.each([
  ['no rule', [], {}, false],
  ['a rule on its state', [{ kind: 'team' }, { state: 'finished', days: 1 }], {}, true],
  ['a rule on its project', [{ project: ['/app'], days: 1 }], {}, true],
  ['a request for a state', [], { state: 'finished' }, true],
])('a young list is inspected only where its contents can decide: %s', (_, rules, request, needed) => {
  const stat = { name: 'work', kind: 'named', touchedAt: NOW - 2 * DAY };
  expect(planList(stat, { policy: policy({ rules }), clock: CLOCK, request }) === undefined).toBe(needed);
});
