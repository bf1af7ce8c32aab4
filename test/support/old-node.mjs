import fs from 'node:fs';
import { expect } from 'vitest';
import { uuid } from './fixtures.mjs';
import { listOf } from './generate.mjs';

/** Expects commands and the start of a session to ask for a newer Node, the hook to be silent, and nothing to change. */
export function expectNodeRefusal(box) {
  const advice = expect.stringContaining('needs Node 26 or later');
  const input = JSON.stringify({ session_id: uuid('a') });
  box.list(uuid('a'), listOf('a'), 40);
  for (const line of ['status', 'purge --yes', 'daemon'])
    expect(box.run(line.split(' ')), line).toEqual({ code: 1, out: '', err: advice });
  expect(box.run(['hook'], { input })).toEqual({ code: 0, out: '', err: '' });
  const { code, out } = box.run(['session-start'], { input });
  expect([code, JSON.parse(out)]).toEqual([0, { systemMessage: advice }]);
  expect([box.names(), fs.existsSync(box.data)]).toEqual([[uuid('a')], false]);
}
