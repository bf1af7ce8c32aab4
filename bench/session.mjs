import { randomUUID } from 'node:crypto';
import { makeClaudeDir } from '../test/support/generate.mjs';
import { NODE, RUNS, race, ratio, SEED, taskkeeper, withDirectory } from './measure.mjs';

/** What runs at the start of a session or in a prompt, with 500 lists on disk and 20,000 in the archive. */
export async function session() {
  await withDirectory({ lists: 19_500, expired: 1 }, async (box) => {
    box.json('purge', '--yes');
    makeClaudeDir(box.claude, { lists: 500, expired: 0, seed: SEED + 1 });
    await box.daemon();
    const input = JSON.stringify({ session_id: randomUUID(), cwd: box.home, source: 'startup' });
    const commands = {
      offer: taskkeeper(box, 'session-start'),
      short: taskkeeper(box, 'status', '--short'),
      node: NODE,
    };
    const times = race(box, commands, { input, runs: 4 * RUNS });
    ratio('the offer, 20,000 lists in the archive', times.offer, '`node -e 0`', times.node, 2.5);
    ratio('`status --short`, the same', times.short, '`node -e 0`', times.node, 3);
  });
}
