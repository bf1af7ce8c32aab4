import { describe, expect } from 'vitest';
import { pass } from '../../src/jobs/pass.ts';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';
import { DAY } from '../support/sandbox.mjs';
import { WorkingSession } from '../support/working-session.mjs';

const [A, B] = [uuid('a'), uuid('b')];

describe('recovery in a pass', () => {
  const workUnseen = (world, id, subject) =>
    new WorkingSession(world, id, '/home/user/app').create(subject).finish().client.wipe(id);

  test('takes what is new, and leaves older history for recover', async ({ world }) => {
    const old = new Transcript(A, '/home/user/app').create(1, 'long ago');
    world.save(old);
    await world.pass();
    world.advance(DAY);
    old.at = Date.now() - 5000;
    world.save(old.create(2, 'resumed'));
    workUnseen(world, B, 'missed');
    await world.pass();
    expect(world.found('').sort()).toEqual(['missed', 'resumed']);
    expect(world.show(B).tasks).toMatchObject([{ status: 'completed', gone: 'wiped' }]);
    await world.recover();
    expect(subjects(world.show(A).tasks)).toEqual(['long ago', 'resumed']);
  });

  test('can be turned off', async ({ world }) => {
    world.config({ autoRecover: false });
    workUnseen(world, A, 'missed');
    await world.pass();
    expect(world.found('')).toEqual([]);
  });

  test("does not copy a worktree of a project under a delete rule, in the daemon's passes either", async ({
    world,
  }) => {
    world.worktree('/home/user/clients/acme', '/home/user/fix');
    world.config({ rules: [{ project: '~/clients/*', action: 'delete' }] });
    await world.archive();
    new WorkingSession(world, A, '/home/user/fix').create('confidential').client.sweep(A);
    await pass({ ...world.ctx, staysOutOfProjects: true });
    expect(world.holds('confidential')).toBe(false);
  });
});

test('upkeep refreshes, and removes nothing', async ({ world }) => {
  world.list('expired', listOf('a'), 40);
  const { run } = await pass(world.ctx, { upkeepOnly: true });
  expect([run.events, world.names()]).toEqual([[expect.objectContaining({ action: 'refreshed' })], ['expired']]);
});

test("another taskkeeper's refresh is not activity", async ({ world }) => {
  world.list('work', listOf('a'), 29);
  await world.pass();
  world.useRealArchive();
  await world.passDays(2);
  expect(world.names()).toEqual([]);
});
