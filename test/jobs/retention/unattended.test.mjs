import { describe, expect } from 'vitest';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { tally } from '../../../src/model/run.ts';
import { test, uuid } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';

const YEAR = 365 * DAY;
const todoFiles = (world) => Object.keys(world.files('../todos'));
const addTodos = (world, digits, ageDays = 40) => {
  for (const digit of digits)
    world.write({ [`todos/${uuid(digit)}.json`]: [{ content: 'a', status: 'pending' }] }, ageDays);
};

async function sweptLists(world, ...names) {
  for (const name of names) world.list(name, listOf(name));
  await world.pass();
  for (const name of names) world.client.sweep(name);
}

describe('maxUnattendedDeletes', () => {
  test('holds todo files back for a purge, which deletes them', async ({ world }) => {
    world.config({ rules: [{ action: 'delete' }], maxUnattendedDeletes: 1 });
    addTodos(world, 'abc');
    expect(tally((await world.pass()).run.events)).toMatchObject({ held: 3, deleted: 0 });
    expect(todoFiles(world)).toHaveLength(3);
    await world.purge();
    expect(todoFiles(world)).toEqual([]);
  });

  test('holds erasures back for a purge, which makes them', async ({ world }) => {
    world.config({ archive: { keepDays: 1 }, maxUnattendedDeletes: 1 });
    await sweptLists(world, 'a', 'b');
    await world.passDays(3);
    expect(world.found('')).toHaveLength(2);
    await world.purge();
    expect(world.found('')).toEqual([]);
  });

  test.for([
    [3, { deleted: 2, forgotten: 1, held: 0 }],
    [2, { deleted: 0, forgotten: 0, held: 3 }],
  ])('of %i counts a list, a todo file and an erasure together', async ([limit, counts], { world }) => {
    await sweptLists(world, 'swept');
    await world.passDays(2);
    world.config({
      rules: [{ kind: 'session', action: 'delete' }],
      archive: { keepDays: 1 },
      maxUnattendedDeletes: limit,
    });
    world.list(uuid('b'), listOf('b'), 40);
    addTodos(world, 'a');
    expect(tally((await world.pass()).run.events)).toMatchObject(counts);
  });
});

test('every todo file that a pass removes is recorded, and a pinned or live session keeps its own', async ({
  world,
}) => {
  addTodos(world, 'abc');
  world.write({ [`todos/${uuid('d')}.json`]: [] }, 40);
  await pin(world.ctx, [uuid('b')]);
  world.session(uuid('c'));
  const cleared = (await world.pass()).run.events.filter(({ action }) => action === 'cleared');
  expect(cleared.map(({ subject }) => subject)).toEqual(['a', 'd'].map((digit) => `todos/${uuid(digit)}.json`));
  expect(todoFiles(world)).toEqual(['b', 'c'].map((digit) => `${uuid(digit)}.json`));
});

describe('a clock that jumps', () => {
  const CONFIG = { archive: { keepDays: 365 }, rules: [{ kind: 'session', action: 'delete' }] };

  test('two years ahead deletes and erases nothing, then or when it is set right', async ({ world }) => {
    world.config(CONFIG);
    await sweptLists(world, 'swept');
    await world.pass();
    world.list(uuid('b'), listOf('b'));
    addTodos(world, 'a', 0);
    const { run } = await world.pass(world.advance(2 * YEAR));
    expect(run.events.filter(({ action }) => action === 'held')).toHaveLength(3);
    await world.pass(world.advance(DAY / 2));
    await world.pass(world.advance(-2 * YEAR));
    await world.passDays(3);
    expect([world.found(''), world.names(), todoFiles(world).length]).toEqual([['swept'], [uuid('b')], 1]);
  });

  test('ahead does not let a purge erase by age either', async ({ world }) => {
    world.config(CONFIG);
    await sweptLists(world, 'swept');
    await world.pass();
    world.advance(2 * YEAR);
    expect((await world.purge()).erasures).toMatchObject([{ action: 'keep', reason: { code: 'clock' } }]);
  });

  test('ahead is believed a day later, as after a machine that was off', async ({ world }) => {
    world.config(CONFIG);
    await sweptLists(world, 'swept');
    await world.pass();
    await world.pass(world.advance(2 * YEAR));
    await world.passDays(1);
    expect(world.found('')).toEqual([]);
  });

  test.for([0, 3])('ten years back, for %i days, makes nothing old that it dated', async (days, { world }) => {
    world.config(CONFIG);
    await sweptLists(world, 'swept');
    await world.pass(world.advance(-10 * YEAR));
    await sweptLists(world, 'made then');
    world.list(uuid('b'), listOf('b'));
    await world.pass();
    await world.passDays(days);
    await world.pass(world.advance(10 * YEAR));
    await world.passDays(3);
    expect([world.found('').sort(), world.names()]).toEqual([['made then', 'swept'], [uuid('b')]]);
    await world.pass(world.advance(YEAR));
    await world.passDays(1);
    expect([world.found(''), world.names()]).toEqual([[], []]);
  });
});
