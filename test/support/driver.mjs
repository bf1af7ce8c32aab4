import { expect } from 'vitest';
import { uuid } from './fixtures.mjs';
import { listOf } from './generate.mjs';

/** Expects one sentence that holds `advice` from each command that needs the archive, and the others to work. */
export function expectDriverRefusal(box, advice) {
  box.list(uuid('a'), listOf('a'), 40);
  for (const line of ['status', 'doctor', 'purge --yes', 'setup --yes', 'daemon', 'daemon --once']) {
    const { code, out, err } = box.run(line.split(' '));
    expect([code, out, err], line).toEqual([1, '', expect.stringMatching(/^error: Node \S+ cannot load .*\.\n$/)]);
    expect(err).toContain(advice);
  }
  expect(box.run(['hook'], { input: JSON.stringify({ session_id: uuid('a') }) })).toEqual({
    code: 0,
    out: '',
    err: '',
  });
  for (const flag of ['--help', '--version']) expect(box.run([flag]), flag).toMatchObject({ code: 0, err: '' });
  expect(box.names()).toEqual([uuid('a')]);
}
