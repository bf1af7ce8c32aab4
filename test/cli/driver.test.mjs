// The install suite has the same under real releases of Node.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { expectDriverRefusal } from '../support/driver.mjs';
import { test } from '../support/fixtures.mjs';
import { preload, runFrom } from '../support/package.mjs';
import { writeTree } from '../support/sandbox.mjs';

/** Runs a copy of the package in which the driver is a package of this version and source. */
function withDriver(box, version, source) {
  runFrom(box, 'package');
  const dir = path.join(box.bin, '../../node_modules/better-sqlite3');
  fs.rmSync(dir, { recursive: true });
  writeTree(dir, { 'package.json': { version }, 'index.js': source });
}

test.for([
  ['20.20.2', 'install taskkeeper again under this Node, or use Node 22.14 or later'],
  ['22.12.0', 'use Node 22.14 or later'],
  ['23.5.0', 'use Node 24 or later'],
])('Node %s never loads a driver that would kill it', ([node, advice], { box }) => {
  withDriver(box, '13.2.0', "process.kill(process.pid, 'SIGKILL');");
  preload(box, `Object.defineProperties(process.versions, { node: { value: '${node}' }, napi: { value: '9' } });`);
  expectDriverRefusal(box, `(better-sqlite3 13.2.0): ${advice}.`);
});

test.for([
  ['was compiled against a different Node.js version using\nNODE_MODULE_VERSION 115', 'it was built for another Node'],
  ['Could not locate the bindings file. Tried:\n → build', 'its install script has not run'],
  ['invalid ELF header\nmore', 'invalid ELF header'],
])('a driver that fails with %j is not taken for a damaged archive', ([message, cause], { box }) => {
  withDriver(box, '12.11.1', `module.exports = function () { throw new Error(${JSON.stringify(message)}); };`);
  expectDriverRefusal(box, `(${cause}): install taskkeeper again under this Node.`);
  expect(fs.existsSync(box.data)).toBe(false);
});
