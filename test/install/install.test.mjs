// Installs the package outside the checkout, and runs it under real releases of Node.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, inject } from 'vitest';
import { expectDriverRefusal } from '../support/driver.mjs';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { ROOT, scratchDir } from '../support/sandbox.mjs';
import { NODES, nodeOf } from './nodes.mjs';

const npmEnv = Object.fromEntries(
  Object.entries(inject('npmEnv')).filter(([name]) => !/^(npm_|VITEST|NODE_ENV)/.test(name)),
);

const firstOnPath = (release, rest) => `${path.dirname(nodeOf(release))}:${rest}`;

/** Runs the npm that comes with a release of Node, and returns what it prints. Throws where it fails. */
function npm(release, cwd, ...args) {
  // A driver that has to be compiled takes the headers that come with the release.
  const nodedir = path.join(nodeOf(release), '../..');
  const env = { ...npmEnv, PATH: firstOnPath(release, npmEnv.PATH), npm_config_nodedir: nodedir, JOBS: 'max' };
  return execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

/** Installs globally into a new prefix under `dir`, and returns the path of the command. */
function installGlobally(release, dir, ...args) {
  const prefix = `${dir}/global-${release}`;
  npm(release, dir, 'install', '--global', '--prefix', prefix, ...args);
  return `${prefix}/bin/taskkeeper`;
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

const under = (box, release, bin) => Object.assign(box, { node: nodeOf(release), bin });

async function expectToWork(box, release, bin) {
  const env = { PATH: firstOnPath(release, box.options().env.PATH) };
  const run = (...args) => spawnSync(bin, args, box.options({ env, encoding: 'utf8' }));
  box.list('old', listOf('a'), 40);
  const before = box.files();
  expect([run('purge', '--yes'), box.names()]).toMatchObject([{ status: 0, stderr: '' }, []]);
  const lines = ['restore old', 'config init', 'list o*', 'service print', 'report --format html', 'completion zsh'];
  for (const line of [...lines, 'daemon --once']) {
    expect(run(...line.split(' ')), line).toMatchObject({ status: 0, stderr: '' });
  }
  expect(box.files()).toEqual(before);
  const daemon = await under(box, release, bin).daemon();
  daemon.kill();
  expect(await daemon.done).toMatchObject({ code: 0, err: '' });
}

describe(`a tarball built on Node ${NODES.late20}`, () => {
  const dir = scratchDir();
  /** The command, by the release that installed it. Only the install under Node 20 may compile the driver. */
  const installedOn = {};
  beforeAll(() => {
    const tarball = npm(NODES.late20, ROOT, 'pack', '--pack-destination', dir).trim().split('\n').at(-1);
    for (const release of [NODES.late20, NODES.early22, NODES.latest24]) {
      installedOn[release] = installGlobally(release, dir, `./${tarball}`);
    }
  });
  afterAll(() => fs.rmSync(dir, { recursive: true }));

  test.for([
    [NODES.late20, NODES.late20],
    [NODES.late20, NODES.early20],
    [NODES.latest24, NODES.latest24],
  ])('installed on %s, works on %s', ([installer, runner], { box }) =>
    expectToWork(box, runner, installedOn[installer]),
  );

  test.for([
    [NODES.early22, NODES.early22, ': use Node 22.14 or later.'],
    [NODES.latest24, NODES.late20, ': install taskkeeper again under this Node, or use Node 22.14 or later.'],
    [NODES.late20, NODES.latest24, '(it was built for another Node): install taskkeeper again under this Node.'],
  ])('installed on %s, says on %s what to do', ([installer, runner, advice], { box }) => {
    expectDriverRefusal(under(box, runner, installedOn[installer]), advice);
  });
});

describe('a global install from a git URL', () => {
  test('works with --install-links', async ({ box }) => {
    const bin = installGlobally(NODES.latest24, box.home, '--install-links', repository(box));
    await expectToWork(box, NODES.latest24, bin);
  });

  test('refuses without that flag, names it, and does not stand in the way of the next try', ({ box }) => {
    const install = (...flags) => installGlobally(NODES.latest24, box.home, ...flags, url);
    const url = repository(box);
    expect(() => install()).toThrow('add --install-links');
    expect(under(box, NODES.latest24, install('--install-links')).run(['--version']).code).toBe(0);
  });
});
