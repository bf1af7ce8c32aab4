import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { writeTree } from '../support/sandbox.mjs';

const QUIET = { code: 0, out: '', err: '' };
const input = JSON.stringify({ session_id: uuid('a'), cwd: '/code/app/src' });
const env = { CLAUDE_CODE_TASK_LIST_ID: 'my list', CLAUDE_PROJECT_DIR: '/code/app' };

test("it captures the session's list and records its project, with no daemon", ({ box }) => {
  for (const name of ['my-list', 'other']) box.list(name, listOf('a'));
  expect(box.run(['hook'], { input, env })).toEqual(QUIET);
  expect(box.json('search').matches).toMatchObject([{ list: 'my-list', projects: ['/code/app'] }]);
  expect(box.json('status').capture.state).toBe('plugin-only');
});

test.for([
  ['input that is not JSON', () => {}, ['hook'], 'garbage'],
  ['a session id that is a path', () => {}, ['hook'], '{"session_id":"../../x"}'],
  ['an unknown option', () => {}, ['hook', '--new'], input],
  ['a damaged archive', (box) => writeTree(box.data, { 'archive.db': 'x'.repeat(5000) }), ['hook'], input],
  ['a bad config', (box) => box.config('{'), ['plugin', 'hook'], input],
])('it exits 0 in silence on %s', ([, spoil, args, given], { box }) => {
  spoil(box);
  expect(box.run(args, { input: given })).toEqual(QUIET);
});

test('it gives up on a write lock that is never released', ({ box }) => {
  box.list('my-list', listOf('a'));
  box.json('pin', 'my-list');
  const holder = new Database(box.archive).exec('BEGIN IMMEDIATE');
  expect(box.run(['hook'], { input, env, timeout: 20_000 })).toEqual(QUIET);
  holder.close();
});
