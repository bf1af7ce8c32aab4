import { describe, expect, test } from 'vitest';
import { pinnedNames } from '../../../src/archive/notes/marks.ts';
import { runsSince } from '../../../src/archive/notes/runs.ts';
import { generationsOf } from '../../../src/archive/read/generations.ts';
import { tasksOf } from '../../../src/archive/read/tasks.ts';
import { fixture, HOME, newArchive } from '../archives.mjs';

describe.each([1, 2])('an archive that is migrated from format %i', (format) => {
  test('has the schema of a new one', () => {
    const schemaOf = (archive) => archive.rows('type, name, sql', 'sqlite_master ORDER BY name');
    expect(schemaOf(newArchive(fixture(format)))).toEqual(schemaOf(newArchive()));
  });

  test('keeps its pins and its runs', () => {
    const archive = newArchive(fixture(format));
    const runs = runsSince(archive, 0).map(({ id, job, events }) => `${id} ${job} ${events.length}`);
    expect([[...pinnedNames(archive)], runs]).toEqual([['my-list'], ['1 pass 7', '2 forget 1', '3 forget 1']]);
  });
});

test('an archive of format 2 keeps its dismissals, carried tasks and assignments', () => {
  const archive = newArchive(fixture(2));
  const names = ['5947ab53-9bae-48e0-906e-10a8cdfdb82d', '7abc13e9-69cf-4e96-aeb2-b1ed9a88e9a7', 'next'];
  const lists = names.map((name) => generationsOf(archive, name)[0]);
  const [dismissed, source, next] = lists.map(({ id }) => tasksOf(archive, id));
  expect([dismissed, source, next].map((tasks) => tasks.map(({ closed }) => closed ?? '-').join(' '))).toEqual([
    '- dismissed',
    '- moved moved',
    '- - -',
  ]);
  expect(next.map(({ carriedFrom }) => carriedFrom)).toEqual([undefined, source[1].uid, source[2].uid]);
  expect(lists[2]).toMatchObject({ projects: [`${HOME}/code/app`], assignedAt: expect.any(Number) });
});
