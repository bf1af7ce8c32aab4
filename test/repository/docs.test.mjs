// Runs what the README, the docs and --help show.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { parseConfig } from '../../src/config/parse.ts';
import { test, uuid } from '../support/fixtures.mjs';
import { standIn } from '../support/package.mjs';
import { makeSample } from '../support/sample.mjs';
import { ROOT } from '../support/sandbox.mjs';

const read = (file) => fs.readFileSync(ROOT + file, 'utf8');
const PAGES = [
  'README.md',
  ...fs.readdirSync(`${ROOT}docs`).flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : [])),
];

const blocks = (language) =>
  PAGES.flatMap((page) =>
    [...read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, is, text]) =>
      is === language ? [[page, text]] : [],
    ),
  );

/** Refusals for want of what other suites have: a terminal, a service manager and the client. */
const NEEDS_MORE = /no terminal to ask on|user manager can be reached|claude is not on PATH|is not installed/;

// .ci/run and the install suite run the npm lines.
const commandsIn = (block) => block.split('\n').filter((line) => !/^(npm |#|$)/.test(line));
const WITH_COMMANDS = blocks('sh').filter(([, block]) => commandsIn(block).length > 0);

test.for(WITH_COMMANDS)('the commands in %s work (block %#)', ([, block], { box }) => {
  makeSample(box);
  for (const command of ['recover', 'purge']) box.json(command, '--yes');
  box.write({ [`sessions/${process.pid}.json`]: { pid: process.pid, sessionId: uuid('a'), cwd: box.home } });
  box.run(['hook'], { input: JSON.stringify({ session_id: uuid('a'), cwd: box.home }) });
  standIn(box, 'taskkeeper', `exec '${box.node}' '${box.bin}' "$@"`);
  const lines = commandsIn(block);
  const script = lines.map((line) => `{ ${line}\n} 2>&1; echo "[exit $?]"`).join('\n');
  const { stdout } = spawnSync('sh', ['-c', script], box.options({ encoding: 'utf8' }));
  const outputs = stdout.match(/.*?\[exit \d+\]/gs);
  expect(outputs).toHaveLength(lines.length);
  expect(
    outputs.filter(
      (output) => !output.endsWith('[exit 0]') && !(output.endsWith('[exit 1]') && NEEDS_MORE.test(output)),
    ),
  ).toEqual([]);
  expect(box.json('search', 'Retry-After').matches).not.toEqual([]);
});

test.for(blocks('console'))('the transcript in %s is what the product prints', ([, block], { box }) => {
  makeSample(box);
  const [line, ...output] = block.split('\n');
  expect(box.run(line.split(' ').slice(2), { env: { COLUMNS: '80' } }).out).toBe(output.join('\n'));
});

const uncommented = read('config/config.example.jsonc').replace(/\/\/ (?="\w+":| *[{\]])/g, '');

test.for([...blocks('jsonc'), ['the example file, uncommented', uncommented]])(
  'the config in %s is taken',
  ([, text], { box }) => {
    box.config(text);
    expect(box.run(['purge', '--dry-run']).code).toBe(0);
    expect(parseConfig(text).config).not.toEqual(parseConfig('').config);
  },
);

test.for(blocks('sql'))('the query in %s reads the archive', ([, sql], { box }) => {
  box.list('work', { note: 'hello' });
  box.json('archive');
  const db = new Database(box.archive);
  expect(db.prepare(sql).raw().all()).toEqual([['work', 1, 'note', Buffer.from('hello')]]);
  db.close();
});

test('every command is in the manual, and its --help has an example', ({ box }) => {
  const walk = (...words) => {
    const { out } = box.run([...words, '--help']);
    expect(out, words.join(' ')).toMatch(/\nExamples?:\n {2}taskkeeper /);
    const names = (out.slice(out.indexOf('\nOptions:')).match(/(?<=^ {2})(?!taskkeeper)[a-z]+/gm) ?? []).filter(
      (name) => name !== 'help',
    );
    for (const name of names) walk(...words, name);
    return names;
  };
  const commands = walk();
  expect(commands).toContain('purge');
  expect(commands.filter((name) => !read('docs/commands.md').includes(`\`${name}`))).toEqual([]);
});

test('each source file that the architecture names is there, and it names every command', () => {
  const page = read('docs/architecture.md');
  const sources = fs.readdirSync(`${ROOT}src`, { recursive: true }).map((file) => `/src/${file}`);
  const named = page.match(/(?<=`)[a-z/-]+\.ts(?=`)/g);
  expect(named.filter((name) => !sources.some((file) => file.endsWith(`/${name}`)))).toEqual([]);
  const commands = fs.readdirSync(`${ROOT}src/cli/commands`).map((file) => file.replace('.ts', ''));
  expect(commands.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
