// Installs the package outside the checkout, and runs it under real releases of Node.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, inject } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { expectNodeRefusal } from '../support/old-node.mjs';
import { ROOT, scratchDir } from '../support/sandbox.mjs';
import { NODES, nodeOf } from './nodes.mjs';

const npmEnv = Object.fromEntries(
  Object.entries(inject('npmEnv')).filter(([name]) => !/^(npm_|VITEST|NODE_ENV)/.test(name)),
);

/** Runs npm, and returns what it prints. Throws where it fails. */
const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, env: npmEnv, encoding: 'utf8', stdio: 'pipe' });

/** Installs globally into a new prefix under `dir`, and returns the path of the command. */
function installGlobally(dir, ...args) {
  npm(dir, 'install', '--global', '--prefix', `${dir}/global`, ...args);
  return `${dir}/global/bin/taskkeeper`;
}

/** Commits the working tree to a new repository in a sandbox, and returns its URL. */
function repository(box) {
  const dir = `${box.home}/repository`;
  const files = execFileSync('git', ['ls-files', '-zco', '--exclude-standard'], {
    cwd: ROOT,
    env: npmEnv,
    encoding: 'utf8',
  });
  for (const file of files.split('\0').filter((name) => name && fs.existsSync(ROOT + name)))
    fs.cpSync(ROOT + file, `${dir}/${file}`);
  const script = 'git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test';
  execFileSync('sh', ['-c', script], box.options({ cwd: dir }));
  return `git+file://${dir}`;
}

async function expectToWork(box, bin, node = process.execPath) {
  const env = { PATH: `${path.dirname(node)}:${box.options().env.PATH}` };
  const run = (...args) => spawnSync(bin, args, box.options({ env, encoding: 'utf8' }));
  box.list('old', listOf('a'), 40);
  const before = box.files();
  expect([run('purge', '--yes'), box.names()]).toMatchObject([{ status: 0, stderr: '' }, []]);
  const lines = ['restore old', 'config init', 'list o*', 'service print', 'report --format html', 'completion zsh'];
  for (const line of [...lines, 'daemon --once']) {
    expect(run(...line.split(' ')), line).toMatchObject({ status: 0, stderr: '' });
  }
  expect(box.files()).toEqual(before);
  const daemon = await Object.assign(box, { node, bin }).daemon();
  daemon.kill();
  expect(await daemon.done).toMatchObject({ code: 0, err: '' });
}

describe('a tarball', () => {
  const dir = scratchDir();
  let bin;
  beforeAll(() => {
    const tarball = npm(ROOT, 'pack', '--pack-destination', dir).trim().split('\n').at(-1);
    bin = installGlobally(dir, `./${tarball}`);
  });
  afterAll(() => fs.rmSync(dir, { recursive: true }));

  test('works on the Node that installed it', ({ box }) => expectToWork(box, bin));

  test(`works on Node ${NODES.earliest}`, ({ box }) => expectToWork(box, bin, nodeOf(NODES.earliest)));

  test.for(NODES.old)('says on Node %s what to do', (release, { box }) => {
    expectNodeRefusal(Object.assign(box, { node: nodeOf(release), bin }));
  });
});

describe('a global install from a git URL', () => {
  test('works with --install-links', ({ box }) =>
    expectToWork(box, installGlobally(box.home, '--install-links', repository(box))));

  test('refuses without that flag, names it, and does not stand in the way of the next try', ({ box }) => {
    const url = repository(box);
    const install = (...flags) => installGlobally(box.home, ...flags, url);
    expect(() => install()).toThrow('add --install-links');
    expect(Object.assign(box, { bin: install('--install-links') }).run(['--version']).code).toBe(0);
  });
});
