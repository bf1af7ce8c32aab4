import { describe, expect } from 'vitest';
import { takeLock } from '../../../src/archive/db/lock.ts';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { test } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';
import { writeTree } from '../../support/sandbox.mjs';

const STAGED = '.taskkeeper/staged-x';
const codes = ({ lists }) => lists.map(({ action, reason }) => `${action} ${reason.code}`);

function failWhere(world, matches, code = 'EIO') {
  world.intercept((call, path) => {
    if (matches(call, String(path))) throw Object.assign(new Error(code), { code });
  });
}

describe('a staged list whose name was taken', () => {
  test('is archived before it goes, and the new list is left alone', async ({ world }) => {
    world.list(`${STAGED}/work`, listOf('old'));
    world.list('work', {});
    await world.purge();
    expect([world.names(), world.files(), world.found('')]).toEqual([['work'], {}, ['old']]);
  });

  test('does not take the place of the new list in the archive', async ({ world }) => {
    await world.capture(world.list('work', listOf('new')));
    world.list(`${STAGED}/work`, listOf('old'));
    await world.purge();
    await world.forget({ patterns: ['w*'] });
    expect(world.found('')).toEqual(['new']);
  });

  test.for(['ENOTEMPTY', 'EEXIST'])('at the last moment (%s) is archived too', async (code, { world }) => {
    world.list(`${STAGED}/work`, listOf('old'));
    failWhere(world, (call, path) => call === 'renameSync' && path.endsWith('/work'), code);
    await world.purge();
    expect([world.names(), world.found('')]).toEqual([[], ['old']]);
  });

  test('stays in staging if it cannot be read whole', async ({ world }) => {
    world.list(`${STAGED}/work`, listOf('a', 'b'));
    world.list('work', {});
    failWhere(world, (call, path) => call === 'openSync' && path.endsWith('/2.json'));
    expect((await world.purge()).problems).toMatchObject([{ subject: 'work' }]);
    expect(Object.keys(world.files(STAGED))).toEqual(['work/1.json', 'work/2.json']);
  });
});

test('a staged list that cannot be moved back stays in staging', async ({ world }) => {
  world.list(`${STAGED}/work`, listOf('a'));
  failWhere(world, (call, path) => call === 'renameSync' && path.endsWith('/work'));
  await world.purge();
  expect(Object.keys(world.files())).toEqual([`${STAGED}/work/1.json`]);
});

test('a purge plans for the lists that a crash left staged', async ({ world }) => {
  world.list(`${STAGED}/work`, listOf('a'), 40);
  expect(codes(await world.purge())).toEqual(['archive expired']);
});

test('what taskkeeper did not put in the staging area is left alone', async ({ world }) => {
  world.list('.taskkeeper', { 'notes/a': 'a', 'trash-file': 'b', 'trashy/c': 'c' });
  await world.pass();
  expect(Object.keys(world.files('.taskkeeper'))).toEqual(['notes/a', 'trash-file', 'trashy/c']);
});

test('a link in the place of the staging area is refused, and never followed', async ({ world }) => {
  writeTree('/elsewhere', { 'trash-x/a': 'a' }, 0, world.disk);
  world.disk.symlinkSync('/elsewhere', `${world.tasks}/.taskkeeper`);
  await expect(world.pass()).rejects.toThrow('is not a plain folder');
  expect(world.disk.existsSync('/elsewhere/trash-x/a')).toBe(true);
});

test('nothing is removed while another taskkeeper holds the lock', async ({ world }) => {
  world.list('work', listOf('a'), 40);
  const lock = takeLock(world.ctx.paths.dataDir, 'remover', 0);
  let whileWaiting;
  world.ctx.progress = (what) => {
    if (!what.startsWith('Waiting')) return;
    whileWaiting = world.names();
    lock.release();
  };
  await world.purge();
  expect([whileWaiting, world.names()]).toEqual([['work'], []]);
});

describe('a removal', () => {
  test('takes folders inside a list with it', async ({ world }) => {
    world.list('work', { ...listOf('a'), 'notes/a.txt': 'a' }, 40);
    expect([(await world.purge()).problems, world.names()]).toEqual([[], []]);
  });

  test('that cannot stage one list keeps it, and goes on', async ({ world }) => {
    for (const name of ['bad', 'good']) world.list(name, listOf('a'), 40);
    failWhere(world, (call, path) => call === 'renameSync' && path.endsWith('/bad'));
    expect([codes(await world.purge()), world.names()]).toEqual([['keep failed', 'archive expired'], ['bad']]);
  });

  test('that cannot make the trash puts the lists back', async ({ world }) => {
    world.list('work', listOf('a'), 40);
    let failures = 0;
    failWhere(world, (call, path) => call === 'renameSync' && /staged-\w+$/.test(path) && failures++ === 0);
    expect([codes(await world.purge()), Object.keys(world.files())]).toEqual([['keep failed'], ['work/1.json']]);
  });

  test('passes over a list that has gone since the plan', async ({ world }) => {
    world.list('work', listOf('a'), 40);
    expect(codes(await world.purge({}, () => world.client.sweep('work')))).toEqual(['keep vanished']);
  });

  test("takes a pinned list that is past an administrator's period", async ({ world }) => {
    writeTree('/etc/claude-code', { 'managed-settings.json': { cleanupPeriodDays: 20 } }, 0, world.disk);
    world.list('work', listOf('a'), 40);
    await pin(world.ctx, ['work']);
    await world.purge();
    expect([world.names(), world.found('')]).toEqual([[], ['a']]);
  });

  test('takes a fresh list that has not changed', async ({ world }) => {
    world.list('work', listOf('a', 'b'));
    await world.purge({ patterns: ['work'] });
    expect(world.names()).toEqual([]);
  });

  test('takes a pointer together with its target', async ({ world }) => {
    world.list('session-aaaaaaaa', listOf('a'), 40);
    world.list('session-bbbbbbbb', { '.session-list': 'session-aaaaaaaa' }, 40);
    expect([codes(await world.purge()), world.names()]).toEqual([['archive expired', 'archive expired'], []]);
  });

  /** Runs `act` on the list's directory just before it is renamed into staging. */
  function beforeStaging(world, act) {
    world.intercept((call, path) => {
      if (call === 'renameSync' && path === `${world.tasks}/work`) act(world, path);
    });
  }

  test.for([
    ['a lock is taken', 40, ({ disk }, dir) => disk.mkdirSync(`${dir}/.lock.lock`)],
    ['a link is added', 40, ({ disk }, dir) => disk.symlinkSync('/elsewhere', `${dir}/link`)],
    ['one of two fresh files is rewritten', 0, (world) => world.list('work', listOf('a', 'c'))],
  ])('puts a list back if %s at the last moment', async ([, age, act], { world }) => {
    world.list('work', listOf('a', 'b'), age);
    beforeStaging(world, act);
    expect([codes(await world.purge({ patterns: ['work'] })), world.names()]).toEqual([['keep changed'], ['work']]);
  });

  test('with --delete archives a list that changed and cannot go back', async ({ world }) => {
    world.list('work', listOf('a'), 40);
    let staged = false;
    world.intercept((call, path) => {
      if (call === 'renameSync' && path === `${world.tasks}/work`) {
        world.client.create('work', 'late');
        staged = true;
      } else if (staged) world.disk.mkdirSync(`${world.tasks}/work`, { recursive: true });
    });
    expect(codes(await world.purge({ delete: true }))).toEqual(['archive expired']);
    expect(world.found('').sort()).toEqual(['a', 'late']);
  });
});
