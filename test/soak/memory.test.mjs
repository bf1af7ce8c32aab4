import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';

test('180 MB of tasks pass through every output under a 128 MB heap', ({ box }) => {
  const large = (status) => ({ description: 'many words '.repeat(4100), status });
  box.list('one-large', listOf(...Array(3000).fill(large('completed'))));
  for (let list = 0; list < 200; list++) box.list(`small-${list}`, listOf(...Array(5).fill(large('pending'))));
  box.json('archive');
  box.list('uncaptured', listOf('a'));
  const whole = ['export --format json', 'export --format markdown', 'report --format html', 'search --json'];
  const others = [
    'export --to out --format files',
    'export --to out --format sqlite',
    'report',
    'report --format json',
    'report --format markdown',
  ];
  for (const line of [...whole, ...others]) {
    const { code, err } = box.shell(`taskkeeper ${line} | cat >printed`, {
      env: { NODE_OPTIONS: '--max-old-space-size=128' },
    });
    expect([code, err], line).toEqual([0, '']);
    expect(fs.statSync(`${box.home}/printed`).size, line).toBeGreaterThan(whole.includes(line) ? 180e6 : 10);
    fs.rmSync(`${box.home}/out`, { recursive: true, force: true });
  }
});
