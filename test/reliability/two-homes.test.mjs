// Two machines work in two projects, with transcripts, and copy their Claude directories and archives to each other.
// One has a `delete` rule on a project. Names and subjects are used again, and only a description tells a task.
import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDamage } from '../../src/archive/db/archive.ts';
import { passDespiteDamage } from '../../src/jobs/pass.ts';
import { repair } from '../../src/jobs/upkeep/repair.ts';
import { zeroPage } from '../support/damage.mjs';
import { uuid } from '../support/fixtures.mjs';
import { Fleet } from '../support/fleet.mjs';
import { checkProperty, unlessRefused } from '../support/properties.mjs';
import { DAY, holdsText } from '../support/sandbox.mjs';
import { WorkingSession } from '../support/working-session.mjs';

const [ACME, SHOP] = ['/home/user/acme', '/home/user/shop'];
const NAMES = ['work', 'work', 'work', 'work', uuid('a'), uuid('b')];
const SUBJECTS = ['Run tests', 'Deploy'];

const choose = (items, pick) => items[pick % items.length];
const attempt = (machine, job) => unlessRefused(() => machine.command(job));
const textsOf = async (machine) => new Set((await machine.look()).versions.map(({ description }) => description));

/** A new session works on a named list each time, in the project of the list's life. */
function sessionOn(machine, name, pick) {
  const { transcripts } = machine.fleet;
  if (name !== 'work') {
    if (!transcripts.has(name))
      transcripts.set(name, new WorkingSession(machine, name, name === uuid('a') ? ACME : SHOP));
    return Object.assign(transcripts.get(name), { client: machine.client, disk: machine.disk });
  }
  if (!machine.names().includes(name)) machine.project = choose([ACME, SHOP], pick >> 1);
  return new WorkingSession(
    machine,
    uuid('c').slice(0, -12) + String(machine.fleet.now).slice(-12),
    machine.project,
    name,
  );
}

function copyFolder(from, to, dir) {
  to.disk.mkdirSync(dir, { recursive: true });
  for (const entry of from.disk.readdirSync(dir, { withFileTypes: true })) {
    const file = `${dir}/${entry.name}`;
    if (entry.isDirectory()) copyFolder(from, to, file);
    else to.disk.writeFileSync(file, from.disk.readFileSync(file));
    const { mtime } = from.disk.statSync(file);
    to.disk.utimesSync(file, mtime, mtime);
  }
}

async function pass(machine) {
  machine.advance(DAY);
  await machine.command(() => machine.pass());
}

/** `check` is told which texts have gone and which are left. */
async function erase(machine, job, check = () => {}) {
  await pass(machine);
  const onDisk = () => machine.names().flatMap((name) => machine.client.readAll(name).map((task) => task.description));
  const before = new Set([...(await textsOf(machine)), ...onDisk()]);
  if (!(await attempt(machine, job))) return;
  const left = new Set([...(await textsOf(machine)), ...onDisk()]);
  const gone = [...before].filter((text) => !left.has(text));
  for (const text of gone) machine.erased.add(text);
  check(gone, [...left]);
}

const STEPS = {
  // A session is on one machine at a time.
  create: (machine, name, pick, other) =>
    (name === 'work' || !other.names().includes(name)) &&
    machine.change(() => {
      const session = sessionOn(machine, name, pick);
      const text = `text-${machine.fleet.projectOfText.size}-end`;
      session.create(choose(SUBJECTS, pick), text);
      machine.fleet.projectOfText.set(text, session.transcript.cwd);
      machine.made.add(text);
    }),
  update(machine, name, pick) {
    const id = choose(machine.client.ids(name), pick);
    const status = choose(['in_progress', 'completed'], pick);
    return id && machine.change(() => sessionOn(machine, name, pick).update(id, { status }));
  },
  delete(machine, name, pick) {
    const id = choose(machine.client.ids(name), pick);
    return id && machine.change(() => sessionOn(machine, name, pick).update(id, { status: 'deleted' }));
  },
  sweep: (machine, name) => machine.change((client) => client.sweep(name)),
  purge: (machine, name) => attempt(machine, () => machine.purge({ patterns: [name] })),
  async restore(machine, name) {
    if (!(await attempt(machine, () => machine.restore(name))) || name !== 'work') return;
    machine.lacksEvidence = true;
    const [task] = machine.client.readAll(name);
    machine.project = machine.fleet.projectOfText.get(task?.description) ?? SHOP;
  },
  'stop or start the daemon'(machine) {
    machine.isWatched = !machine.isWatched;
    return machine.command(machine.archive);
  },
  pass,
  recover: (machine) => machine.command(() => machine.recover()),
  async 'sweep transcripts'(machine) {
    await machine.command(() => machine.recover());
    machine.lacksEvidence = true;
    machine.disk.rmSync(`${machine.claude}/projects`, { recursive: true, force: true });
  },
  async rsync(machine, name, _, other) {
    // With new mtimes or without its transcripts, a machine that only gets a list's files cannot tell whose it is.
    if (!other.names().includes(name) || machine.names().includes(name) || other.lacksEvidence) return;
    await machine.change(() => {
      copyFolder(other, machine, `${other.tasks}/${name}`);
      if (other.disk.existsSync(`${other.claude}/projects`)) copyFolder(other, machine, `${other.claude}/projects`);
      if (name === 'work') machine.project = other.project;
    });
    // If both went on with the list, two tasks with one id and one subject would count as one.
    await other.change((client) => client.sweep(name));
  },
  async import(machine, _, __, other) {
    await pass(other);
    const offered = await textsOf(other);
    await machine.import(await other.exportTo(machine.fleet.newPath('export')));
    for (const text of offered) machine.made.add(text);
    for (const text of other.erased) machine.erased.add(text);
  },
  forget: (machine, name, pick) =>
    erase(machine, () => machine.forget({ patterns: [choose([name, `${name}@1`], pick)] })),
  'forget task': (machine, name, pick) =>
    erase(
      machine,
      () => machine.forgetTask(name, String(1 + (pick % 2))),
      (gone) => expect(gone.slice(1), 'other tasks').toEqual([]),
    ),
  'erase a project'(machine, _, pick) {
    const project = machine.isRuled ? SHOP : choose([ACME, SHOP], pick);
    const isOfProject = (text) => machine.fleet.projectOfText.get(text) === project;
    return erase(
      machine,
      () => machine.purge({ project: [project], olderThan: 0, delete: true }),
      (gone, left) => {
        expect([gone.filter((text) => !isOfProject(text)), left.filter(isOfProject)], 'of a project').toEqual([[], []]);
      },
    );
  },
  async 'put back an older archive'(machine) {
    await pass(machine);
    const older = machine.olderArchive;
    machine.olderArchive = fs.readFileSync(machine.archiveFile);
    if (!older) return;
    fs.writeFileSync(machine.archiveFile, older);
    await pass(machine);
    await repair(machine.ctx);
  },
  'purge --delete': (machine, name) => erase(machine, () => machine.purge({ patterns: [name], delete: true })),
  async damage(machine, _, pick) {
    await pass(machine);
    if (pick % 2) zeroPage(machine.archiveFile, 1);
    else fs.rmSync(machine.archiveFile);
    machine.advance(DAY);
    if (pick > 1) await passDespiteDamage(machine.ctx, {}).catch((error) => expect(error).toSatisfy(isDamage));
    await repair(machine.ctx);
  },
};

