// As SQLite tests itself: fail the Nth file or archive call of a job for every N, check that nothing is lost, and
// check that running the job again ends where an undisturbed run does.
import { describe, expect, inject, test } from 'vitest';
import { search } from '../../src/jobs/queries/search.ts';
import { dismiss } from '../../src/jobs/restore/dismiss.ts';
import { resume } from '../../src/jobs/restore/resume.ts';
import { finishInterrupted } from '../../src/jobs/retention/gate.ts';
import { planUndo, undo } from '../../src/jobs/retention/undo.ts';
import { done, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { World } from '../support/world.mjs';

const [A, B, C] = ['a', 'b', 'c'].map(uuid);

/** A fault that lasts fails every later call on its side: the files, or the archive. A crash fails both. */
const FAULTS = ['ENOSPC', 'EIO', 'EACCES'].flatMap((code) => [{ code }, { code, lasts: true }]);
const CRASH = { code: 'ECRASH', lasts: true };
const ASYNC = ['mkdir', 'rmdir', 'stat', 'unlink', 'utimes'];

/** Arms a fault, and returns a function that disarms it and says how many calls were made. */
function arm(world, nth, fault) {
  const { archive } = world.ctx;
  let calls = 0;
  let broken;
  const errorFor = (side) => {
    if (++calls === nth) broken = side;
    const fails = calls === nth || (broken && fault.lasts && (fault === CRASH || broken === side));
    return fails ? Object.assign(new Error(`${fault.code} injected`), { code: fault.code }) : undefined;
  };
  world.intercept((call, ...args) => {
    const error = errorFor('files');
    if (!error) return true;
    if (call === 'writeFileSync' && calls === nth) world.disk.writeFileSync(args[0], args[1].slice(0, 5));
    if (!ASYNC.includes(call)) throw error;
    setImmediate(args.at(-1), error);
    return false;
  });
  const call = archive.call.bind(archive);
  archive.call = (sql, use) =>
    call(sql, (statement) => {
      const error = errorFor('archive');
      if (error) throw error;
      return use(statement);
    });
  return () => {
    delete archive.call;
    world.ctx.sys.fs = world.disk;
    return calls;
  };
}

function lists(world) {
  world.list(A, { ...listOf('a1', done('a2')), 'notes/x.md': 'stray' }, 40);
  world.list('shell', { '.lock': '', '.highwatermark': '3' }, 40);
  world.list('fresh', listOf('f1'), 1);
}

/** `before` lays the ground. What `loses` names may go without a copy, and the list `addsTo` grows a file at a time. */
const JOBS = {
  purge: { before: lists, run: (world) => world.purge() },
  'purge --delete': {
    before: (world) => world.capture(lists(world)),
    run: (world) => world.purge({ delete: true }),
    loses: [A, 'shell'],
  },
  migrate: {
    before(world) {
      world.write({ [`todos/${A}.json`]: [{ content: 'recent', status: 'pending' }], [`todos/${B}.json`]: [] }, 5);
      world.write({ [`todos/${C}-agent-1.json`]: [{ content: 'old', status: 'pending' }] }, 50);
    },
    run: (world) => world.migrate(),
  },
  restore: { before: (world) => world.purge(lists(world)), run: (world) => world.restore(A) },
  'restore into a wiped shell': {
    async before(world) {
      world.list(A, listOf(done('a1'), done('a2')), 1);
      await world.capture();
      world.client.wipe(A);
    },
    run: (world) => world.restore(A),
    addsTo: A,
  },
  'restore --into': {
    before: (world) => world.purge(lists(world)),
    run: (world) => world.restore(A, { into: 'fresh' }),
    addsTo: 'fresh',
  },
  undo: { before: (world) => world.purge(lists(world)), run: ({ ctx }) => undo(ctx, planUndo(ctx, 1)) },
  resume: { before: lists, run: ({ ctx, home }) => resume(ctx, { list: 'fresh' }, home, A), addsTo: 'fresh' },
  dismiss: { before: lists, run: ({ ctx }) => dismiss(ctx, { patterns: [A] }, {}) },
  forget: {
    before: (world) => world.purge(lists(world)),
    run: (world) => world.forget({ patterns: ['aaa*'] }),
    loses: [A],
  },
  'crash recovery': {
    before(world) {
      world.list('.taskkeeper/staged-x/back', listOf('b1', 'b2'), 1);
      world.list('.taskkeeper/staged-x/taken', listOf('t1'), 1);
      world.list('.taskkeeper/trash-y/gone', listOf('g1'), 1);
      world.list('taken', listOf('new'), 1);
    },
    run: (world) => finishInterrupted(world.ctx),
    loses: ['gone'],
  },
};

/** Each world gives its tasks other ids. */
const withoutUids = (text) => text.replace(/\b[0-9a-f]{24}\b/g, 'uid');

/** The lists on disk, staged ones included, and each todo file with content, as `[name, files]`. */
function unitsOnDisk(world) {
  const units = new Map();
  for (const [path, bytes] of Object.entries(world.files('..'))) {
    const [, folder, name, file] = /^(tasks\/(?:\.taskkeeper\/staged-\w+\/)?([^./][^/]*))\/(.*)/.exec(path) ?? [];
    if (folder) units.set(folder, [name, { ...units.get(folder)?.[1], [file]: withoutUids(bytes) }]);
    else if (path.startsWith('todos/') && bytes !== '[]') units.set(path, [path.slice(6, -5), { [path]: bytes }]);
  }
  return [...units.values()];
}

const holds = (files, wanted) => Object.entries(wanted).every(([name, bytes]) => files[name] === bytes);

function archived(world, name, files) {
  const versions = world.versions(name).map((version) => `${version.name} ${version.content.toString('latin1')}`);
  return Object.entries(files).every((file) => versions.includes(file.join(' ')));
}

const openTasks = (world) =>
  search(world.ctx, { status: ['open'] }, {})
    .found.map(({ subject }) => subject)
    .sort();

const stateOf = async (world) => {
  await world.capture();
  const disk = withoutUids(JSON.stringify(world.files('..')));
  return { disk, names: world.names(), tasks: world.found('').sort(), open: openTasks(world) };
};

async function prepared(job) {
  const world = new World();
  await job.before(world);
  return world;
}

describe.each(Object.entries(JOBS))('%s', (_, job) => {
  test.each(inject('long') ? [CRASH, ...FAULTS] : [CRASH, 'each error in turn'])('survives %j', async (chosen) => {
    const calm = await prepared(job);
    const before = unitsOnDisk(calm);
    const disarm = arm(calm, Infinity, chosen);
    await job.run(calm);
    const calls = disarm();
    const whole = [...before, ...unitsOnDisk(calm)];
    const wanted = await stateOf(calm);
    calm.close();
    expect(calls).toBeGreaterThan(20);

    for (let nth = 1; nth <= calls; nth++) {
      const fault = chosen.code ? chosen : FAULTS[nth % FAULTS.length];
      const at = `${JSON.stringify(fault)} at call ${nth}`;
      const world = await prepared(job);
      const keptBefore = world.versions();
      const repair = arm(world, nth, fault);
      await (async () => job.run(world))().catch((error) => expect(error, at).not.toBeInstanceOf(TypeError));
      repair();

      const now = unitsOnDisk(world);
      for (const [name, files] of before.filter(([one]) => !job.loses?.includes(one))) {
        const onDisk = now.some(([other, has]) => other === name && holds(has, files));
        expect(onDisk || archived(world, name, files), `${name} is whole, after ${at}`).toBe(true);
      }
      for (const [name, files] of now) {
        const fits = ([other, all]) =>
          other === name && holds(all, files) && (name === job.addsTo || holds(files, all));
        expect(whole.some(fits), `${name} is not half made or half removed, after ${at}`).toBe(true);
      }
      if (!job.loses) expect(world.versions().length, at).toBeGreaterThanOrEqual(keptBefore.length);

      // Long enough for a lock that the crash left to go stale.
      world.advance(20_000);
      await job.run(world);
      expect(await stateOf(world), `a rerun, after ${at}`).toEqual(wanted);
      world.close();
    }
  });
});
