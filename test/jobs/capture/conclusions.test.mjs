import { describe, expect } from 'vitest';
import { planPurge } from '../../../src/jobs/retention/purge.ts';
import { planLines } from '../../../src/render/purge.ts';
import { render } from '../../../src/render/screen.ts';
import { done, subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf, task } from '../../support/generate.mjs';
import { WorkingSession } from '../../support/working-session.mjs';

const A = uuid('a');
const HOUR = 3_600_000;

async function unlinkEach(world, pause, ...files) {
  for (const file of files)
    await world.capture(world.advance(pause), world.disk.unlinkSync(`${world.tasks}/work/${file}`));
}

describe('a sweep that is seen file by file', () => {
  test.for([50, HOUR])('%i ms apart is restored whole, as one generation', async (pause, { world }) => {
    world.list('work', listOf('a', 'b', 'c', 'd'), 40);
    const before = world.files('work');
    await world.capture();
    await unlinkEach(world, pause, '4.json', '3.json', '1.json', '2.json');
    await world.capture(world.client.sweep('work'));
    expect(await world.restore('work')).toMatchObject({ skipped: [], otherGenerations: [] });
    expect(world.files('work')).toEqual(before);
  });

  test('does not bring back what Claude Code deleted just before it, unless that is asked for', async ({ world }) => {
    world.list('work', listOf('a', 'b', 'c'), 1);
    await world.capture();
    await world.capture(world.client.delete('work', 2));
    await unlinkEach(world, 50, '1.json', '3.json');
    await world.capture(world.client.sweep('work'));
    expect(await world.restore('work')).toMatchObject({ skipped: [{ id: '2', subject: 'b' }] });
    expect(await world.restore('work', { deleted: true })).toMatchObject({ tasks: [{ id: '2' }], skipped: [] });
  });

  test('and then not for an hour, still went with its directory', async ({ world }) => {
    world.list('work', { ...listOf('a', 'b'), '.highwatermark': '5' }, 40);
    await world.capture();
    await unlinkEach(world, 50, '1.json');
    world.client.sweep('work');
    await world.capture(world.advance(HOUR));
    expect((await world.restore('work')).tasks).toHaveLength(2);
  });
});

test('the last unfinished task that is deleted stays deleted, though the wipe follows', async ({ world }) => {
  world.list('work', listOf(done('a'), 'dropped'), 1);
  world.hook(A, '/app', 'work');
  world.client.delete('work', 2);
  world.hook(A, '/app', 'work');
  world.advance(5000);
  world.client.wipe('work');
  const { generation, tasks } = world.show('work');
  expect([generation.state, tasks.map(({ gone }) => gone)]).toEqual(['finished', ['wiped', 'deleted']]);
});

describe('a task that is wiped unfinished', () => {
  const planOf = (world) => {
    const screen = { width: 200, home: world.home, now: Date.now() };
    return render(
      screen,
      planLines(
        screen,
        world.claude,
        { days: 30, source: 'default' },
        planPurge(world.ctx, { olderThan: 0, delete: true }),
      ),
    );
  };

  test('by what its transcript shows keeps its list open, and out of --state finished', async ({ world }) => {
    new WorkingSession(world, A, '/app')
      .create('parser')
      .create('review')
      .update(1, { status: 'in_progress' })
      .update(2, done('review'));
    world.client.wipe(A);
    await world.recover();
    expect(world.entries()).toMatchObject([{ state: 'open' }]);
    expect(planOf(world)).toMatch(/Unfinished work.*parser/s);
    await world.purge({ state: 'finished', olderThan: 0, delete: true });
    expect(world.found('parser')).toEqual(['parser']);
  });

  test.for(['before', 'after'])(
    'as far as anyone saw is said to be so, %s the wipe is captured',
    async (when, { world }) => {
      world.list(A, listOf('a', 'b'), 1);
      await world.capture();
      world.client.wipe(A);
      if (when === 'after') await world.capture();
      expect(world.show(A).tasks).toMatchObject([{ endUnseen: true }, { endUnseen: true }]);
      expect(planOf(world)).toContain('2 tasks last seen unfinished');
      expect(planOf(world)).not.toContain('Nothing unfinished');
    },
  );

  test('as far as the disk showed takes its status from the transcript, and keeps what was edited by hand', async ({
    world,
  }) => {
    const session = new WorkingSession(world, A, '/app').create('a').create('b');
    world.advance(HOUR);
    world.client.update(A, 1, { description: 'by hand' });
    await world.capture(world.advance(HOUR));
    session.update(1, { status: 'completed' }).update(2, { status: 'deleted' });
    world.client.wipe(A);
    expect(await world.recover()).toMatchObject({ tasks: 0, revised: 2 });
    expect(world.show(A).tasks).toMatchObject([
      { status: 'completed', description: 'by hand', gone: 'wiped' },
      { gone: 'deleted' },
    ]);
    expect(world.entries()).toMatchObject([{ state: 'finished' }]);
  });
});

