import { createHash } from 'node:crypto';
import { describe, expect } from 'vitest';
import { planForgetTask } from '../../../src/jobs/erasure/forget.ts';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const [A, B] = [uuid('a'), uuid('b')];
const APP = ['/home/user/app'];
const MINUTE = 60_000;

async function archived(world, name, ...tasks) {
  world.list(name, listOf(...tasks), 40);
  await world.purge();
  world.advance(1000);
}

describe('forgetting a task', () => {
  test('spares another task of that number in an earlier list of that name, even with the same words', async ({
    world,
  }) => {
    await archived(world, 'work', 'unrelated');
    await archived(world, 'work', 'first', 'secret');
    await archived(world, 'work', 'second', 'other');
    await archived(world, 'work', 'third', 'secret');
    await world.forgetTask('work', '2');
    expect(world.found('').sort()).toEqual(['first', 'other', 'second', 'secret', 'third', 'unrelated']);
  });

  test('that cannot be parsed erases it from the named generation alone', async ({ world }) => {
    for (const bytes of ['{first', '{second']) {
      world.list('work', { '1.json': bytes }, 40);
      await world.purge();
    }
    await world.forgetTask('work@2', '1');
    expect(world.versions().map(({ content }) => String(content))).toEqual(['{first']);
  });

  test('that the archive does not hold is refused', async ({ world }) => {
    await archived(world, 'work', 'a');
    expect(() => world.forgetTask('work', '2')).toThrow('holds no task #2');
  });

  test('works once it is deleted from a list that is still on disk', async ({ world }) => {
    await world.capture(world.list('work', listOf('secret', 'other'), 1));
    await world.capture(world.client.delete('work', 1));
    await world.forgetTask('work', '1');
    expect(world.found('')).toEqual(['other']);
  });

  test.for([
    ['pinned', (world) => pin(world.ctx, ['work'])],
    ['restored', (world) => world.restore('work')],
  ])('leaves it if the list is %s after the plan', async ([, change], { world }) => {
    await archived(world, 'work', 'a');
    await world.carryOut('forget', planForgetTask(world.ctx, 'work', '1'), () => change(world));
    expect(world.found('')).toEqual(['a']);
  });

  test("erases the list's title, and lets the other tasks of a todo file be", async ({ world }) => {
    world.save(new Transcript(A, APP[0]).title('secret prompt'));
    const todos = ['secret', 'other'].map((content) => ({ content, status: 'completed' }));
    world.write({ [`todos/${A}.json`]: todos }, 40);
    await world.migrate();
    expect(JSON.stringify(world.show(A))).toMatch('secret prompt');
    await world.forgetTask(A, '1');
    expect(JSON.stringify(world.show(A))).not.toMatch('secret');
    world.write({ [`todos/${A}.json`]: [...todos, { content: 'new', status: 'completed' }] });
    await world.migrate();
    expect(new Set(world.found(''))).toEqual(new Set(['new', 'other']));
  });
});

describe('forgetting a project', () => {
  test.for([
    ['as a whole buries', {}, []],
    ['by name spares', { patterns: [A] }, ['never copied']],
    ['by kind spares', { kind: 'session' }, ['never copied']],
    ['by state spares', { state: 'open' }, ['never copied']],
  ])('%s what only its transcripts hold', async ([, narrowing, left], { world }) => {
    world.save(new Transcript(A, APP[0]));
    world.save(new Transcript(B, APP[0]).create(1, 'never copied'));
    await archived(world, A, 'a');
    await world.forget({ project: APP, ...narrowing });
    await world.recover();
    expect(world.found('')).toEqual(left);
  });

  test("erases what it can, and spares a pinned list and another project's", async ({ world }) => {
    for (const [name, project, subject] of [
      [A, APP[0], 'erased'],
      [B, APP[0], 'pinned'],
      [uuid('c'), '/other', 'theirs'],
    ]) {
      world.save(new Transcript(name, project));
      await archived(world, name, subject);
    }
    await pin(world.ctx, [B]);
    await world.forget({ project: APP });
    expect(world.found('').sort()).toEqual(['pinned', 'theirs']);
  });
});

test.for([
  ['forget', (world) => world.purge().then(() => world.forget({ patterns: [A] }))],
  ['purge --delete', (world) => world.purge({ delete: true })],
])(
  'after %s, only what is made later comes back from a transcript, in the same words too',
  async ([, erase], { world }) => {
    world.list(A, listOf('secret'), 40);
    const transcript = new Transcript(A, APP[0]).create(2, 'never copied');
    await erase(world);
    transcript.at = Date.now();
    world.save(transcript.create(3, 'secret').create(4, 'new'));
    world.save(new Transcript(B, APP[0]).create(1, 'secret'));
    await world.recover(world.advance(DAY));
    expect([A, B].map((name) => world.show(name).tasks.map(({ subject }) => subject))).toEqual([
      ['secret', 'new'],
      ['secret'],
    ]);
  },
);

test('a list that expires from the archive can be recovered from when it left', async ({ world }) => {
  world.config({ autoRecover: false, archive: { keepDays: 2 } });
  await archived(world, A, 'old');
  world.save(new Transcript(A, APP[0], Date.now()).create(2, 'later'));
  await world.passDays(3);
  await world.recover();
  expect(world.found('')).toEqual(['later']);
});

test('a list on disk that is named outright stops the whole forget', async ({ world }) => {
  await archived(world, 'work', 'first');
  world.list('work', listOf('second'));
  await expect(world.forget({ patterns: ['work'] })).rejects.toThrow('still on disk');
});

test('a request to stop erases nothing more', async ({ world }) => {
  await archived(world, 'work', 'a');
  const stopping = new AbortController();
  world.ctx.signal = stopping.signal;
  const stopAtGate = () => world.intercept(() => stopping.abort());
  const { erasures } = await world.forget({ patterns: ['work'] }, stopAtGate);
  expect([erasures, world.found('')]).toMatchObject([[{ action: 'keep', reason: { code: 'interrupted' } }], ['a']]);
});

test.for([
  ['before the list came', -1000, ['a']],
  ['as the list came', -50, []],
  ['a minute after it left', DAY + MINUTE, []],
  ['later than that', DAY + 2 * MINUTE, ['a']],
])(
  'a marker of "claude purge" from %s counts only within the time of the list on disk',
  async ([, after, left], { world }) => {
    world.config({ archive: { forgetPurgedAfterDays: 1 } });
    const came = Date.now();
    await world.pass(world.list(A, listOf('a')));
    world.disk.rmSync(`${world.tasks}/${A}`, { recursive: true });
    await world.passDays(1);
    const marker = `state/deleted-transcripts/${createHash('sha256').update(`${A}.jsonl`).digest('hex')}`;
    world.write({ [marker]: '' }, (Date.now() - came - after) / DAY);
    await world.passDays(3);
    expect(world.found('')).toEqual(left);
  },
);
