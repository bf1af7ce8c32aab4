import fs from 'node:fs';
import { expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { nodeFrom, runFrom, standInClient, standInManager } from '../support/package.mjs';
import { writeTree } from '../support/sandbox.mjs';

const link = (box, from, to) => {
  fs.mkdirSync(`${box.home}/${from}`.replace(/[^/]*$/, ''), { recursive: true });
  fs.rmSync(`${box.home}/${from}`, { force: true });
  fs.symlinkSync(`${box.home}/${to}`, `${box.home}/${from}`);
};

/** Each installs one version, and returns the folder that goes with it. */
const LAYOUTS = {
  nvm(box, version) {
    const prefix = `my nvm/versions/node/v${version}`;
    nodeFrom(box, `${prefix}/bin`);
    runFrom(box, `${prefix}/lib/node_modules/taskkeeper`);
    return prefix;
  },
  Homebrew(box, version) {
    nodeFrom(box, `brew/Cellar/node/${version}/bin`);
    link(box, 'brew/opt/node', `brew/Cellar/node/${version}`);
    return `brew/Cellar/node/${version}`;
  },
  pnpm(box, version) {
    const store = `pnpm/global/5/.pnpm/taskkeeper@${version}`;
    runFrom(box, `${store}/node_modules/taskkeeper`);
    link(box, 'pnpm/global/5/node_modules/taskkeeper', `${store}/node_modules/taskkeeper`);
    return store;
  },
};

test.for(Object.entries(LAYOUTS))(
  'the service and the plugin live through an upgrade by %s',
  async ([, install], { box }) => {
    standInClient(box);
    standInManager(box);
    const old = install(box, '1.0.0');
    for (const part of ['service', 'plugin']) box.json(part, 'install');
    await expect.poll(() => box.passes()).toBe(1);
    install(box, '2.0.0');
    fs.rmSync(`${box.home}/${old}`, { recursive: true });
    await expect.poll(() => box.log()).toContain('must start again');

    box.list(uuid('a'), listOf('by the hook'));
    box.shell(`'${box.data}/plugin/bin/taskkeeper-plugin' hook`, { input: JSON.stringify({ session_id: uuid('a') }) });
    expect(archivedTasks(box)).toEqual([`${uuid('a')} by the hook pending`]);
    box.shell('systemctl --user restart taskkeeper');
    await expect.poll(() => box.passes()).toBe(2);
    expect(box.json('doctor').findings.map(({ check }) => check)).toEqual(['task-tools']);
  },
);

test('a newer taskkeeper rewrites what an earlier one installed, and only for its own paths', async ({ box }) => {
  standInClient(box);
  standInManager(box);
  const { file, pid } = box.json('service', 'install');
  box.json('plugin', 'install');
  const files = [file, `${box.data}/plugin/bin/taskkeeper-plugin`];
  const texts = () => files.map((one) => fs.readFileSync(one, 'utf8'));
  const current = texts();
  // A job of the daemon's brings the plugin up to date as it ends.
  await expect.poll(() => [box.passes(), box.shell(`pgrep -P ${pid}`).out]).toEqual([1, '']);
  for (const [at, one] of files.entries())
    fs.writeFileSync(one, current[at].replace(/Version [\d.]+/, 'Version 0.0.9'));

  writeTree(box.home, { 'other.json': {} });
  expect(box.run(['--config', 'other.json', 'archive']).err).toBe('');
  expect(box.run(['archive']).err).toBe('Brought the installed plugin and service up to date.\n');
  expect(texts()).toEqual(current);
  expect(box.json('service', 'status').pid).not.toBe(pid);
});
