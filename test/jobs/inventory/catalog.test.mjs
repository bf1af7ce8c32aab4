import { expect } from 'vitest';
import { MIGRATIONS } from '../../../src/archive/db/schema.ts';
import { setPinned } from '../../../src/archive/notes/marks.ts';
import { heartbeatFile, readHeartbeat } from '../../../src/jobs/health/heartbeat.ts';
import { readStatus } from '../../../src/jobs/queries/status.ts';
import { planPurge } from '../../../src/jobs/retention/purge.ts';
import { test } from '../../support/fixtures.mjs';
import { listOf } from '../../support/generate.mjs';
import { DAY, writeTree } from '../../support/sandbox.mjs';

function runDaemon(world, fields = {}) {
  const heartbeat = {
    pid: 7,
    claudeDir: world.claude,
    startedAt: 0,
    capturedAt: Date.now(),
    stopped: false,
    polled: 0,
    format: MIGRATIONS.length,
  };
  world.pids.add(7);
  writeTree('/', { [heartbeatFile(world.ctx.paths.dataDir)]: { ...heartbeat, ...fields } }, 0, world.disk);
}

test('a pointer keeps its target however many lists lie between them, and each list is counted once', async ({
  world,
}) => {
  world.list('a-target', listOf('kept'), 40);
  for (let index = 0; index < 1100; index++) world.list(`list-${index}`, { '.highwatermark': '1' }, index % 2 ? 40 : 1);
  world.list('session-12345678', { '.session-list': 'a-target' }, 1);
  world.list('z-gone', listOf('archived'));
  await world.capture();
  world.disk.rmSync(`${world.tasks}/z-gone`, { recursive: true });

  const entries = world.entries();
  expect([entries.length, new Set(entries.map(({ name }) => name)).size]).toEqual([1103, 1103]);
  const fates = new Map(entries.flatMap(({ name, fate }) => (fate ? [[name, fate.reason.code]] : [])));
  expect(fates.get('a-target')).toBe('pointer-target');
  expect(new Map(planPurge(world.ctx).lists.map(({ list, reason }) => [list.name, reason.code]))).toEqual(fates);
  const { lists, expiring } = readStatus(world.ctx);
  expect([lists.total, expiring.length]).toEqual([1102, 551]);
});

test('status finds the one list that the archive lacks, and the pinned one that no pass has refreshed', async ({
  world,
}) => {
  for (const name of ['late', 'pinned', 'other']) world.list(name, listOf('a'), 2);
  await world.capture();
  setPinned(world.ctx.archive, 'pinned', true, Date.now());
  world.client.create('late', 'missed');
  world.advance(DAY);
  runDaemon(world);
  expect(readStatus(world.ctx).protection.problems.map(({ cause }) => cause)).toEqual([
    'the archive lacks changes to late',
    expect.stringContaining('nothing keeps pinned from'),
  ]);
});

test.for([{ pid: 0 }, { pid: '7' }, { claudeDir: undefined }, { capturedAt: 'now' }, { captureError: null }])(
  'a heartbeat with %j is none',
  (fields, { world }) => {
    const read = () => readHeartbeat(world.ctx.sys, world.ctx.paths.dataDir)?.running;
    runDaemon(world);
    expect(read()).toBe(true);
    runDaemon(world, fields);
    expect(read()).toBeUndefined();
  },
);
