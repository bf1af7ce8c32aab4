import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { makeSample } from '../support/sample.mjs';
import { Terminal } from '../support/tmux.mjs';

const open = (box, line, env) =>
  new Terminal(box, [box.node, box.bin, ...line.split(' ')], {
    ...box.options({ env: { TERM: 'xterm-256color', ...env } }),
    rows: 90,
  });

/** Answers each question in turn, and resolves to the exit code. */
async function answer(terminal, ...dialogue) {
  for (const [question, ...keys] of dialogue) {
    await terminal.shows(question);
    terminal.type(...keys);
  }
  return Number(/\[exit (\d+)/.exec(await terminal.shows('[exit '))[1]);
}

test.for([
  [['y', 'Enter'], 0, []],
  [['YES', 'Enter'], 0, []],
  [['', 'Enter'], 1, ['old']],
  [['yep no', 'Enter'], 1, ['old']],
  [['', 'C-c'], 1, ['old']],
  [['', 'C-d'], 1, ['old']],
])('purge, answered %j, exits %i', async ([keys, code, left], { box }) => {
  box.list('old', listOf('a'), 40);
  expect([await answer(open(box, 'purge'), ['Purge 1 list? [y/N]', ...keys]), box.names()]).toEqual([code, left]);
});

test('a list that is written to while the question waits is kept', async ({ box }) => {
  for (const name of ['old', 'touched']) box.list(name, listOf('a'), 40);
  const terminal = open(box, 'purge');
  await terminal.shows('[y/N]');
  box.list('touched', listOf('b'));
  await answer(terminal, ['[y/N]', 'y', 'Enter']);
  expect([box.names(), terminal.screen()]).toEqual([['touched'], expect.stringContaining('changed since the plan')]);
});

test('purge --interactive asks about each list', async ({ box }) => {
  for (const name of ['l1', 'l2', 'l3', 'l4']) box.list(name, listOf('a'), 40);
  const about = (name, word) => [new RegExp(`^${name} .*\\n.*\\n.*\\[q\\]uit$`, 'm'), word, 'Enter'];
  expect(await answer(open(box, 'purge -i'), about('l1', 'y'), about('l2', 'n'), about('l3', 'a'))).toBe(0);
  expect(box.names()).toEqual(['l2']);
});

test('setup offers each step, and takes only those that are accepted', async ({ box }) => {
  makeSample(box);
  const dialogue = [
    ['Archive now?', '', 'Enter'],
    ['Add 2 tasks to the archive?', 'y', 'Enter'],
    ['Migrate?', 'n', 'Enter'],
    ['Turn on the task tools?', 'y', 'Enter'],
  ];
  expect(await answer(open(box, 'setup --skip plugin'), ...dialogue)).toBe(0);
  expect(box.json('status')).toMatchObject({ archive: { tasks: 11 }, saved: { recovered: 2 }, todoFiles: 1 });
  expect(box.json('doctor').findings.map(({ check }) => check)).not.toContain('task-tools');
});

test.for([
  [{}, true],
  [{ NO_COLOR: '1' }, false],
])('with %j, colour is %s', async ([env, coloured], { box }) => {
  makeSample(box);
  const terminal = open(box, 'status', env);
  await answer(terminal);
  expect(terminal.screen('-e').includes('\x1b[')).toBe(coloured);
});
