// Names, ids and subjects are used again and again on one machine. Meeting its own past must then change nothing in its
// archive, and another machine that follows it by imports must end up with the same tasks.
import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pinnedNames } from '../../src/archive/notes/marks.ts';
import { tasksOf } from '../../src/archive/read/tasks.ts';
import { fileNamed } from '../../src/archive/rows/versions.ts';
import { chooseGenerations } from '../../src/jobs/inventory/selection.ts';
import { dismiss } from '../../src/jobs/restore/dismiss.ts';
import { pin, unpin } from '../../src/jobs/retention/pin.ts';
import { repair } from '../../src/jobs/upkeep/repair.ts';
import { zeroPage } from '../support/damage.mjs';
import { uuid } from '../support/fixtures.mjs';
import { Fleet } from '../support/fleet.mjs';
import { checkProperty, unlessRefused } from '../support/properties.mjs';
import { DAY } from '../support/sandbox.mjs';
import { WorkingSession } from '../support/working-session.mjs';

const NAMES = ['work', uuid('a')];
const SUBJECTS = ['Run tests', 'Deploy'];

const choose = (items, pick) => items[pick % items.length];
const otherThan = (name) => NAMES.find((one) => one !== name);
const attempt = (machine, job) => unlessRefused(() => machine.command(job));

/** The session that works on a list. A named list gets a new one each time that it is made. */
function sessionOn(machine, name) {
  const isNew = name === 'work' && !machine.names().includes(name);
  if (isNew || !machine.sessions.has(name)) {
    const id = name === 'work' ? uuid('b').slice(0, -12) + String(Date.now()).slice(-12) : name;
    machine.sessions.set(name, new WorkingSession(machine, id, '/home/user/app', name));
  }
  return machine.sessions.get(name);
}

function update(machine, name, pick, fields) {
  const id = choose(machine.client.ids(name), pick);
  return id && machine.change(() => sessionOn(machine, name).update(id, fields));
}

const textsIn = (view) => new Set(view.join().match(/At \d+/g));

/** Notes what an erasure takes, of all that there is to take. */
async function erase(machine, job) {
  await STEPS.pass(machine);
  const before = textsIn(await viewOf(machine));
  await attempt(machine, job);
  const after = textsIn(await viewOf(machine));
  for (const text of before) if (!after.has(text)) machine.made.delete(text);
}

/** Each takes the machine, a list's name and a number that is drawn at random. */
const STEPS = {
  create: (machine, name, pick) =>
    machine.change(() => {
      const subject = choose(SUBJECTS, pick);
      const description = `At ${Date.now()}`;
      sessionOn(machine, name).create(subject, description);
      machine.made.add(description);
    }),
  update: (machine, name, pick) =>
    update(machine, name, pick, { status: choose(['in_progress', 'completed', 'pending'], pick) }),
  reword: (machine, name, pick) => update(machine, name, pick, { subject: `Reworded ${Date.now()}` }),
  delete: (machine, name, pick) => update(machine, name, pick, { status: 'deleted' }),
  sweep: (machine, name) => machine.change((client) => client.sweep(name)),
  'stop or start the daemon'(machine) {
    machine.isWatched = !machine.isWatched;
    return machine.command(machine.archive);
  },
  restore: (machine, name, pick) =>
    attempt(machine, () => machine.restore(pick % 2 ? name : `${name}@1`, { deleted: pick > 2 })),
  carry: (machine, name) => attempt(machine, () => machine.restore(name, { into: otherThan(name), open: true })),
  dismiss: (machine, name, pick) =>
    attempt(machine, (ctx) => dismiss(ctx, { patterns: [name] }, { undo: pick % 3 === 0 })),
  pin: (machine, name, pick) =>
    attempt(machine, (ctx) => (pick % 2 ? unpin(ctx, { patterns: [name] }) : pin(ctx, [name]))),
  forget: (machine, name, pick) =>
    erase(machine, () => machine.forget({ patterns: [choose([name, `${name}@1`, `${name}@2`], pick)] })),
  'forget task': (machine, name, pick) =>
    erase(machine, () => machine.forgetTask(choose([name, `${name}@1`, name], pick), String(1 + (pick % 2)))),
  pass(machine) {
    machine.advance(DAY);
    return machine.command(() => machine.pass());
  },
};

