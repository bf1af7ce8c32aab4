import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test } from '../support/fixtures.mjs';
import { dropRoot, nodeFrom, runFrom } from '../support/package.mjs';
import { ROOT } from '../support/sandbox.mjs';

/** `task` writes one and waits for the archive to have it. */
const PRELUDE = `
  node=$1 bin=$2 claude=$3
  tk() { "$node" "$bin" --claude-dir "$claude" "$@"; }
  pid() { systemctl --user show --property=MainPID --value "$unit"; }
  task() {
    mkdir -p "$claude/tasks/$1"
    echo "{\\"subject\\":\\"$2\\"}" >"$claude/tasks/$1/1.json"
    until tk search --json "$2" | grep -q '"total":1'; do sleep 0.1; done
  }`;

/** Runs a shell script under a private user manager, and returns the lines that it prints. */
function underManager(box, claude, script) {
  expect(process.getuid(), 'the private manager has to be started as root').toBe(0);
  const unit = box.json('--claude-dir', claude, 'service', 'print').file.split('/').at(-1);
  spawnSync('chown', ['-R', '65534:65534', box.home]);
  const command = ['bash', '-euc', `unit=${unit}\n${PRELUDE}\n${script}`, 'script', box.node, box.bin, claude];
  const options = { encoding: 'utf8', env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' } };
  const { status, stdout, stderr } = spawnSync(
    'bash',
    [`${ROOT}test/systemd/user-manager.sh`, box.home, unit, ...command],
    options,
  );
  expect(status, stdout + stderr).toBe(0);
  return stdout.trim().split('\n');
}

test.for([
  ['plain paths', 'package', '.claude'],
  ['spaces, % and $ in its paths', 'my 100% $HOME', 'work %h $USER/claude'],
  ['an apostrophe in the path of Node', "it's", '.claude'],
])('with %s it installs, captures, comes back after SIGKILL and uninstalls', ([, folder, claude], { box }) => {
  runFrom(box, folder);
  nodeFrom(box, folder);
  const lines = underManager(
    box,
    `${box.home}/${claude}`,
    `tk service install >&2
    tk service install --json >&2
    task one first
    systemctl --user is-enabled "$unit"

    killed=$(pid)
    kill -KILL "$killed"
    until [ "$(pid)" != 0 ] && [ "$(pid)" != "$killed" ]; do sleep 0.1; done
    task two second
    systemctl --user reload "$unit"
    until grep -q reloaded .local/share/taskkeeper/*/daemon.log; do sleep 0.1; done
    tk service status >&2
    tk status | sed -n 1p

    tk service uninstall --json
    systemctl --user show --property=LoadState,ActiveState "$unit"
    find .config/systemd -name '*.service' | wc -l
    tk status | sed -n 1p`,
  );
  expect(lines).toEqual([
    'enabled',
    'Protected.',
    expect.stringMatching(/"removed":true,"archive":".*archive.db","exposed":\["one","two"\]/),
    'LoadState=not-found',
    'ActiveState=inactive',
    '0',
    'NOT PROTECTED: the daemon is down.',
  ]);
});

test('the template works when it is installed by hand, and a bad config is not restarted', ({ box }) => {
  dropRoot(box);
  fs.mkdirSync(`${box.home}/.local/bin`, { recursive: true });
  for (const [name, target] of Object.entries({ taskkeeper: box.bin, node: box.node })) {
    fs.symlinkSync(target, `${box.home}/.local/bin/${name}`);
  }
  fs.cpSync(`${ROOT}systemd/taskkeeper.service`, `${box.home}/.config/systemd/user/taskkeeper.service`);
  const lines = underManager(
    box,
    box.claude,
    `systemctl --user daemon-reload
    systemctl --user enable --now taskkeeper
    task one first
    mkdir .config/taskkeeper
    echo '{' >.config/taskkeeper/config.json
    systemctl --user restart taskkeeper
    until systemctl --user is-failed --quiet taskkeeper; do sleep 0.1; done
    systemctl --user show --property=ExecMainStatus,NRestarts taskkeeper | sort`,
  );
  expect([lines, archivedTasks(box)]).toEqual([['ExecMainStatus=78', 'NRestarts=0'], ['one first pending']]);
});

test('the service lives through an upgrade of the package, and of Node by nvm', ({ box }) => {
  const prefix = 'nvm/v1.0.0';
  runFrom(box, `${prefix}/lib/node_modules/taskkeeper`);
  nodeFrom(box, `${prefix}/bin`);
  const lines = underManager(
    box,
    box.claude,
    `restarted() { until [ "$(pid)" != 0 ] && [ "$(pid)" != "$1" ]; do sleep 0.1; done; }
    tk service install >&2
    task one first

    before=$(pid)
    cp "$bin" new && mv new "$bin"
    restarted "$before"
    task two second

    before=$(pid)
    cp -a nvm/v1.0.0 nvm/v2.0.0 && rm -r nvm/v1.0.0
    node=\${node/v1.0.0/v2.0.0} bin=\${bin/v1.0.0/v2.0.0}
    restarted "$before"
    task three third
    until tk status --check >&2; do sleep 0.2; done
    readlink "/proc/$(pid)/exe"`,
  );
  expect(lines).toEqual([`${box.home}/nvm/v2.0.0/bin/node`]);
});
