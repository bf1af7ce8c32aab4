import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { ROOT } from '../support/sandbox.mjs';

const ODD = 'a <b> & "c" 5% $d';
const printed = (box, platform) => box.json('--claude-dir', ODD, 'service', 'print', '--platform', platform).text;
const template = (file) => fs.readFileSync(ROOT + file, 'utf8');

test('systemd-analyze accepts the template and a written unit, and would refuse a misspelt key', ({ box }) => {
  const accepts = (text) => {
    fs.writeFileSync(`${box.home}/taskkeeper.service`, text);
    const args = ['--user', 'verify', '--recursive-errors=no', './taskkeeper.service'];
    return spawnSync('systemd-analyze', args, box.options({ env: { XDG_RUNTIME_DIR: box.home } })).status === 0;
  };
  const unit = printed(box, 'systemd');
  const misspelt = unit.replace('RestartSec', 'RestartSex');
  expect([template('systemd/taskkeeper.service'), unit, misspelt].map(accepts)).toEqual([true, true, false]);
});

describe("Python's plistlib reads", () => {
  /** The keys of launchd.plist(5) that are used, with their types there. */
  const common = {
    Label: expect.any(String),
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ExitTimeOut: 30,
    EnvironmentVariables: { PATH: expect.any(String) },
    ProcessType: 'Interactive',
    Umask: 0o077,
  };
  const parsed = (box, input) => {
    const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
    return JSON.parse(spawnSync('python3', ['-c', script], box.options({ input })).stdout);
  };

  test('the template', ({ box }) => {
    expect(parsed(box, template('launchd/taskkeeper.plist'))).toEqual({
      ...common,
      ProgramArguments: ['/usr/bin/env', 'taskkeeper', 'daemon'],
    });
  });

  test('a written agent, with its paths intact', ({ box }) => {
    expect(parsed(box, printed(box, 'launchd'))).toEqual({
      ...common,
      ProgramArguments: expect.arrayContaining([
        expect.stringContaining(box.node),
        expect.stringContaining(box.bin),
        `${box.home}/${ODD}`,
        'daemon',
      ]),
    });
  });
});