/** A line for each pin and each task. `nameOf` says what to call a generation. */
const viewOf = (machine, nameOf = ({ name, generation }) => `${name}@${generation}`) =>
  machine.command((ctx) => {
    const tasks = chooseGenerations(ctx, {}).flatMap((generation) =>
      tasksOf(ctx.archive, generation.id)
        .filter(({ id }) => !fileNamed(ctx.archive, generation.id, `${id}.json`).erasureOwed)
        .map(
          ({ id, subject, description, status, gone = 'there', closed = 'counts' }) =>
            `${nameOf(generation)} #${id} ${subject}/${description} ${status} ${gone} ${closed}`,
        ),
    );
    return [...pinnedNames(ctx.archive), ...tasks].sort();
  }, false);

async function play(steps) {
  const fleet = new Fleet();
  const [machine, follower, newcomer] = fleet.machines;
  const exportNow = () => machine.command(machine.archive).then(() => machine.exportTo(fleet.newPath('export')));
  const byName = ({ name }) => name;
  try {
    Object.assign(machine, { sessions: new Map(), made: new Set(), isWatched: true });
    await STEPS.pass(machine);
    const exports = [];
    for (const [kind, name, pick] of steps) {
      if (kind === 'export') exports.push(await exportNow());
      else await STEPS[kind](machine, name, pick);
    }
    await STEPS.pass(machine);
    const [view, tasks, last] = [await viewOf(machine), await viewOf(machine, byName), await exportNow()];
    expect([...textsIn(view)].sort(), 'all that was made and not forgotten').toEqual([...machine.made].sort());
    const open = view.filter((line) => /At .*(pending|in_progress) there counts/.test(line));
    expect(open.length, `open once: ${open}`).toBe(textsIn(open).size);
    await newcomer.import(last);
    expect(await viewOf(newcomer), 'on a new machine').toEqual(view);
    for (const file of [...exports, last]) await follower.import(file);
    // It keeps what was recovered under a session's id before the session's list was known.
    const hasName = (line) => NAMES.some((name) => line.startsWith(name));
    expect((await viewOf(follower, byName)).filter(hasName), 'on a machine that imported each export').toEqual(
      tasks.filter(hasName),
    );
    exports.push(await follower.exportTo(fleet.newPath('export')));
    for (const file of exports) await machine.import(file);
    expect(await viewOf(machine), 'after importing its own exports').toEqual(view);
    zeroPage(machine.archiveFile, 1);
    await repair(machine.ctx);
    expect(await viewOf(machine), 'after a repair').toEqual(view);
    await machine.command(() => machine.recover());
    expect(await viewOf(machine), 'after recover').toEqual(view);
    await STEPS.pass(machine);
    if (exports.length > 1) fs.copyFileSync(exports[0], machine.archiveFile);
    else fs.rmSync(machine.archiveFile);
    await STEPS.pass(machine);
    await repair(machine.ctx);
    expect(await viewOf(machine, byName), 'after the repair of an older archive, or none').toEqual(tasks);
  } finally {
    fleet.remove();
  }
}

