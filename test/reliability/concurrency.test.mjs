import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { makeClaudeDir } from '../support/generate.mjs';
import { Simulator } from '../support/simulator.mjs';
import { damaged, listsIn } from '../support/whole.mjs';

const SEEDS = Array.from({ length: inject('long') ? 15 : 1 }, (_, index) => index + 1);

test.for(SEEDS)(
  'two purges, the daemon, a burst of hooks and a writer run at once (seed %i)',
  async (seed, { box }) => {
    const client = new Simulator(box.tasks);
    makeClaudeDir(box.claude, { lists: 600, expired: 1, seed });
    const lists = listsIn(box);
    const daemon = box.daemon();
    const others = [1, 2].map(() => box.start(['purge', '--yes']));
    for (let id = 1; id <= 10; id++) {
      client.create('busy', `task ${id}`);
      client.update('busy', id, { status: 'completed' });
      const hook = box.start(['hook'], { env: { CLAUDE_CODE_TASK_LIST_ID: 'busy' } });
      hook.stdin.end(JSON.stringify({ session_id: uuid('a') }));
      others.push(hook);
      await sleep(10 * seed);
    }
    await daemon;
    for (const { done } of others) expect(await done).toMatchObject({ code: 0, err: '' });
    client.wipe('busy');

    expect([box.names(), damaged(box, lists)]).toEqual([['busy'], []]);
    await expect.poll(() => archivedTasks(box).filter((row) => /^busy .* completed wiped$/.test(row))).toHaveLength(10);
    const odd = box
      .json('list')
      .lists.filter(({ generations, left }) => generations !== 1 || (left && left.by !== 'taskkeeper'));
    expect(odd).toEqual([]);
    expect(box.log()).not.toMatch(/"level":"(warn|error)"/);
  },
);
