// Which tombstones the jobs write when they erase, and so what other archives lose.
import { describe, expect } from 'vitest';
import { applyTombstones, listsOwingErasure } from '../../../src/archive/erase/apply-tombstones.ts';
import { eraseTask } from '../../../src/archive/erase/erase.ts';
import { mergeSharedNotes } from '../../../src/archive/merge/merge-notes.ts';
import { setPinned } from '../../../src/archive/notes/marks.ts';
import {
  addTombstone,
  askedTombstones,
  markScrubbed,
  needsScrub,
  pendingTombstones,
  tombstonesFor,
} from '../../../src/archive/notes/tombstones.ts';
import { markTasksCarried } from '../../../src/archive/rows/identity.ts';
import { addVersion, fileNamed } from '../../../src/archive/rows/versions.ts';
import { applyErasures, eraseWithList } from '../../../src/jobs/erasure/apply-erasures.ts';
import { eraseForgotten, eraseOwed } from '../../../src/jobs/erasure/erase-forgotten.ts';
import { planForgetTask } from '../../../src/jobs/erasure/forget.ts';
import { mayStore } from '../../../src/jobs/erasure/may-store.ts';
import { EMPTY_PLAN, erasure } from '../../../src/model/plan.ts';
import { test } from '../../support/fixtures.mjs';
import { addList, contents, copyOf, DAY, eraseList, generation, newArchive, T, version } from '../archives.mjs';

/** What is left of a list `work` with these versions, in an archive that takes in the tombstones that travel. */
function leftElsewhere(archive, versions, columns) {
  const other = newArchive();
  addList(other, 'work', versions, columns);
  mergeSharedNotes(other, archive, true);
  applyTombstones(other, askedTombstones(other));
  return contents(other);
}

test('a list that is deleted takes its planned copies and that of its directory, and spares the other lives of its name', ({
  world,
}) => {
  const { archive } = world.ctx;
  const [earlier, planned, recorded, uncopied] = ['earlier', 'planned', 'recorded', 'uncopied'].map((subject, index) =>
    version(index + 1, subject),
  );
  addList(archive, 'work', [earlier], { active_at: T - DAY });
  addList(archive, 'work', [version(1, 'todo')], { source: 'todos' });
  const { id } = addList(archive, 'work', [planned]);
  addList(archive, 'work', [recorded], { dir_id: 'dir' });
  const list = { name: 'work', dirId: 'dir', origin: { projects: [], sessions: [] } };
  eraseWithList(world.ctx, list, { files: [earlier, uncopied] }, new Set([id]));
  expect(contents(archive)).toEqual(['work: earlier', 'work: todo']);
  expect(leftElsewhere(archive, [earlier, planned, recorded, uncopied])).toEqual(['work: earlier']);
  expect(tombstonesFor(archive, { list: 'work', id: '4', subject: 'uncopied' })).toMatchObject([
    { since: T - DAY + 1 },
  ]);
});

describe('of a task that was carried to another list', () => {
  function carried(archive, name) {
    const [from, to] = ['work', name].map((one) => addList(archive, one, [version(1, 'secret')]));
    markTasksCarried(archive, { from, to }, [{ from: '1', id: '1' }], T);
    return [from, to];
  }

  test.for([
    ['goes too, other archives lose it', undefined, []],
    ['stays, other archives keep it', { code: 'carried' }, ['work: secret']],
  ])('where the list with its copy %s', ([, obstacle, left], { world }) => {
    const [from, to] = carried(world.ctx.archive, 'next');
    const erasures = [erasure(from, { code: 'requested' }), erasure(to, { code: 'requested' }, obstacle)];
    applyErasures(world.ctx, { ...EMPTY_PLAN, erasures });
    const rewritten = version(1, { subject: 'secret', status: 'completed' });
    expect(leftElsewhere(world.ctx.archive, [rewritten], { uid: from.uid })).toEqual(left);
  });

  test('a copy that is pinned is owed, and one that was unpinned after the plan goes', ({ world }) => {
    const { archive } = world.ctx;
    carried(archive, 'next');
    setPinned(archive, 'next', true, T);
    const plan = planForgetTask(world.ctx, 'work', '1');
    applyErasures(world.ctx, plan);
    expect([contents(archive), listsOwingErasure(archive)]).toEqual([['next: secret', 'work:'], ['next']]);
    setPinned(archive, 'next', false, T);
    expect(applyErasures(world.ctx, plan)[1]).toMatchObject({ action: 'erase', reason: { code: 'requested' } });
    expect(contents(archive)).toEqual(['next:', 'work:']);
  });
});

describe('a task that is forgotten elsewhere and pinned here', () => {
  const [SECRET, HERE, MEANWHILE] = ['secret', 'only here', 'meanwhile'].map((subject, index) =>
    version(1, subject, T + index),
  );

  function owed({ ctx }) {
    const other = newArchive();
    eraseTask(other, addList(other, 'work', [SECRET]), { id: '1' }, T, false);
    addList(ctx.archive, 'work', [SECRET, HERE]);
    setPinned(ctx.archive, 'work', true, T);
    eraseForgotten(ctx, askedTombstones(other));
    markScrubbed(ctx.archive, pendingTombstones(ctx.archive));
    return ctx.archive;
  }

  test('is buried at once, and not again by each pass', ({ world }) => {
    const archive = owed(world);
    expect([eraseOwed(world.ctx), needsScrub(archive), leftElsewhere(archive, [HERE])]).toEqual([[], false, []]);
  });

  test('is buried with the versions that it gained meanwhile, when it goes', ({ world }) => {
    const archive = owed(world);
    addVersion(archive, 1, fileNamed(archive, 1, '1.json'), MEANWHILE, 'disk');
    setPinned(archive, 'work', false, T);
    expect([eraseOwed(world.ctx).length, contents(archive), leftElsewhere(archive, [MEANWHILE])]).toEqual([1, [], []]);
  });
});

test('a list that is on disk keeps its record when its last task is erased', ({ world }) => {
  const { archive } = world.ctx;
  addList(archive, 'work', [version(1, 'secret')]);
  const other = copyOf(archive);
  eraseList(other, 'work');
  archive.run('UPDATE lists SET left_at = NULL');
  eraseForgotten(world.ctx, askedTombstones(other));
  expect(contents(archive)).toEqual(['work:']);
});

test('a file that an earlier release erased is forgotten on disk only where that was a request', ({ world }) => {
  const { archive } = world.ctx;
  const list = addList(archive, 'work', [], { dir_id: 'dir' });
  const forgets = () =>
    mayStore(world.ctx, [])(generation(archive, list.id)).forgottenAmong([version(1, 'secret')])[0]?.extent;
  addTombstone(archive, { list: 'work/dir', id: '1', subject: 'secret' }, 'earlier');
  expect(forgets()).toBeUndefined();
  addTombstone(archive, { erasedFrom: 'work' }, 'asked');
  expect(forgets()).toBe('copy');
});

test('a carried copy of a forgotten task is known in a list that nothing was erased from', ({ world }) => {
  addTombstone(world.ctx.archive, { uid: 'first' }, 'asked');
  const { forgottenAmong } = mayStore(world.ctx, [])({ name: 'next', projects: [], sessions: [] });
  const copies = ['first', 'other'].map((restoredFromId) => version(1, { subject: 'a', metadata: { restoredFromId } }));
  expect(copies.map((copy) => forgottenAmong([copy])[0]?.extent)).toEqual(['task', undefined]);
});
