import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { makeClaudeDir } from '../support/generate.mjs';
import { Simulator } from '../support/simulator.mjs';
import { damaged, listsIn } from '../support/whole.mjs';

test.for([
  ['purge --yes', 'tasks'],
  ['migrate --yes', 'todos'],
])('a system-call trace of %s shows the copies synced before the first rename or unlink', ([line, folder], { box }) => {
  makeClaudeDir(box.claude, { lists: 20, shells: 0, todos: 100 });
  const calls = 'trace=pwrite64,write,fsync,fdatasync,unlink,unlinkat,rmdir,rename,renameat,renameat2';
  const args = ['-f', '-y', '-s', '4096', '-o', 'trace', '-e', calls, box.node, box.bin, ...line.split(' ')];
  expect(spawnSync('strace', args, box.options()).status).toBe(0);
  const trace = fs.readFileSync(`${box.home}/trace`, 'utf8').split('\n');
  const removes = new RegExp(`^\\d+ +(unlink|rename)[^"]*"${box.claude}/${folder}/`);
  const removal = trace.findIndex((call) => removes.test(call));
  const log = trace.slice(0, removal).filter((call) => /^\d+ +\w+\(\d+<[^>]*archive\.db-wal>/.test(call));
  expect(removal).toBeGreaterThan(0);
  expect(log.join()).toContain('\\"subject\\"');
  expect(log.at(-1)).toMatch(/ f(data)?sync\(.* = 0$/);
});

// The home is copied onto a tmpfs of a set size, in a mount namespace of its own, and back afterwards.
const ON_SMALL_DISK = `
  mkdir small && mount -t tmpfs -o size=16m tmpfs small && cp -a .claude small/ || exit 99
  fallocate -l $(($(df -k --output=avail small | tail -1) - $1))k small/filler
  shift
  HOME=$PWD/small "$@"
  code=$?
  rm -rf .claude small/filler && cp -a small/. . || exit 99
  exit $code`;

test('on a full file system nothing is lost, and the job finishes once there is room', ({ box }) => {
  const codes = [0, 16, 64, 128, 400, 800, 1200, 1600, 2400, 8000].map((freeKib) => {
    for (const dir of ['.claude', '.local', 'small']) fs.rmSync(`${box.home}/${dir}`, { recursive: true, force: true });
    makeClaudeDir(box.claude, { lists: 1100, expired: 1 });
    const lists = listsIn(box);
    const args = [
      '--map-root-user',
      '--mount',
      'sh',
      '-c',
      ON_SMALL_DISK,
      'sh',
      freeKib,
      box.node,
      box.bin,
      'purge',
      '--yes',
    ];
    const { status, stderr } = spawnSync('unshare', args, box.options({ encoding: 'utf8' }));
    expect([status, stderr], `${freeKib} KiB free`).toEqual(
      status === 0 ? [0, ''] : [1, expect.stringMatching(/^error: Cannot use the archive/)],
    );
    expect(damaged(box, lists), `${freeKib} KiB free`).toEqual([]);
    box.json('purge', '--yes');
    expect([box.names(), damaged(box, lists)]).toEqual([[], []]);
    return status;
  });
  expect(new Set(codes)).toEqual(new Set([1, 0]));
});

test('without statx, as on WSL 1, a list keeps its generation and can be purged', ({ box }) => {
  const run = (line) =>
    box.shell(`strace -f -o /dev/null -e trace=statx -e inject=statx:error=ENOSYS "$TEST_NODE" "$TEST_BIN" ${line}`);
  for (const subject of ['a', 'b', 'c']) {
    new Simulator(box.tasks).create('work', subject);
    expect(run('archive').code).toBe(0);
  }
  expect([run('purge work --yes').code, box.names()]).toEqual([0, []]);
  expect(box.json('show', 'work')).toMatchObject({ otherGenerations: [], tasks: { length: 3 } });
});
