import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { ROOT, writeTree } from '../support/sandbox.mjs';

const QUIET = { code: 0, out: '', err: '' };
const input = JSON.stringify({ session_id: uuid('a'), cwd: '/code/app/src' });
const env = { CLAUDE_CODE_TASK_LIST_ID: 'my list', CLAUDE_PROJECT_DIR: '/code/app' };

test("it captures the session's list and records its project, with no daemon", ({ box }) => {
  for (const name of ['my-list', 'other']) box.list(name, listOf('a'));
  expect(box.run(['hook'], { input, env })).toEqual(QUIET);
  expect(box.json('search').matches).toMatchObject([{ list: 'my-list', projects: ['/code/app'] }]);
  expect(box.json('status').capture.hookAt).toEqual(expect.any(String));
});

test.for([
  ['input that is not JSON', ['hook'], 'garbage', []],
  ['a session id that is a path', ['hook'], '{"session_id":"../../x"}', []],
  ['an unknown option', ['hook', '--new'], input, ['own']],
  ['an option after the command', ['hook', '--json'], input, ['own']],
])('it exits 0 in silence on %s', ([, args, given, subjects], { box }) => {
  box.list(uuid('a'), listOf('own'));
  writeTree(`${box.home}/x`, listOf('outside'));
  expect(box.run(args, { input: given })).toEqual(QUIET);
  expect(box.json('search').matches.map(({ task }) => task.subject)).toEqual(subjects);
});

test('it exits 0 in silence on a damaged archive, and does not write over it', ({ box }) => {
  box.list(uuid('a'), listOf('own'));
  writeTree(box.data, { 'archive.db': 'x'.repeat(5000) });
  expect(box.run(['hook'], { input })).toEqual(QUIET);
  expect(fs.readFileSync(box.archive, 'utf8')).toBe('x'.repeat(5000));
});

const example = fs.readFileSync(`${ROOT}config/config.example.jsonc`, 'utf8');
const forbidding = (name) => `"rules": [{ "name": "${name}", "action": "delete" }]`;

test.for([
  ['the example with a misspelt key', example.replace('// "reportDays"', '"reportDay"'), 1],
  ['the example with a comma missing', example.replace('json",', 'json"'), 1],
  ['a misspelt key beside the limit on deletes', '{ "maxUnattendedDeletes": 5, "shedule": "" }', 1],
  ['a misspelt key beside a rule for another list', `{ ${forbidding('other')}, "shedule": "" }`, 1],
  ['a misspelt key beside a rule for this list', `{ ${forbidding('my-*')}, "shedule": "" }`, 0],
  ['a misspelt action', '{ "rules": [{ "action": "delte" }] }', 0],
  ['misspelt rules', `{ ${forbidding('my-*').replace('rules', 'rule')} }`, 0],
  ['broken JSON with a delete rule', `{ ${forbidding('my-*')}`, 0],
  ['a delete rule in UTF-16', Buffer.from(`{ ${forbidding('my-*')} }`, 'utf16le'), 0],
])('under an invalid config, %s, it captures only what is sure to be allowed', ([, config, tasks], { box }) => {
  box.list('my-list', listOf('a'));
  box.config(config);
  expect(box.run(['hook'], { input, env })).toEqual(QUIET);
  expect(box.run(['search']).code).toBe(78);
  box.config({});
  expect(box.json('search').total).toBe(tasks);
});

test('it gives up on a write lock that is never released', ({ box }) => {
  box.list('my-list', listOf('a'));
  box.json('pin', 'my-list');
  const holder = new Database(box.archive).exec('BEGIN IMMEDIATE');
  expect(box.run(['hook'], { input, env, timeout: 20_000 })).toEqual(QUIET);
  holder.close();
});

test('it keeps the todos of a TodoWrite session, in their last state', ({ box }) => {
  for (const status of ['pending', 'completed']) {
    const call = {
      session_id: uuid('a'),
      tool_name: 'TodoWrite',
      tool_input: { todos: [{ content: 'old style', status }] },
    };
    expect(box.run(['hook'], { input: JSON.stringify(call) })).toEqual(QUIET);
  }
  expect(box.json('search').matches).toMatchObject([
    { list: uuid('a'), task: { subject: 'old style', status: 'completed' } },
  ]);
});
