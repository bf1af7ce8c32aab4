import { createHash } from 'node:crypto';
import { describe, expect } from 'vitest';
import { openArchive } from '../../../src/archive/open/open.ts';
import { hook } from '../../../src/jobs/capture/hook.ts';
import { test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript, task } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const [A, B] = [uuid('a'), uuid('b')];
const APP = '/home/user/app';

async function archived(world, name, ...tasks) {
  world.list(name, listOf(...tasks), 40);
  await world.purge();
  world.advance(1000);
}

describe("the archive's files", () => {
  test.for([
    ['a list', (world) => world.forget({ patterns: ['work'] })],
    ['a task', (world) => world.forgetTask('work', '1')],
  ])('keep no byte of %s that is forgotten', async ([, forget], { world }) => {
    const holds = world.useRealArchive();
    await archived(world, 'work', 'secret');
    expect(holds('secret')).toBe(true);
    await forget(world);
    expect(holds('secret')).toBe(false);
  });

  test('are scrubbed by the next pass where a reader was in the way', async ({ world }) => {
    const holds = world.useRealArchive();
    await archived(world, 'work', 'secret');
    const reader = openArchive({ file: world.ctx.archive.file, home: world.home, write: true });
    reader.run('BEGIN');
    reader.get('SELECT 1 FROM sqlite_master');
    await expect(world.forget({ patterns: ['work'] })).rejects.toThrow('another program is reading it');
    reader.close();
    await world.pass();
    expect(holds('secret')).toBe(false);
  });

  test("lose what the hook noted of a forgotten project, and keep another's", async ({ world }) => {
    const holds = world.useRealArchive();
    hook(world.ctx, { session: A, project: `${APP}/api` });
    hook(world.ctx, { session: B, project: '/home/user/other' });
    await world.purge({ project: [APP, '/link/to/app'], olderThan: 0, delete: true });
    await archived(world, 'work', 'a');
    await world.forget({ patterns: ['work'] });
    expect([holds(A), holds(B)]).toEqual([false, true]);
  });
});

test('forget erases only the lists that are named', async ({ world }) => {
  for (const name of ['erased', 'kept']) await archived(world, name, name);
  await world.forget({ patterns: ['erased'] });
  expect(world.found('')).toEqual(['kept']);
});

test('forget is refused where all that a glob chooses is on disk', async ({ world }) => {
  await world.capture(world.list('work', listOf('a')));
  await expect(world.forget({ patterns: ['w*'] })).rejects.toThrow('still on disk');
});

test('a copy that has been erased since the plan is passed over', async ({ world }) => {
  await archived(world, 'work', 'a');
  const forget = (meanwhile) => world.forget({ patterns: ['work'] }, meanwhile);
  expect((await forget(forget)).erasures).toMatchObject([{ action: 'keep', reason: { code: 'vanished' } }]);
});

test("a forgotten task does not come back from another session's reminder", async ({ world }) => {
  await archived(world, A, 'secret');
  await world.forgetTask(A, '1');
  const content = [task(1, { subject: 'secret' }), task(2, { subject: 'other' })];
  world.save(new Transcript(B, APP).row({ type: 'attachment', attachment: { type: 'task_reminder', content } }));
  await world.recover();
  expect(world.found('')).toEqual(['other']);
});

test('forgetting a task buries no other task of its list', async ({ world }) => {
  await archived(world, A, 'secret', 'other');
  await world.forgetTask(A, '1');
  world.write({ [`todos/${A}.json`]: [{ content: 'other', status: 'completed' }] });
  await world.migrate();
  expect(world.found('')).toEqual(['other', 'other']);
});

test.for([
  ['a named list takes', 'named', []],
  ["a subagent's list spares", `${A}-agent-1`, ['never copied']],
])('forgetting %s what only the transcript of its session holds', async ([, name, left], { world }) => {
  world.list(name, listOf('a'), 40);
  hook(world.ctx, { session: A, project: APP, listId: name });
  await world.purge();
  world.save(new Transcript(A, APP).create(2, 'never copied'));
  await world.forget({ patterns: [name] });
  await world.recover();
  expect(world.found('')).toEqual(left);
});

test('forget buries all up to now, and not only up to when the list left', async ({ world }) => {
  await archived(world, A, 'old');
  world.save(new Transcript(A, APP, Date.now()).create(2, 'later'));
  world.advance(DAY);
  await world.forget({ patterns: [A] });
  await world.recover();
  expect(world.found('')).toEqual([]);
});

test('what follows a "claude purge" can still be recovered once the purged list is forgotten', async ({ world }) => {
  world.config({ autoRecover: false, archive: { forgetPurgedAfterDays: 2 } });
  await world.pass(world.list(A, listOf('old')));
  world.client.sweep(A);
  world.write({ [`state/deleted-transcripts/${createHash('sha256').update(`${A}.jsonl`).digest('hex')}`]: '' });
  await world.passDays(1);
  world.save(new Transcript(A, APP, Date.now()).create(2, 'later'));
  await world.passDays(3);
  await world.recover();
  expect(world.found('')).toEqual(['later']);
});