/** Histories that random ones seldom hit. */
const RARE = {
  'a session goes on in a restored life with the same subject, and its own life is forgotten': [
    ['create', 'work', 0],
    ['sweep', 'work', 0],
    ['create', 'work', 0],
    ['sweep', 'work', 0],
    ['restore', 'work', 0],
    ['create', 'work', 0],
    ['forget', 'work', 2],
  ],
  'an earlier life is restored in place of one that capture missed, and goes on': [
    ['create', 'work', 4],
    ['sweep', 'work', 1],
    ['stop or start the daemon', 'work', 1],
    ['create', 'work', 0],
    ['sweep', 'work', 3],
    ['restore', 'work', 1],
    ['stop or start the daemon', uuid('a'), 3],
    ['create', 'work', 4],
    ['reword', 'work', 2],
  ],
  'an older archive meets a restored life, and a backup with a recovered one': [
    ['create', uuid('a'), 3],
    ['stop or start the daemon', 'work', 0],
    ['export', 'work', 2],
    ['sweep', uuid('a'), 5],
    ['create', uuid('a'), 3],
    ['sweep', uuid('a'), 1],
    ['restore', uuid('a'), 1],
  ],
  'a task is forgotten with its copies, and a later life is forgotten without': [
    ['create', uuid('a'), 3],
    ['sweep', uuid('a'), 0],
    ['create', uuid('a'), 5],
    ['carry', uuid('a'), 3],
    ['export', 'work', 2],
    ['sweep', uuid('a'), 5],
    ['forget', uuid('a'), 2],
    ['forget task', uuid('a'), 4],
  ],
  'tasks with the subjects of those that capture missed are carried into the next life': [
    ['stop or start the daemon', 'work', 1],
    ['create', uuid('a'), 2],
    ['create', uuid('a'), 0],
    ['create', 'work', 4],
    ['export', 'work', 3],
    ['create', 'work', 1],
    ['sweep', 'work', 0],
    ['carry', uuid('a'), 3],
  ],
  'a deleted task is restored': [
    ['create', uuid('a'), 4],
    ['delete', uuid('a'), 0],
    ['export', 'work', 5],
    ['restore', uuid('a'), 0],
  ],
  'a task is carried into two lives of a name': [
    ['create', 'work', 2],
    ['carry', 'work', 3],
    ['pass', 'work', 4],
    ['sweep', uuid('a'), 0],
    ['carry', 'work', 0],
  ],
  'an archive from before an erasure meets a task with the same subject': [
    ['create', uuid('a'), 2],
    ['export', 'work', 1],
    ['sweep', uuid('a'), 2],
    ['forget', uuid('a'), 1],
    ['create', uuid('a'), 0],
    ['sweep', uuid('a'), 0],
  ],
  'capture misses a life that begins with the same subject': [
    ['create', uuid('a'), 1],
    ['sweep', uuid('a'), 0],
    ['stop or start the daemon', uuid('a'), 0],
    ['create', uuid('a'), 5],
    ['sweep', uuid('a'), 0],
  ],
  'a life is restored and goes on after a later one': [
    ['create', uuid('a'), 1],
    ['sweep', uuid('a'), 0],
    ['create', uuid('a'), 2],
    ['sweep', uuid('a'), 0],
    ['restore', uuid('a'), 0],
    ['create', uuid('a'), 1],
    ['sweep', uuid('a'), 0],
    ['forget', uuid('a'), 1],
  ],
};

test.for(Object.keys(RARE))('%s', (title) => play(RARE[title]));

test('an archive that meets its own past stays as it is, and one that follows it holds the same', async () => {
  const often = ['create', 'create', 'create', 'sweep', 'sweep', 'export', 'export', 'stop or start the daemon'];
  const kinds = fc.constantFrom(...often, ...Object.keys(STEPS));
  const step = fc.noBias(fc.tuple(kinds, fc.nat(5), fc.nat(5)));
  // Most steps of a history are on one of the names, so that it has many lives.
  const steps = fc
    .noBias(fc.tuple(fc.constantFrom(...NAMES), fc.array(step, { maxLength: 40, size: 'max' })))
    .map(([name, all]) => all.map(([kind, at, pick]) => [kind, at > 0 ? name : otherThan(name), pick]));
  await checkProperty(fc.property(steps, play), { quick: 3, long: 60 });
});
