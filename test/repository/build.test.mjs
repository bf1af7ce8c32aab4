import fs from 'node:fs';
import { expect } from 'vitest';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { preload } from '../support/package.mjs';
import { ROOT } from '../support/sandbox.mjs';

/** Runs a command, and returns the files that Node loaded for it. */
function filesLoadedBy(box, args) {
  const record = `${box.home}/loaded`;
  preload(box, `process.on('exit', () => fs.writeFileSync('${record}', Object.keys(require.cache).join('\\n')));`);
  expect(box.run(args, { input: JSON.stringify({ session_id: uuid('a') }) }).code).toBe(0);
  return fs.readFileSync(record, 'utf8');
}

test('the build is source text alone, and sets no flag of the engine', () => {
  const files = fs.readdirSync(`${ROOT}dist`).sort();
  expect(files).toEqual([
    'LICENSES.txt',
    'program.cjs',
    'run-hook.cjs',
    'run-session-start.cjs',
    'taskkeeper.1',
    'taskkeeper.cjs',
  ]);
  const tuned = files.filter((file) => /node:(v8|vm)\b/.test(fs.readFileSync(`${ROOT}dist/${file}`, 'utf8')));
  expect(tuned).toEqual([]);
});

test.for(['hook', 'status', 'list', 'search a', 'purge --dry-run'])(
  '%s loads no library it does not use',
  (line, { box }) => {
    box.list(uuid('a'), listOf('a'));
    box.config({ cleanupPeriodDays: 40 });
    const loaded = filesLoadedBy(box, line.split(' '));
    expect(loaded).toContain('node_modules/better-sqlite3/');
    expect(loaded).not.toMatch(/node_modules\/(croner|fs-extra|picomatch|pino|proper-lockfile|zod)\//);
  },
);

test('the hook, as the plugin runs it, reads its own entry and not that of the commands', ({ box }) => {
  const loaded = filesLoadedBy(box, ['--claude-dir', box.claude, 'hook']);
  expect(loaded.match(/(?<=\/dist\/)[\w-]+\.cjs/g)).toEqual(['taskkeeper.cjs', 'run-hook.cjs']);
});

test('the man page has every command of the help, with its options and examples', ({ box }) => {
  const page = fs.readFileSync(`${ROOT}dist/taskkeeper.1`, 'utf8').replaceAll('\\-', '-');
  const commands = box.run(['--help']).out.match(/(?<=^ {2})(?!taskkeeper|help)[a-z]+/gm);
  expect(commands.filter((name) => !page.includes(`.SS "taskkeeper ${name}`))).toEqual([]);
  expect(page).toMatch(/\.SS "taskkeeper service install[^"]*"\n.+\n/);
  expect(page).toMatch(/--older-than[\s\S]*\n {2}taskkeeper purge /);
});
