import fs from 'node:fs';
import { expect } from 'vitest';

/** Of the many writes of pages, only every so many is a step. */
const STEPS = { pwrite64: 25, fsync: 1, fdatasync: 1, rename: 1, unlink: 1, ftruncate: 1 };

/** Runs a command again and again from the same data directory, killed at each step in turn, and `check` after each. */
export function killAtEveryStep(box, line, check) {
  const original = `${box.home}/original`;
  fs.cpSync(box.data, original, { recursive: true });
  fs.mkdirSync(`${box.home}/tmp`);
  let kills = 0;
  for (const [call, stride] of Object.entries(STEPS)) {
    for (let nth = 1, killed = true; killed; nth += stride) {
      fs.rmSync(box.data, { recursive: true });
      fs.cpSync(original, box.data, { recursive: true });
      const strace = `strace -o /dev/null -e trace=${call} -e inject=${call}:signal=KILL:when=${nth}`;
      killed = box
        .shell(`${strace} "$TEST_NODE" "$TEST_BIN" ${line}; echo $?`, { env: { TMPDIR: `${box.home}/tmp` } })
        .out.endsWith('137\n');
      kills += Number(killed);
      check(`killed at ${call} ${nth}`);
    }
  }
  expect(kills).toBeGreaterThan(10);
}
