import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect } from 'vitest';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript } from '../support/generate.mjs';

const MIB = 2 ** 20;

/** Runs a command with a heap of 150 MB and, on Linux, 1 GB in all, of which V8 reserves half for code. */
function capped(box, ...args) {
  const script = 'ulimit -d 1000000 && NODE_OPTIONS=--max-old-space-size=150 exec "$@"';
  const { status, stdout, stderr } = spawnSync(
    'sh',
    ['-c', script, 'sh', box.node, box.bin, ...args],
    box.options({ encoding: 'utf8' }),
  );
  return { code: status, out: stdout, err: stderr };
}

function sparse(file, size) {
  fs.mkdirSync(file.replace(/[^/]*$/, ''), { recursive: true });
  fs.writeFileSync(file, '');
  fs.truncateSync(file, size);
}

const times = (count, act) => Array.from({ length: count }, (_, index) => act(index));

test.for([
  ['16 MiB', (dir) => sparse(`${dir}/2.json`, 8192 * MIB)],
  ['256 MiB', (dir) => times(100, (index) => sparse(`${dir}/${index}.bin`, 15 * MIB))],
  [
    '100,000 files',
    (dir) => times(100_000, (index) => fs.linkSync(`${dir}/${index % 2 ? '.lock' : '1.json'}`, `${dir}/x${index}`)),
  ],
])('a list past the limit of %s is kept and reported, and the rest go', ([limit, grow], { box }) => {
  for (const name of ['big', 'small']) box.list(name, listOf('a'));
  grow(`${box.tasks}/big`);
  const result = capped(box, 'purge', '--older-than', '0d', '--yes');
  expect(result).toMatchObject({ code: 3, err: expect.stringContaining(`limit of ${limit}`) });
  expect(box.names()).toEqual(['big']);
});

test.for([
  ['settings', (box) => `${box.claude}/settings.json`, 'purge', 78],
  ['config', (box) => box.configFile, 'purge', 78],
  ['todo', (box) => `${box.claude}/todos/${uuid('a')}.json`, 'migrate', 3],
])('a %s file of 8 GiB is refused by name', ([, fileIn, command, code], { box }) => {
  box.list('work', listOf('a'));
  sparse(fileIn(box), 8192 * MIB);
  const result = capped(box, command, '--yes');
  expect(result).toMatchObject({ code, err: expect.stringContaining('limit of 16 MiB') });
  expect(result.err).toContain(fileIn(box));
});

test('a transcript with a line of 1.2 GB is read past it', ({ box }) => {
  const transcript = new Transcript(uuid('a'), '/app').create(1, 'before');
  const file = transcript.save(box.claude);
  fs.truncateSync(file, 1.2e9);
  fs.appendFileSync(file, `\n${transcript.create(2, 'after').rows.slice(-2).join('\n')}\n`);
  expect(capped(box, 'recover', '--yes').code).toBe(0);
  expect(subjects(box.json('show', uuid('a')).tasks)).toEqual(['before', 'after']);
});
