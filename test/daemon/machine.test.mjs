// The daemon in this process, on a real folder, with a machine that misbehaves.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, onTestFinished } from 'vitest';
import { DEFAULTS } from '../../src/config/defaults.ts';
import { Daemon } from '../../src/daemon/daemon.ts';
import { checkCapturers } from '../../src/jobs/health/capturers.ts';
import { realSystem } from '../../src/system/system.ts';
import { archivedTasks } from '../support/archived.mjs';
import { test } from '../support/fixtures.mjs';
import { DAY } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

async function start(box, machine, { config, runPass = async () => {} } = {}) {
  const paths = {
    home: box.home,
    claudeDir: box.claude,
    dataDir: box.data,
    dataRoot: box.data,
    configFile: box.configFile,
    otherConfigFiles: [],
  };
  const ctx = {
    sys: { ...realSystem, ...machine },
    claudeDir: box.claude,
    paths,
    config: { ...DEFAULTS, ...config },
  };
  const state = { ctx, passes: 0 };
  const pass = async () => ({ errors: [], ...(await runPass(++state.passes)) });
  const daemon = new Daemon(ctx, {}, pino({ enabled: false }), { programs: [], pass, settleOrigins: async () => {} });
  const running = daemon.run();
  onTestFinished(() => {
    daemon.stop();
    return running;
  });
  await expect.poll(() => state.passes).toBeGreaterThan(0);
  return state;
}

test.for([0, 4])('with %i watches to be had, the other lists are polled', async (allowed, { box }) => {
  const client = new Simulator(box.tasks);
  let given = 0;
  const watch = (...args) => {
    if (++given > allowed) throw Object.assign(new Error('no watches left'), { code: 'ENOSPC' });
    return fs.watch(...args);
  };
  for (const name of ['a', 'b']) client.create(name, 'x');
  const { ctx } = await start(box, { fs: { ...fs, watch } });
  client.create('c', 'x');
  await expect.poll(() => archivedTasks(box)).toHaveLength(3);
  for (const name of ['a', 'b', 'c']) client.finish(name);
  await expect.poll(() => archivedTasks(box)).toEqual(['a x completed', 'b x completed', 'c x completed']);
  expect(checkCapturers(ctx).daemon.polled).toBeGreaterThan(1);
});

test('capture and the schedule go on when the clock jumps either way', async ({ box }) => {
  const client = new Simulator(box.tasks);
  let offset = 0;
  const state = await start(box, { now: () => Date.now() + offset }, { config: { schedule: '0 0 1 1 *' } });
  offset = 800 * DAY;
  client.create('work', 'a');
  await expect.poll(() => [state.passes, archivedTasks(box)]).toEqual([2, ['work a pending']]);
  offset = -800 * DAY;
  client.finish('work');
  await expect.poll(() => archivedTasks(box)).toEqual(['work a completed']);
  await expect.poll(() => checkCapturers(state.ctx).daemon.nextPassAt).toBeLessThan(Date.now());
  offset = -400 * DAY;
  await expect.poll(() => state.passes).toBe(3);
});

test('a pass that goes on and on holds up no capture, and no other starts beside it', async ({ box }) => {
  let resolve;
  const promise = new Promise((finish) => {
    resolve = finish;
  });
  const state = await start(box, {}, { config: { schedule: '* * * * * *' }, runPass: () => promise });
  new Simulator(box.tasks).create('work', 'a');
  await expect.poll(() => archivedTasks(box)).toEqual(['work a pending']);
  await sleep(2500);
  expect(state.passes).toBe(1);
  resolve();
  await expect.poll(() => state.passes).toBeGreaterThan(1);
});
