import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { dropRoot } from '../support/package.mjs';
import { ROOT } from '../support/sandbox.mjs';

const LOOKS = ['status', 'list', 'show work', 'search', 'export', 'report', 'purge -n', 'recover -n', 'migrate -n'];

function expectEveryLookToWork(box) {
  expect(box.run(['doctor'], { timeout: 20_000 })).toMatchObject({ out: expect.stringContaining('Fix: '), err: '' });
  for (const line of LOOKS)
    expect(box.run(line.split(' '), { timeout: 20_000 }), line).toMatchObject({ code: 0, err: '' });
  expect(box.json('show', 'work').tasks.map(({ subject }) => subject)).toEqual(['a', 'uncaptured']);
  expect(box.json('recover', '--dry-run').tasks).toBe(1);
}

describe.each([
  ['an archive', (box) => box.json('archive')],
  ['an archive of format 1', (box) => fs.cpSync(`${ROOT}test/fixtures/format-1.db`, box.archive)],
])('with %s and a change that is not captured', (_, makeArchive) => {
  function prepare(box) {
    box.list('work', listOf('a'), 1);
    makeArchive(box);
    box.list('work', listOf('a', 'uncaptured'));
    new Transcript(uuid('e'), '/app').create(1, 'only in a transcript').save(box.claude);
  }

  test('looking works while another process holds the write lock', ({ box }) => {
    prepare(box);
    const holder = new Database(box.archive).exec('BEGIN IMMEDIATE');
    onTestFinished(() => holder.close());
    expectEveryLookToWork(box);
  });

  test('looking works in a data directory that is read-only', ({ box }) => {
    prepare(box);
    dropRoot(box);
    execFileSync('chmod', ['-R', 'a-w', box.data]);
    box.cleanups.push(() => fs.chmodSync(box.data, 0o700));
    expectEveryLookToWork(box);
  });
});
