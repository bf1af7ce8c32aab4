import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { makeClaudeDir, randomSource } from '../support/generate.mjs';
import { SEED } from '../support/properties.mjs';
import { damaged, listsIn } from '../support/whole.mjs';

const KILLS = inject('long') ? 1000 : 12;

test(`${KILLS} SIGKILLs at random moments lose nothing, and the next run finishes the job`, async ({ box }) => {
  const { next, pick } = randomSource(SEED);
  let [kills, midway, span] = [0, 0, 0];
  for (let seed = 0; kills < KILLS; seed++) {
    for (const dir of [box.claude, box.data]) fs.rmSync(dir, { recursive: true, force: true });
    makeClaudeDir(box.claude, { lists: 40, expired: 1, shells: 0.5, seed });
    const lists = listsIn(box);
    const args = pick([
      ['purge', '--yes'],
      ['daemon', '--once'],
    ]);

    // A first run is killed at any moment, and a second, which has to recover, soon after its first rename.
    for (const early of seed === 0 ? [] : [true, false]) {
      const child = box.start(args);
      const kill = async (within) => child.kill(await sleep(next() * within, 'SIGKILL'));
      const watcher = fs.watch(box.tasks).once('change', () => early || kill(40 * next()));
      if (early) void kill(span);
      const { code } = await child.done;
      watcher.close();
      kills += Number(code === 'SIGKILL');
      midway += Number(box.names().includes('.taskkeeper'));
      expect(damaged(box, lists), `seed ${seed}`).toEqual([]);
    }
    const start = performance.now();
    box.json(...args);
    span ||= performance.now() - start;
    expect([box.names(), damaged(box, lists)], `seed ${seed}`).toEqual([[], []]);
  }
  expect(midway, 'kills that fell inside a removal').toBeGreaterThan(KILLS / 20);
});
