import fs from 'node:fs';
import { expect, test } from 'vitest';
import { backUp, writeBackup } from '../../../src/archive/db/backup-file.ts';
import { readTree } from '../../support/sandbox.mjs';
import { fixture, scratch } from '../archives.mjs';

test.for([
  ['is no database', () => 'x'.repeat(200)],
  [
    'has an index that disagrees with its table',
    () => Buffer.from(fixture(2).toString('latin1').replace('my-list', 'my-lisp'), 'latin1'),
  ],
])('a draft that %s does not replace the backup, and is removed', ([, bytes]) => {
  const dir = scratch();
  fs.writeFileSync(`${dir}/backup.db`, 'good');
  expect(() => writeBackup(`${dir}/backup.db`, (draft) => fs.writeFileSync(draft, bytes()))).toThrow();
  expect(readTree(dir)).toEqual({ 'backup.db': 'good' });
});

test('a backup is private, and takes the place of the remains of one that was cut short', () => {
  const dir = scratch();
  fs.writeFileSync(`${dir}/archive.db`, fixture(2));
  for (const ending of ['partial', 'partial-journal']) fs.writeFileSync(`${dir}/backup.db.${ending}`, 'half');
  backUp(`${dir}/archive.db`, `${dir}/backup.db`);
  expect([fs.readdirSync(dir), fs.statSync(`${dir}/backup.db`).mode & 0o777]).toEqual([
    ['archive.db', 'backup.db'],
    0o600,
  ]);
});

test('an archive that has gone is not backed up as an empty one', () => {
  const dir = scratch();
  expect(() => backUp(`${dir}/archive.db`, `${dir}/backup.db`)).toThrow();
  expect(fs.readdirSync(dir)).toEqual([]);
});
