// Installs the package outside the checkout, under this Node and under each one named in OTHER_NODES.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, inject } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { ROOT } from '../support/sandbox.mjs';

const npmEnv = Object.fromEntries(
  Object.entries(inject('npmEnv')).filter(([name]) => !/^(npm_|VITEST|NODE_ENV)/.test(name)),
);
const NODES = [process.execPath, ...(npmEnv.OTHER_NODES?.split(':') ?? [])];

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

describe.each(NODES.map((node) => [execFileSync(node, ['-v'], { encoding: 'utf8' }).trim(), node]))(
  'on Node %s',
  (_, node) => {
    const onPath = (rest) => `${path.dirname(node)}:${rest}`;
    const npm = (cwd, ...args) =>
      execFileSync('npm', args, {
        cwd,
        env: { ...npmEnv, PATH: onPath(npmEnv.PATH) },
        encoding: 'utf8',
        stdio: 'pipe',
      });

    async function expectToWork(box, bin) {
      const run = (...args) =>
        spawnSync(bin, args, box.options({ env: { PATH: onPath(box.options().env.PATH) }, encoding: 'utf8' }));
      box.list('old', listOf('a'), 40);
      const before = box.files();
      expect([run('purge', '--yes'), box.names()]).toMatchObject([{ status: 0, stderr: '' }, []]);
      for (const line of ['restore old', 'config init', 'service print', 'report --format html', 'daemon --once']) {
        expect(run(...line.split(' ')), line).toMatchObject({ status: 0, stderr: '' });
      }
      expect(box.files()).toEqual(before);
      const daemon = await Object.assign(box, { node, bin }).daemon();
      daemon.kill();
      expect(await daemon.done).toMatchObject({ code: 0, err: '' });
    }

    test('from npm pack, globally', async ({ box }) => {
      const tarball = npm(ROOT, 'pack', '--pack-destination', box.home).trim().split('\n').at(-1);
      npm(box.home, 'install', '--global', '--prefix', `${box.home}/global`, `./${tarball}`);
      await expectToWork(box, `${box.home}/global/bin/taskkeeper`);
    });

    test('from a git URL', async ({ box }) => {
      fs.writeFileSync(`${box.home}/package.json`, '{}');
      npm(box.home, 'install', repository(box));
      await expectToWork(box, `${box.home}/node_modules/.bin/taskkeeper`);
    });
  },
);
