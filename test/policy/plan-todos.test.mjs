import { describe, expect, test } from 'vitest';
import { planTodoDeletions, planTodoFiles } from '../../src/policy/plan-todos.ts';
import { DAY } from '../support/sandbox.mjs';

const NOW = 1000 * DAY;
const SESSION = 'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa';
const DELETE = [{ action: 'delete' }];

const todo = ({ age = 40, ...fields }) => ({
  file: 'file',
  name: SESSION,
  kind: 'session',
  state: 'open',
  content: 'todos',
  projects: ['/app'],
  fingerprint: 'same',
  mtime: NOW - age * DAY,
  ...fields,
});

const under = (rules = [], request = {}) => ({
  policy: { period: { days: 30 }, rules },
  clock: { now: NOW, jumped: false, doubted: [] },
  request,
});

const fate = ({ action, reason, copy, install }) =>
  `${action} ${reason.code}${copy ? ' copy' : ''}${install ? ' install' : ''}`;

describe.each([
  ['a pass', false, 0],
  ['migrate', true, 1],
])('%s', (_, early, column) => {
  test.each([
    ['an expired file', {}, [], ['archive expired copy']],
    [
      'a file exactly at the period',
      { age: 30 },
      [],
      ['keep not-expired copy install', 'archive migrated copy install'],
    ],
    ['a file of the last day', { age: 1 }, [], ['keep recent copy install']],
    ['a finished file', { age: 1, state: 'finished' }, [], ['keep recent copy']],
    ["a subagent's file", { age: 1, name: `${SESSION}-agent-1` }, [], ['keep recent copy']],
    ['the file of a session with a list', { age: 1, hasList: true }, [], ['keep recent copy']],
    ['a pinned file', { pinned: true, state: 'finished' }, [], ['keep pinned copy']],
    ["a live session's file", { live: true }, [], ['keep live copy']],
    ['a file that is no todo list', { content: 'unknown' }, [], ['keep not-understood copy']],
    ['an unreadable file', { content: 'unreadable' }, [], ['keep not-understood']],
    ['an expired empty file', { content: 'empty' }, [], ['delete expired']],
    ['a forgotten file', { content: 'forgotten', age: 2 }, [], ['keep not-expired', 'delete migrated']],
    ['an expired file under a delete rule', {}, DELETE, ['delete expired']],
    ['a younger file under a delete rule', { age: 2 }, DELETE, ['keep not-expired']],
    [
      'an empty file under a delete rule',
      { content: 'empty', age: 2 },
      DELETE,
      ['keep not-expired', 'delete migrated'],
    ],
  ])('decides on %s', (_, fields, rules, fates) => {
    expect(planTodoFiles([todo(fields)], under(rules), early).map(fate)).toEqual([fates[column] ?? fates[0]]);
  });
});

test("only the newest of a session's files with todos becomes its list", () => {
  const files = [{ age: 3 }, { age: 2, content: 'empty' }, { age: 4 }].map(todo);
  const plan = planTodoFiles(files, under(), false);
  expect(plan.map(({ todo, install }) => [files.indexOf(todo), install])).toEqual([
    [2, false],
    [0, true],
    [1, false],
  ]);
});

describe('a purge', () => {
  const fates = (fields, circumstances, erasesProject = false) =>
    planTodoDeletions([todo(fields)], circumstances, erasesProject).map(fate);

  test.each([
    ['deletes an expired file under a delete rule', {}, DELETE, ['delete expired']],
    ['leaves a younger one', { age: 2 }, DELETE, []],
    ['leaves an empty one to the pass', { content: 'empty' }, DELETE, []],
    ['leaves one that is to be archived', {}, [], []],
    ["leaves another project's", { projects: ['/other'] }, DELETE, []],
  ])('by the policy %s', (_, fields, rules, expected) => {
    expect(fates(fields, under(rules, { project: ['/app'] }))).toEqual(expected);
  });

  test.each([
    ['deletes its files at any age', { age: 0 }, ['delete requested']],
    ['keeps a pinned file', { pinned: true }, ['keep pinned']],
    ['keeps a live file', { live: true }, ['keep live']],
    ['leaves a shared file', { projects: ['/app', '/other'] }, []],
  ])('of a whole project %s', (_, fields, expected) => {
    expect(fates(fields, under([], { project: ['/app'] }), true)).toEqual(expected);
  });

  test.each([
    ['deletes what was shown', {}, ['delete saved-plan']],
    ['leaves what was not', { file: 'other' }, []],
    ['keeps what has changed', { fingerprint: 'new' }, ['keep changed']],
    ['keeps what was pinned since', { pinned: true }, ['keep pinned']],
  ])('by a saved plan %s', (_, fields, expected) => {
    const saved = { todoFiles: new Map([['file', { fingerprint: 'same' }]]) };
    expect(fates(fields, under(DELETE, { saved }))).toEqual(expected);
  });
});