describe('another task under a known id', () => {
  const words = (text, more) => ({ subject: text, description: text, ...more });

  test('starts a generation, and the first stays searchable and can be restored', async ({ world }) => {
    world.list('work', listOf(words('session one'), 'untouched'), 1);
    await world.capture();
    await world.capture(world.list('work', { '1.json': task(1, words('session two')) }));
    expect(world.found('session one')).toEqual(['session one']);
    expect(subjects(world.show('work').tasks)).toEqual(['session two', 'untouched']);
    await world.restore('work@1', { as: 'first' });
    expect(subjects(world.client.readAll('first'))).toEqual(['session one', 'untouched']);
  });

  test('starts only one, where several are overwritten in turn', async ({ world }) => {
    world.list('work', listOf(words('a'), words('b'), words('c')), 1);
    await world.capture();
    for (const id of [2, 1, 3])
      await world.capture(world.list('work', { [`${id}.json`]: task(id, words(`new ${id}`)) }));
    expect(['work@1', 'work@2'].map((name) => subjects(world.show(name).tasks))).toEqual([
      ['a', 'b', 'c'],
      ['new 1', 'new 2', 'new 3'],
    ]);
    expect(world.show('work').others).toHaveLength(1);
  });

  test.for([
    ['a new subject', {}, { subject: 'b' }],
    ['new words for a task that keeps its owner', { owner: 'me' }, words('b')],
  ])('is not what %s makes', async ([, fields, update], { world }) => {
    world.list('work', listOf(words('a', fields)), 1);
    await world.capture();
    world.client.update('work', 1, update);
    expect(world.show('work').others).toEqual([]);
  });
});

test('a name that returns with the same words at another time is another generation', async ({ world }) => {
  for (const ageDays of [50, 40]) await world.purge(world.list('work', listOf('Run the tests'), ageDays));
  expect(world.show('work').generation.generation).toBe(2);
});

test('a list that was restored, and then copied to another disk, is still one generation', async ({ world }) => {
  await world.purge(world.list('work', listOf('a'), 40));
  await world.restore('work');
  world.advance(HOUR);
  const { mtime } = world.disk.statSync(`${world.tasks}/work/1.json`);
  world.disk.renameSync(`${world.tasks}/work`, '/aside');
  world.list('work', listOf('a'));
  world.disk.utimesSync(`${world.tasks}/work/1.json`, mtime, mtime);
  expect(world.show('work').others).toEqual([]);
});

test('a capture reads only the files that have changed', async ({ world }) => {
  await world.capture(world.list('work', listOf('a', 'b', 'c'), 1));
  world.client.update('work', 2, { status: 'completed' });
  const opened = [];
  world.intercept((call, path) => void (call === 'openSync' && opened.push(path)));
  await world.capture();
  expect(opened).toEqual([`${world.tasks}/work/2.json`]);
});

test('the inventory reads no file of a list that the archive has seen, and notices one rewritten in place', async ({
  world,
}) => {
  await world.capture(world.list(A, listOf('a'), 1));
  const opened = [];
  world.intercept((call, path) => void (call === 'openSync' && opened.push(path)));
  expect([world.entries()[0].state, opened]).toEqual(['open', []]);
  world.disk.writeFileSync(`${world.tasks}/${A}/1.json`, JSON.stringify(task(1, done('a'))));
  expect(world.entries()[0].state).toBe('finished');
});

test('where a birth time is only the ctime, a list is still one generation, and is purged', async ({ world }) => {
  world.ctx.sys.hasBirthTimes = () => false;
  world.ctx.sys.fs = {
    ...world.disk,
    lstatSync: (...args) => {
      const stats = world.disk.lstatSync(...args);
      return stats && Object.assign(stats, { birthtimeMs: Date.now() + Math.random() });
    },
  };
  for (const subject of ['a', 'b', 'c']) await world.capture(world.client.create('work', subject));
  await world.purge({ patterns: ['work'] });
  expect([world.names(), world.show('work').others]).toEqual([[], []]);
});
