import { spawnSync } from 'node:child_process';
import os from 'node:os';
import { expect, test } from 'vitest';
import { cleanEnv } from '../support/sandbox.mjs';

const real = os.userInfo().homedir;

test('a test sees neither the real home, nor a variable that leads to it, nor the service manager', () => {
  expect(os.homedir()).not.toBe(real);
  expect(Object.keys(process.env).filter((name) => /^(XDG_|CLAUDE|TASKKEEPER|DBUS|ANTHROPIC)/.test(name))).toEqual([]);
  expect(spawnSync('sh', ['-c', 'command -v systemctl'], { encoding: 'utf8' }).stdout).toMatch('test/support/bin');
});

test.each([real, '/', `${real}/.claude/x`, `${real}/.config`])('%s is refused as a home', (home) => {
  expect(() => cleanEnv(home)).toThrow('overlaps the real home');
});
