import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir } from '../support/generate.mjs';

test('a purge of 5,000 lists is undone byte for byte, across a kill, and never over a list that has come back', async ({
  box,
}) => {
  const names = makeClaudeDir(box.claude, { lists: 5000, expired: 1 });
  const before = box.files();
  box.json('purge', '--yes');
  const undoing = box.start(['undo', '--yes']);
  let arrived = 0;
  const watcher = fs.watch(box.tasks, () => ++arrived > 700 && undoing.kill('SIGKILL'));
  expect((await undoing.done).code).toBe('SIGKILL');
  watcher.close();
  const taken = names.find((name) => !fs.existsSync(`${box.tasks}/${name}`));
  box.list(taken, listOf('came back'));
  box.json('undo', '--yes');
  const others = (files) => Object.entries(files).filter(([file]) => !file.startsWith(`${taken}/`));
  expect(others(box.files())).toEqual(others(before));
  expect(Object.values(box.files(taken))).toEqual([expect.stringContaining('came back')]);
});
