import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { privateCacheDir } from '../../src/system/compile-cache.ts';
import { test } from '../support/fixtures.mjs';
import { readTree, scratchDir } from '../support/sandbox.mjs';

const USER = process.geteuid();
const cacheIn = (tmp, user = USER) => `${tmp}/taskkeeper-compile-cache-${user}`;

function sharedTmp() {
  const tmp = scratchDir();
  onTestFinished(() => fs.rmSync(tmp, { recursive: true }));
  fs.chmodSync(tmp, 0o1777);
  return tmp;
}

test('the cache gets a folder that is private to its user', ({ box }) => {
  const tmp = sharedTmp();
  expect(privateCacheDir(tmp, box.home, USER)).toBe(cacheIn(tmp));
  expect(fs.statSync(cacheIn(tmp)).mode & 0o777).toBe(0o700);
});

test.for([
  ['others can write to', (tmp) => fs.chmodSync(fs.mkdirSync(cacheIn(tmp), { recursive: true }), 0o777)],
  ['others can replace', (tmp) => fs.chmodSync(tmp, 0o777)],
  ['is a link', (tmp) => fs.symlinkSync(fs.mkdtempSync(`${tmp}/elsewhere`), cacheIn(tmp))],
  ["is another user's", (tmp) => fs.mkdirSync(cacheIn(tmp, USER + 1), 0o700), USER + 1],
])('a folder that %s is not used', ([, spoil, user = USER], { box }) => {
  const tmp = sharedTmp();
  spoil(tmp);
  expect(privateCacheDir(tmp, box.home, user)).toBeUndefined();
});

test.for(['.', 'missing'])('with TMPDIR at ~/%s, a command works and leaves the home empty', (folder, { box }) => {
  expect(box.run(['--version'], { env: { TMPDIR: `${box.home}/${folder}` } })).toMatchObject({ code: 0, err: '' });
  expect(fs.readdirSync(box.home)).toEqual([]);
});

test('a command fills the cache', ({ box }) => {
  const tmp = sharedTmp();
  box.run(['--version'], { env: { TMPDIR: tmp } });
  expect(Object.keys(readTree(cacheIn(tmp)))).not.toEqual([]);
});
