import fs from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';

const linked = (link) => (box) => {
  link(box.archive, `${box.home}/link`);
  return 'link';
};

describe.each(['purge --save', 'report --to', 'export --format json --to'])('%s', (command) => {
  test.for([
    ['the archive', (box) => box.archive],
    ["the archive's WAL", (box) => `${box.archive}-wal`],
    ['a symbolic link to the archive', linked(fs.symlinkSync)],
    ['a hard link to the archive', linked(fs.linkSync)],
    ['a backup', (box) => box.json('export', '--to', 'backup.db').to],
    ['the config', (box) => box.configFile],
    ['a task', (box) => `${box.tasks}/old/1.json`],
    ["Claude Code's settings", (box) => `${box.claude}/settings.json`],
  ])('refuses %s', ([, target], { box }) => {
    box.list('old', listOf('a'), 40);
    box.json('archive');
    const args = [...command.split(' '), target(box)];
    const before = box.files('../..');
    expect(box.run(args)).toMatchObject({ code: 2, err: expect.stringContaining('nothing was written') });
    expect(box.files('../..')).toEqual(before);
  });
});
