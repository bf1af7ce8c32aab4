import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { expectNodeRefusal } from '../support/old-node.mjs';
import { preload, runFrom } from '../support/package.mjs';
import { writeTree } from '../support/sandbox.mjs';

// The install suite has the same under real releases of Node.
test('a Node that is too old gets a sentence, and nothing is changed', ({ box }) => {
  preload(box, "Object.defineProperty(process.versions, 'node', { value: '25.9.0' });");
  expectNodeRefusal(box);
});

test('a driver that does not load is not taken for a damaged archive', ({ box }) => {
  runFrom(box, 'package');
  const dir = path.join(box.bin, '../../node_modules/better-sqlite3');
  fs.rmSync(dir, { recursive: true });
  writeTree(dir, { 'index.js': "module.exports = function () { throw new Error('invalid ELF header\\nmore'); };" });
  box.list(uuid('a'), listOf('a'), 40);
  const err = expect.stringMatching(
    /^error: Node \S+ cannot load .* \(invalid ELF header\): install taskkeeper again\.\n$/,
  );
  for (const line of ['status', 'doctor', 'purge --yes', 'setup --yes', 'daemon', 'daemon --once'])
    expect(box.run(line.split(' ')), line).toEqual({ code: 1, out: '', err });
  const input = JSON.stringify({ session_id: uuid('a') });
  expect(box.run(['hook'], { input })).toEqual({ code: 0, out: '', err: '' });
  for (const flag of ['--help', '--version']) expect(box.run([flag]), flag).toMatchObject({ code: 0, err: '' });
  expect([box.names(), fs.existsSync(box.data)]).toEqual([[uuid('a')], false]);
});
