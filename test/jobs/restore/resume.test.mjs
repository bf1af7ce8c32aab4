import { describe, expect } from 'vitest';
import { hook } from '../../../src/jobs/capture/hook.ts';
import { findCurrent } from '../../../src/jobs/inventory/current-list.ts';
import { search } from '../../../src/jobs/queries/search.ts';
import { readStatus } from '../../../src/jobs/queries/status.ts';
import { dismiss } from '../../../src/jobs/restore/dismiss.ts';
import { offerTasks } from '../../../src/jobs/restore/offer.ts';
import { resume } from '../../../src/jobs/restore/resume.ts';
import { byName, done, subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const [A, B, C] = [uuid('a'), uuid('b'), uuid('c')];
const APP = '/home/user/app';

/** Leaves open tasks in A's list, as a session that has ended. */
function strand(world, ageDays = 0) {
  world.list(A, listOf(done('done'), { subject: 'first', status: 'in_progress', owner: 'me' }, 'second'), ageDays);
  hook(world.ctx, { session: A, project: APP, process: '7' });
}

function start(world, session, source, more) {
  const input = { session, project: APP, process: '7', source, ...more };
  return offerTasks(world.ctx, input, hook(world.ctx, input));
}

const resumeIn = (world, session, text) => resume(world.ctx, { session, list: session }, APP, text);
const openTasks = (world) => subjects(search(world.ctx, { status: ['open'] }, {}).found).sort();

describe('the offer', () => {
  test.for([
    ['after a clear', 'clear', {}, 0, true],
    ['at a start-up', 'startup', {}, 6, true],
    ['at a start-up, when the list is over a week old', 'startup', {}, 8, false],
    ['in another project', 'startup', { project: '/home/user/other' }, 0, false],
    ['after a clear in another process', 'clear', { process: '8' }, 0, false],
    ['in a session with a named list', 'clear', { listId: 'work' }, 0, false],
    ['on a resume', 'resume', {}, 0, false],
    ['after compaction', 'compact', {}, 0, false],
  ])('%s', async ([, source, more, ageDays, expected], { world }) => {
    strand(world, ageDays);
    expect((await start(world, B, source, more))?.open).toBe(expected ? 2 : undefined);
    expect(world.names()).toEqual([A]);
  });

  test('comes once a day at start-up, and never for a list that is in use', async ({ world }) => {
    strand(world);
    const offers = [await start(world, B, 'startup'), await start(world, C, 'startup')];
    world.advance(DAY);
    world.session(A);
    offers.push(await start(world, B, 'startup'));
    world.pids.clear();
    offers.push(await start(world, C, 'startup'));
    expect(offers.map(Boolean)).toEqual([true, false, false, true]);
  });

  test('outlives a second clear, and is off when the config says so', async ({ world }) => {
    strand(world);
    await start(world, B, 'clear');
    expect(await start(world, C, 'clear')).toMatchObject({ open: 2, isOfSessionBefore: true });
    world.config({ resume: 'off' });
    expect(await start(world, uuid('d'), 'clear')).toBeUndefined();
  });
});

describe('resume', () => {
  test('keeps ids in an empty list, and leaves no open twin', async ({ world }) => {
    strand(world);
    await start(world, B, 'clear');
    for (const _ of ['once', 'again']) expect(subjects((await resumeIn(world, B)).tasks)).toEqual(['first', 'second']);
    expect(world.client.readAll(B)).toMatchObject([{ id: '2', status: 'pending' }, { id: '3' }]);
    expect(world.client.create(B, 'next')).toBe(4);
    world.client.finish(B);
    await world.archive();
    expect([openTasks(world), readStatus(world.ctx).lists.open]).toEqual([[], 0]);
    await expect(world.restore(A, { into: C, open: true })).rejects.toThrow('has no unfinished tasks');
  });

  test('gives new ids in a list that has been used', async ({ world }) => {
    strand(world);
    world.list(B, listOf('own', 'own too'));
    await resumeIn(world, B, A);
    expect(world.client.ids(B)).toEqual([1, 2, 3, 4]);
  });

  test('works after the list has been swept', async ({ world }) => {
    strand(world);
    world.client.sweep(A);
    expect(subjects((await resumeIn(world, B)).tasks)).toEqual(['first', 'second']);
  });

  test('works under a delete rule, and copies nothing', async ({ world }) => {
    world.config({ rules: [{ project: APP, action: 'delete' }] });
    strand(world);
    expect((await start(world, B, 'clear')).open).toBe(2);
    world.session(B);
    expect(subjects((await resumeIn(world, B)).tasks)).toEqual(['first', 'second']);
    expect(byName(world.entries(), ({ state }) => state)).toEqual({ [A]: 'finished', [B]: 'open' });
    expect(world.holds('second')).toBe(false);
  });

  test('a moved task that is taken up again where it was is open again', async ({ world }) => {
    strand(world);
    await resumeIn(world, B);
    world.client.update(A, 3, { status: 'in_progress' });
    await world.archive();
    expect(openTasks(world)).toEqual(['first', 'second']);
  });

  test('a finished task that is carried keeps the day on which it was finished', async ({ world }) => {
    world.list('old', listOf(done('long ago')), 55);
    world.list('new', listOf());
    await world.restore('old', { into: 'new' });
    expect(search(world.ctx, { since: Date.now() - DAY }, {}).total).toBe(0);
  });
});

test('dismissed tasks are open nowhere, until that is undone', async ({ world }) => {
  strand(world, 40);
  const files = world.files();
  const counts = async () => [openTasks(world), world.entries()[0].state, readStatus(world.ctx).expiring[0].unfinished];
  await dismiss(world.ctx, { patterns: [A] }, { task: '2' });
  expect(await counts()).toEqual([['second'], 'open', ['second']]);
  await dismiss(world.ctx, { patterns: [A] }, {});
  expect([await counts(), await start(world, B, 'clear')]).toEqual([[[], 'finished', []], undefined]);
  await dismiss(world.ctx, { patterns: [A] }, { undo: true });
  expect([await counts(), world.files()]).toEqual([[['first', 'second'], 'open', ['first', 'second']], files]);
});

describe('current', () => {
  const TEAM = 'session-aaaaaaaa';
  const inside = (more) => ({ CLAUDE_CODE_SESSION_ID: A, ...more });
  const TEAMS_ON = { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' };
  const teammate = (world) => {
    const transcript = new Transcript(A, APP);
    transcript.rows = transcript.rows.map((row) =>
      JSON.stringify({ ...JSON.parse(row), agentName: 'worker', teamName: 'session-bbbbbbbb' }),
    );
    world.save(transcript);
  };

  test.for([
    ['a plain session with no task yet', inside(), () => {}, A],
    ['a named list', inside({ CLAUDE_CODE_TASK_LIST_ID: 'my list' }), () => {}, 'my-list'],
    ['a team session', inside(TEAMS_ON), (world) => world.list(TEAM, {}), TEAM],
    [
      'a team session after a clear',
      inside(TEAMS_ON),
      (world) => world.list(TEAM, { '.session-list': 'session-bbbbbbbb' }),
      'session-bbbbbbbb',
    ],
    ['a team session that is resumed with teams off', inside(), (world) => world.list(TEAM, listOf('a')), A],
    [
      'a plain session that is resumed with teams on',
      inside(TEAMS_ON),
      (world) => [TEAM, A].map((name) => world.list(name, {})),
      A,
    ],
    ['a teammate in a process of its own', inside(TEAMS_ON), teammate, 'session-bbbbbbbb'],
    [
      'a resumed team session, beside a team that no session leads',
      inside(),
      (world) => [
        world.list(TEAM, listOf('a')),
        world.write({ 'teams/session-55555555/config.json': { leadSessionId: B } }),
      ],
      /may read any of/,
    ],
    ['a shell, with the plugin', {}, (world) => [world.session(A), world.hook(A, APP, 'work')], 'work'],
    ['a shell, where the session has made a task', {}, (world) => [world.session(A), world.client.create(A, 'a')], A],
    ['a shell, where nothing shows the list', {}, (world) => world.session(A), /made no task yet/],
    [
      'a shell, with two sessions',
      {},
      (world) => [A, B].map((id) => [world.session(id), world.hook(id, APP)]),
      /2 sessions/,
    ],
    [
      'a shell, where the only session is in the home',
      {},
      (world) => [world.session(A, 5, world.home), world.hook(A, world.home)],
      undefined,
    ],
    [
      "a shell, where the session is a container's",
      {},
      (world) =>
        world.write({ 'sessions/9.json': { pid: 9, sessionId: A, cwd: APP, pidDomain: 'linux:other:pid:[2]' } }),
      undefined,
    ],
    [
      'a shell in the worktree of its session',
      { cwd: `${APP}/.claude/worktrees/fix` },
      (world) => [world.session(A, 5, `${APP}/.claude/worktrees/fix`), world.hook(A, APP)],
      A,
    ],
  ])('in %s', ([, { cwd = APP, ...env }, prepare, expected], { world }) => {
    prepare(world);
    const find = () => findCurrent(world.ctx, { env, cwd })?.list;
    if (expected instanceof RegExp) expect(find).toThrow(expected);
    else expect(find()).toBe(expected);
  });
});
