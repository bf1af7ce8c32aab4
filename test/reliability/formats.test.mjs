// Each fixture is an archive that a release wrote. It is never regenerated, and every later release must open it whole.
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { describe, expect } from 'vitest';
import { MIGRATIONS } from '../../src/archive/db/schema.ts';
import { byName, test } from '../support/fixtures.mjs';
import { Transcript } from '../support/generate.mjs';
import { ROOT, readTree } from '../support/sandbox.mjs';

const RECOVERED = 'cb148ebb-f1db-487c-84ee-4cdcd0c3ec04';
/** A tombstone holds for what was made before it. */
const BEFORE_FIXTURES = Date.parse('2026-12-31');

const RELEASED = fs.readdirSync(`${ROOT}test/fixtures`).flatMap((file) => /^format-(\d+)\.db$/.exec(file)?.[1] ?? []);

describe.each(RELEASED)('an archive of format %s', (format) => {
  const fixture = `${ROOT}test/fixtures/format-${format}`;
  const open = (box) => fs.cpSync(`${fixture}.db`, box.archive);

  test('gives every list, task, change and byte that it gave when it was written', ({ box }) => {
    open(box);
    const { files, lists } = JSON.parse(fs.readFileSync(`${fixture}.json`, 'utf8').replaceAll('"~/', `"${box.home}/`));
    box.json('export', '--format', 'files', '--to', 'out');
    expect(readTree(`${box.home}/out`)).toEqual(files);
    for (const [name, shown] of Object.entries(lists)) expect(box.json('show', name, '--history')).toMatchObject(shown);
  });

  test('keeps its pins, tombstones and reports, and can be restored from and added to', ({ box }) => {
    open(box);
    new Transcript(RECOVERED, '/app', BEFORE_FIXTURES)
      .create(2, 'Drop the fetch polyfill')
      .create(3, 'New')
      .save(box.claude);
    expect(box.json('recover', '--yes').tasks).toBe(1);
    for (const name of ['my-list', 'odd']) box.json('restore', name);
    expect(byName(box.json('purge', '--older-than', '0d', '--yes').lists, ({ code }) => code)).toEqual({
      'my-list': 'pinned',
      odd: 'older-than',
    });
    expect(box.json('report', '--since', '100y').totals).toMatchObject({ archived: 6, migrated: 1, forgotten: 2 });
    expect(box.json('doctor').findings.map(({ check }) => check)).not.toContain('archive');
  });
});

test.for(RELEASED)('the steps up to format %s make the tables that its release wrote', (format, { box }) => {
  const schemaOf = (db) =>
    db
      .prepare('SELECT sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY name')
      .pluck()
      .all()
      .map((sql) => sql.replace(/\s+/g, ' '));
  fs.cpSync(`${ROOT}test/fixtures/format-${format}.db`, box.archive);
  const [released, built] = [new Database(box.archive), new Database(':memory:')];
  built.exec(MIGRATIONS.slice(0, Number(format)).join(''));
  expect(schemaOf(built)).toEqual(schemaOf(released));
  for (const db of [released, built]) db.close();
});