async function play(steps) {
  const fleet = Object.assign(new Fleet(), { transcripts: new Map(), projectOfText: new Map() });
  const machines = fleet.machines.slice(0, 2);
  const [ruled] = machines;
  ruled.isRuled = true;
  ruled.config({ backup: { keep: 2 }, cleanupPeriodDays: 999, rules: [{ project: ACME, action: 'delete' }] });
  try {
    for (const machine of machines) {
      Object.assign(machine, { made: new Set(), erased: new Set(), isWatched: true });
      await pass(machine);
    }
    for (const [kind, at, name, pick] of steps) await STEPS[kind](machines[at], name, pick, machines[1 - at]);
    for (const machine of machines) {
      await machine.command(() => machine.recover());
      await pass(machine);
      const isForbidden = (text) => machine.isRuled && fleet.projectOfText.get(text) === ACME;
      const held = await textsOf(machine);
      const { owedToLists, versions } = await machine.look();
      const isOwed = (text) =>
        versions.some(({ description, list }) => description === text && owedToLists.includes(list));
      const isStored = (text) => holdsText(machine.dataDir, text);
      const all = [...fleet.projectOfText.keys()];
      expect(all.filter(isForbidden).filter(isStored), 'forbidden').toEqual([]);
      expect(
        [...machine.erased].filter((text) => isStored(text) && !isOwed(text)),
        'erased',
      ).toEqual([]);
      const wanted = [...machine.made].filter((text) => !isForbidden(text) && !machine.erased.has(text));
      expect(
        wanted.filter((text) => !held.has(text)),
        'missing',
      ).toEqual([]);
    }
  } finally {
    fleet.remove();
  }
}

/** Histories that random ones seldom hit. */
const RARE = {
  'capture misses a life of a name, which then passes to a forbidden project': [
    ['stop or start the daemon', 0, 'work', 3],
    ['create', 0, 'work', 3],
    ['sweep', 0, 'work', 3],
    ['create', 0, 'work', 0],
  ],
  'a name passes to a forbidden project after its first transcript is swept': [
    ['create', 0, 'work', 2],
    ['sweep transcripts', 0, 'work', 2],
    ['create', 0, 'work', 2],
    ['purge', 0, 'work', 3],
    ['create', 0, 'work', 0],
  ],
  'the lives of a name in two projects overlap': [
    ['create', 1, 'work', 3],
    ['create', 0, 'work', 0],
    ['create', 1, 'work', 0],
    ['sweep', 0, 'work', 3],
    ['rsync', 0, 'work', 0],
  ],
  'a name is erased, with the record of a list that was never copied': [
    ['create', 1, 'work', 1],
    ['import', 0, 'work', 1],
    ['sweep', 1, 'work', 2],
    ['create', 0, 'work', 3],
    ['purge --delete', 0, 'work', 2],
    ['import', 1, 'work', 2],
  ],
  'an erased list gains a task with the id and subject of an erased one of its namesake': [
    ['create', 0, 'work', 2],
    ['create', 1, 'work', 2],
    ['create', 1, 'work', 0],
    ['import', 1, uuid('a'), 0],
    ['create', 0, 'work', 2],
    ['purge --delete', 1, 'work', 1],
    ['import', 1, uuid('a'), 3],
  ],
};

test.for(Object.keys(RARE))('%s', (title) => play(RARE[title]));

test('nothing forbidden or erased is stored, and nothing else is missing', async () => {
  const often = ['create', 'create', 'create', 'create', 'sweep', 'import', 'import', 'rsync'];
  const step = fc.tuple(
    fc.constantFrom(...often, ...Object.keys(STEPS)),
    fc.nat(1),
    fc.constantFrom(...NAMES),
    fc.nat(3),
  );
  const steps = fc.noBias(fc.array(step, { minLength: 25, maxLength: 50, size: 'max' }));
  await checkProperty(fc.property(steps, play), { quick: 2, long: 40 });
});
