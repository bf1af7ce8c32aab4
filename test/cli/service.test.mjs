import fs from 'node:fs';
import { describe, expect, onTestFinished } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { nodeFrom, runFrom, standIn } from '../support/package.mjs';

const unit = (box, ...flags) => box.json(...flags, 'service', 'print', '--platform', 'systemd');

test('the unit is taskkeeper.service for the default Claude directory, and has a suffix for others', ({ box }) => {
  expect(unit(box).file).toBe(`${box.home}/.config/systemd/user/taskkeeper.service`);
  expect(unit(box, '--claude-dir', '.claude-work').file).toMatch(/\/taskkeeper-claude-work-[0-9a-f]{8}\.service$/);
});

test('a path stays one word in a unit, and one with a newline is refused', ({ box }) => {
  expect(unit(box, '--claude-dir', 'a "b" 5% $HOME').text).toContain(`"${box.home}/a \\"b\\" 5%% $$HOME"`);
  const injected = ['--claude-dir', 'a\nExecStartPre=/bin/false', 'service', 'print'];
  expect(box.run(injected)).toMatchObject({ code: 1, out: '' });
});

test('the service gives Node the flags that keep the daemon small', ({ box }) => {
  expect(unit(box).text).toContain(`"${box.node}" "--max-semi-space-size=1" "--v8-pool-size=1" "${box.bin}"`);
});

test("Homebrew's Node is named by the path that outlives an upgrade", ({ box }) => {
  nodeFrom(box, 'brew/Cellar/node/24.1.0/bin');
  fs.mkdirSync(`${box.home}/brew/opt`);
  fs.symlinkSync('../Cellar/node/24.1.0', `${box.home}/brew/opt/node`);
  expect(unit(box).text).toContain(`ExecStart="${box.home}/brew/opt/node/bin/node"`);
});

test.for(['service', 'plugin'])('%s install refuses the npx cache', (command, { box }) => {
  runFrom(box, '.npm/_npx/0123/node_modules/taskkeeper');
  expect(box.run([command, 'install'])).toMatchObject({ code: 1, err: expect.stringContaining('npx cache') });
});

test.for(['node', 'bin'])('doctor finds a service whose %s has gone', (program, { box }) => {
  const { file, text } = box.json('service', 'print');
  fs.mkdirSync(file.replace(/[^/]*$/, ''), { recursive: true });
  fs.writeFileSync(file, text.replace(box[program], '/gone/program'));
  const { code, out } = box.run(['doctor']);
  expect([code, out]).toEqual([
    1,
    expect.stringMatching(/it runs \/gone\/program, which is gone.*Fix: taskkeeper service install/s),
  ]);
});

describe('against a stand-in for launchctl', () => {
  /** Its first bootstrap fails with error 5, as while an old job is still going. `kickstart` runs the plist's command. */
  const launchctl = (box, kickstart) =>
    standIn(
      box,
      'launchctl',
      `echo "$@" >>"$HOME/calls"
      case $1 in
        bootout) [ -f "$HOME/pid" ] || exit 3; kill "$(cat "$HOME/pid")"; rm "$HOME/pid"; sleep 1 ;;
        bootstrap) [ -f "$HOME/tried" ] || { : >"$HOME/tried"; exit 5; } ;;
        kickstart) ${kickstart} ;;
        print) echo "pid = $(cat "$HOME/pid")" ;;
      esac`,
    );
  const service = (box, command) => box.run(['--json', 'service', command, '--platform', 'launchd']);

  test('it installs in the order that launchd needs, again too, and uninstalls', async ({ box }) => {
    const words = `sed -n '/<array>/,/<\\/array>/{s/&gt;/>/g; s/&amp;/\\&/g; s|.*<string>\\(.*\\)</string>|\\1|p;}' "$HOME"/Library/LaunchAgents/*.plist`;
    launchctl(box, `set -f; IFS='\n'; $(set +f; ${words}) </dev/null >/dev/null 2>&1 & echo $! >"$HOME/pid"`);
    onTestFinished(() => fs.existsSync(`${box.home}/pid`) && process.kill(Number(fs.readFileSync(`${box.home}/pid`))));
    box.list('work', listOf('a'));
    const { file, pid } = JSON.parse(service(box, 'install').out);
    const domain = `gui/${process.getuid()}`;
    expect(
      fs
        .readFileSync(`${box.home}/calls`, 'utf8')
        .trim()
        .split('\n')
        .filter((call) => !call.startsWith('print')),
    ).toEqual([
      `bootout ${domain}/taskkeeper`,
      `bootout user/${process.getuid()}/taskkeeper`,
      `enable ${domain}/taskkeeper`,
      `bootstrap ${domain} ${file}`,
      `bootstrap ${domain} ${file}`,
      `kickstart ${domain}/taskkeeper`,
    ]);
    expect(JSON.parse(service(box, 'status').out)).toMatchObject({ running: true, pid, capture: 'working' });
    expect(JSON.parse(service(box, 'install').out).pid).not.toBe(pid);
    expect(JSON.parse(service(box, 'uninstall').out)).toEqual({
      removed: true,
      archive: box.archive,
      exposed: ['work'],
    });
    expect([fs.existsSync(file), fs.existsSync(box.archive), service(box, 'status').code]).toEqual([false, true, 1]);
  });

  test('a manager that reports success for a daemon that never starts is found out', async ({ box }) => {
    launchctl(box, ':');
    const { done } = box.start(['service', 'install', '--platform', 'launchd']);
    expect(await done).toMatchObject({ code: 1, err: expect.stringContaining('the daemon has not started') });
  });
});
