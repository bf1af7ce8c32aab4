// Three machines work, back up, forget, exchange lists and archives, and suffer damage. A ledger for each says what the
// manual promises of it, from what its user did and never from a hash, a uid or a time in the archive.
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, inject, test } from 'vitest';
import { isDamage } from '../../src/archive/db/archive.ts';
import { passDespiteDamage } from '../../src/jobs/pass.ts';
import { dismiss } from '../../src/jobs/restore/dismiss.ts';
import { pin, unpin } from '../../src/jobs/retention/pin.ts';
import { repair } from '../../src/jobs/upkeep/repair.ts';
import { pagesOf, zeroPage } from '../support/damage.mjs';
import { uuid } from '../support/fixtures.mjs';
import { Fleet } from '../support/fleet.mjs';
import { checkProperty, unlessRefused } from '../support/properties.mjs';
import { DAY, writeTree } from '../support/sandbox.mjs';

const SESSION = uuid('a');
/** The list that a machine may have a `delete` rule for. */
const SECRET = 'secret';
const NAMES = ['work', SESSION, SECRET];
const SKEWS = [0, -600_000, 2 * 3_600_000, -3 * DAY, 20 * DAY];
/** Each task has a text of its own, as its description. */
const TEXT = /text-\d+-end/g;
const BACKUP = /archive-[^/]*\.db$/;
/** Named to be mistaken for taskkeeper's. */
const USER_FILES = ['archive.db.bak', 'backups/archive-mine.db', 'backups/notes.partial', 'damaged/notes/archive.db'];

const choose = (items, pick) => items[pick % items.length];
const copyOf = ({ list, description }) => `${list} ${description}`;
const versionOf = (task) => `${copyOf(task)} ${task.status}`;

/** What an archive has been told. */
class Ledger {
  /** Every version of a task that it was to store, erased since or not. */
  versions = new Map();
  /** Copies in one list, and the texts of tasks that are to go from every list. */
  erased = new Set();
  /** Each setting of a pin or a dismissal, in order of real time, with the settings that its machine knew of. */
  marks = new Set();

  takeIn(other, isAllowed = () => true) {
    for (const [key, task] of other.versions) if (isAllowed(task.list)) this.versions.set(key, task);
    for (const key of other.erased) this.erased.add(key);
    for (const mark of other.marks) this.marks.add(mark);
    return this;
  }

  isErased = (task) => this.erased.has(copyOf(task)) || this.erased.has(task.description);
  copies = (isMeant) => [...this.versions.values()].filter(isMeant);

  /** The settings that may hold. Of two that knew nothing of each other, only true clocks tell the later. */
  lastMarks(subject, clocksAreTrue) {
    const marks = [...this.marks].filter((mark) => mark.subject === subject).sort((a, b) => a.at - b.at);
    return clocksAreTrue ? marks.slice(-1) : marks.filter((mark) => !marks.some(({ knew }) => knew.has(mark)));
  }
}

class Model {
  fleet = new Fleet();
  clocksAreTrue = true;
  /** What has happened to each task on any machine, by its text. */
  tasks = new Map();
  /** The ledgers whose machines have had a list of each name on disk. */
  homes = new Map(NAMES.map((name) => [name, new Set()]));
  /** The stamp and the owner of each file. An owner is a ledger, and the user's files have none. */
  files = new Map();

  constructor() {
    writeTree(this.fleet.sharedDisk, { 'archive-mine.db': 'mine', 'notes.partial': 'mine' });
    for (const [at, machine] of this.fleet.machines.entries()) {
      Object.assign(machine, { ledger: new Ledger(), shares: at < 2, seen: { tasks: [], versions: [], pins: [] } });
      this.configure(machine);
      writeTree(machine.dataDir, Object.fromEntries(USER_FILES.map((name) => [name, 'mine'])));
    }
    this.noteFiles();
  }

  configure(machine, settings) {
    const { shares, mountPoint, hasRule } = Object.assign(machine, settings);
    machine.config({
      backup: { keep: 2, dir: shares ? mountPoint : undefined },
      rules: hasRule ? [{ name: SECRET, action: 'delete', days: 'forever' }] : [],
    });
  }

  allows = (machine, list) => !(machine.hasRule && list === SECRET);
  onDisk = (machine) =>
    machine.names().flatMap((list) => machine.client.readAll(list).map((task) => ({ ...task, list })));
  filesOf = ({ ledger }) => [...this.files].flatMap(([file, { owner }]) => (owner === ledger ? file : []));
  isShared = (file) => path.dirname(file) === this.fleet.sharedDisk;

  /** Notes that the lists on disk have been captured. */
  noteDisk(machine) {
    for (const name of machine.names()) this.homes.get(name).add(machine.ledger);
    for (const task of this.onDisk(machine)) {
      if (!this.allows(machine, task.list) || machine.ledger.versions.has(versionOf(task))) continue;
      machine.ledger.versions.set(versionOf(task), task);
      machine.isBackedUp = false;
    }
  }

  /** Where an archive first meets a task in a finished or carried file, nothing ties that to the file that others know. */
  noteArrivals(tasks, knownVersions) {
    for (const task of tasks) {
      const isOriginal = task.status === 'pending' && !task.metadata?.restoredFrom;
      if (!isOriginal && !knownVersions.map(versionOf).includes(versionOf(task)))
        this.tasks.get(task.description).isUntraceable = true;
    }
  }

  /** Another machine's pin or unpinning may be of another list of the name, and then changes nothing here. */
  mayBeIgnored = (ledger, { subject, by, isSet }) =>
    by !== ledger &&
    (this.homes.get(subject)?.size > 1 ||
      (!isSet && this.homes.has(subject) && !this.holdOneList(subject, by, ledger)));

  /** Whether two archives hold a list of a name, whole, and the name has had no other life. */
  holdOneList(name, ...ledgers) {
    const tasksOf = (ledger) => ledger.copies(({ list }) => list === name);
    const firsts = ledgers.flatMap(tasksOf).filter(({ id }) => id === '1');
    return (
      new Set(firsts.map(copyOf)).size === 1 &&
      ledgers.every((ledger) => tasksOf(ledger).length > 0 && !tasksOf(ledger).some(ledger.isErased))
    );
  }

  mark(machine, subject, isSet) {
    const { ledger } = machine;
    const knew = new Set([...ledger.marks].filter((mark) => !this.mayBeIgnored(ledger, mark)));
    ledger.marks.add({ subject, isSet, by: ledger, at: this.fleet.now, knew });
    machine.isBackedUp = false;
  }

  /** Gives new files to `owner`, and checks that no file of anybody else has changed. Returns the new ones. */
  noteFiles(owner) {
    const stamps = new Map(this.fleet.stamps());
    const changed = [...this.files].filter(
      ([file, known]) => known.owner !== owner && stamps.get(file) !== known.stamp,
    );
    expect(
      changed.map(([file]) => file),
      "files that are not this data directory's have changed",
    ).toEqual([]);
    const before = this.files;
    const entryOf = (file, stamp) =>
      before.get(file)?.stamp === stamp
        ? before.get(file)
        : { owner, stamp, texts: new Set(fs.readFileSync(file, 'latin1').match(TEXT)) };
    this.files = new Map([...stamps].map(([file, stamp]) => [file, entryOf(file, stamp)]));
    return [...stamps.keys()].filter((file) => !before.has(file));
  }

  /** Has a machine go on with a new data directory and a new ledger. All that it had is the user's from here on. */
  async startOver(machine, ledger, fill) {
    const dataDir = this.fleet.newPath('data');
    await fill(dataDir);
    for (const file of this.filesOf(machine)) this.files.get(file).owner = undefined;
    Object.assign(machine, { ledger, isBackedUp: false, seen: { tasks: [], versions: [], pins: [] } }).useDataDir(
      dataDir,
    );
    for (const file of this.noteFiles(ledger))
      if (USER_FILES.includes(path.relative(dataDir, file))) this.files.get(file).owner = undefined;
    this.noteArrivals(this.onDisk(machine), []);
    machine.mount();
    await machine.command(machine.archive);
  }

  /** An export is the user's file. */
  async exportOf(machine) {
    const file = await machine.exportTo(this.fleet.newPath('export'));
    this.noteFiles(machine.ledger);
    this.files.get(file).owner = undefined;
    return file;
  }

  async pass(machine, wait = DAY) {
    machine.advance(wait);
    const { run } = await machine.command(() => machine.pass());
    expect(run.events.filter(({ action }) => action === 'failed')).toEqual([]);
    if (this.noteFiles(machine.ledger).some((file) => BACKUP.test(file))) machine.isBackedUp = true;
  }

  /** Whether the erasures that a ledger has must reach a copy. An archive knows a task only by a file that it has seen. */
  mustBeErased({ erased }, task) {
    const { isUntraceable, wasCarried, lostACopy } = this.tasks.get(task.description);
    return !isUntraceable && (erased.has(copyOf(task)) || (erased.has(task.description) && !(wasCarried && lostACopy)));
  }

  checkNothingIsMissing(machine, seen) {
    const { ledger, seen: before } = machine;
    const wanted = [
      ...ledger.copies((task) => !ledger.isErased(task)),
      ...this.onDisk(machine).filter(({ list }) => this.allows(machine, list)),
    ];
    const stayedPinned = before.versions.filter(({ list }) => before.pins.includes(list) && seen.pins.includes(list));
    const versions = new Set(seen.versions.map(versionOf));
    const tasks = new Set(seen.tasks.map(copyOf));
    const missing = [...wanted, ...stayedPinned].filter(
      (task) => !versions.has(versionOf(task)) || !tasks.has(copyOf(task)),
    );
    expect(missing.map(versionOf), `missing on ${machine.host}`).toEqual([]);
  }

  checkErasedIsGone(machine, seen) {
    const { ledger } = machine;
    const unwanted = seen.versions.filter(
      (task) =>
        !ledger.versions.has(versionOf(task)) ||
        (this.mustBeErased(ledger, task) && !seen.owedToLists.includes(task.list)),
    );
    expect(unwanted.map(versionOf), `erased or forbidden, and stored on ${machine.host}`).toEqual([]);
    const stored = new Set(seen.tasks.map(({ description }) => description));
    const mayBeIn = (file, text) =>
      stored.has(text) || (this.isShared(file) && !machine.isMounted && seen.owedToFolders.length > 0);
    const traces = this.filesOf(machine).flatMap((file) =>
      [...this.files.get(file).texts].flatMap((text) => (mayBeIn(file, text) ? [] : `${text} in ${file}`)),
    );
    expect(traces, `left in the files of ${machine.host}`).toEqual([]);
  }

  checkMarks({ ledger, host }, seen) {
    const lastMarks = (subject) => ledger.lastMarks(subject, this.clocksAreTrue);
    const statesOf = (marks) =>
      marks.length > 0
        ? marks.flatMap((mark) => (this.mayBeIgnored(ledger, mark) ? [true, false] : mark.isSet))
        : [false];
    for (const name of NAMES)
      expect(statesOf(lastMarks(name)), `the pin of ${name} on ${host}`).toContain(seen.pins.includes(name));
    for (const [text, { isUntraceable, wasCarried, wasFinished, wasLeftOut }] of this.tasks) {
      const copies = seen.tasks.filter(({ description }) => description === text);
      if (copies.length === 0 || isUntraceable || copies.some(ledger.isErased)) continue;
      // The copy in which it went on is not here.
      if (copies.every(({ closed }) => closed === 'moved')) continue;
      const marks = lastMarks(text);
      // A task that is worked on after its dismissal counts again.
      const mayHaveLapsed =
        wasFinished || wasLeftOut || (wasCarried && (!this.clocksAreTrue || wasCarried > marks[0]?.at));
      expect([...statesOf(marks), ...(mayHaveLapsed ? [false] : [])], `the dismissal of ${text} on ${host}`).toContain(
        copies.some(({ closed }) => closed === 'dismissed'),
      );
    }
  }

  /** After a pass, an erasure is owed only where something stands in its way. */
  checkWhatIsOwed(machine, seen) {
    const held = this.onDisk(machine)
      .filter(machine.ledger.isErased)
      .map(({ list }) => list);
    const overdue = seen.owedToLists.filter((list) => !held.includes(list) && !seen.pins.includes(list));
    expect([...overdue, ...(machine.isMounted ? seen.owedToFolders : [])], `still owed on ${machine.host}`).toEqual([]);
  }

  async check(machine, kind) {
    this.noteDisk(machine);
    const seen = await machine.look();
    this.noteFiles(machine.ledger);
    if (!machine.isMounted && fs.existsSync(machine.mountPoint)) expect(fs.readdirSync(machine.mountPoint)).toEqual([]);
    this.checkNothingIsMissing(machine, seen);
    this.checkErasedIsGone(machine, seen);
    this.checkMarks(machine, seen);
    if (kind === 'pass') this.checkWhatIsOwed(machine, seen);
    machine.seen = seen;
  }
}

function create(model, machine, name) {
  const description = `text-${model.tasks.size}-end`;
  // Named lists that have nothing to do with each other begin alike.
  const isFirst = name !== SESSION && !machine.names().includes(name);
  const subject = isFirst ? `Begin ${name}` : `Step ${model.tasks.size}`;
  machine.client.create(name, subject, { description });
  model.tasks.set(description, { subject, lists: new Set([name]) });
}

/** Notes the erasure of copies that a machine holds. The backups of other owners that hold them must have been named. */
function noteErased(model, machine, copies, { problems }) {
  const { ledger, shares, isMounted } = machine;
  const isPlain = ({ isUntraceable, wasCarried }) => !isUntraceable && !wasCarried;
  const fresh = copies.filter((task) => !ledger.isErased(task) && isPlain(model.tasks.get(task.description)));
  for (const task of copies) ledger.erased.add(copyOf(task));
  const holders = [...model.files].filter(
    ([file, { owner, texts }]) =>
      shares &&
      isMounted &&
      model.isShared(file) &&
      owner !== ledger &&
      fresh.some(({ description }) => texts.has(description)),
  );
  const named = problems.map(({ subject }) => path.basename(subject));
  expect(named).toEqual(expect.arrayContaining(holders.map(([file]) => path.basename(file))));
}

async function eraseList(model, machine, name, job) {
  const outcome = await unlessRefused(() => machine.command(job));
  const copies = machine.seen.tasks.filter(({ list }) => list === name);
  if (machine.seen.pins.includes(name) || machine.names().includes(name)) return;
  for (const { description } of copies) model.tasks.get(description).lostACopy = true;
  if (copies.length > 0) noteErased(model, machine, copies, outcome);
}

const zeroLeaf = (name) => (file) => zeroPage(file, pagesOf(file, name)[0]);

const DAMAGE = [
  (file) => zeroPage(file, 1),
  // Passes go on after this one, and make backups that lack what the earlier ones hold.
  ...Array(4).fill((file) => fs.rmSync(file)),
  (file) => fs.truncateSync(file, 5 * 4096),
  ...['versions', 'lists', 'files', 'tasks', 'marks', 'tombstones', 'properties'].map(zeroLeaf),
];

/** Each takes the model, the machine that acts, and `name`, `other` and `pick`, which are drawn at random. */
const STEPS = {
  create: (model, machine, { name }) => machine.work(() => create(model, machine, name)),
  finish(model, machine, { name, pick }) {
    const task = choose(machine.client.readAll(name), pick);
    if (!task || task.status === 'completed') return;
    model.tasks.get(task.description).wasFinished = true;
    return machine.work((client) => client.update(name, task.id, { status: 'completed' }));
  },
  delete(_, machine, { name, pick }) {
    const id = choose(machine.client.ids(name), pick);
    return id && machine.work((client) => client.delete(name, id));
  },
  sweep: (_, machine, { name }) => machine.work((client) => client.sweep(name)),
  async receive(model, machine, { name, other }) {
    if (!other.names().includes(name)) return;
    model.noteArrivals(
      model.onDisk(other).filter(({ list }) => list === name),
      machine.seen.versions,
    );
    await machine.receive(other, name);
  },
  async carry(model, machine, { name, pick }) {
    const into = choose(
      NAMES.filter((one) => one !== name),
      pick,
    );
    const source = choose(
      machine.seen.tasks.filter(({ list }) => list === name),
      pick,
    );
    const tasks = machine.seen.tasks.filter(({ address }) => address === source?.address);
    // The ledger tells copies apart by their lists, and an archive takes one subject under one id for one task.
    const hasBeenThere = ({ subject }) =>
      [...model.tasks.values()].some((one) => one.subject === subject && one.lists.has(into));
    if (!source || tasks.some(hasBeenThere)) return;
    await unlessRefused(() => machine.command(() => machine.restore(source.address, { into, open: true })));
    for (const { description } of machine.client.readAll(into)) {
      const one = model.tasks.get(description);
      if (one.lists.has(into)) continue;
      Object.assign(one, { wasCarried: model.fleet.now }).lists.add(into);
      // A copy that is made of what is forgotten is forgotten too, by the archive that makes it.
      if (machine.ledger.erased.has(copyOf({ list: name, description }))) {
        machine.ledger.erased.add(copyOf({ list: into, description }));
        one.isUntraceable = true;
      }
    }
  },

  pass: (model, machine, { pick }) => model.pass(machine, pick % 4 ? DAY : 0),
  async pin(model, machine, { name }) {
    const isPinned = machine.seen.pins.includes(name);
    const job = (ctx) => (isPinned ? unpin(ctx, { patterns: [name] }) : pin(ctx, [name]));
    if (await unlessRefused(() => machine.command(job))) model.mark(machine, name, !isPinned);
  },
  async dismiss(model, machine, { pick }) {
    const task = choose(machine.seen.tasks, pick);
    if (!task || !model.allows(machine, task.list)) return;
    const options = { task: task.id, undo: task.closed === 'dismissed' };
    const changed = await unlessRefused(() =>
      machine.command((ctx) => dismiss(ctx, { patterns: [task.address] }, options)),
    );
    if (changed?.length > 0) model.mark(machine, task.description, !options.undo);
  },
  forget: (model, machine, { name }) => eraseList(model, machine, name, () => machine.forget({ patterns: [name] })),
  purge: (model, machine, { name }) =>
    eraseList(model, machine, name, () => machine.purge({ patterns: [name], delete: true })),
  async 'forget task'(model, machine, { pick }) {
    const task = choose(machine.seen.tasks, pick);
    if (!task) return;
    if (pick % 2 && model.onDisk(machine).some((one) => copyOf(one) === copyOf(task)))
      await machine.work((client) => client.delete(task.list, task.id));
    const outcome = await unlessRefused(() => machine.command(() => machine.forgetTask(task.address, task.id)));
    if (!outcome) return;
    noteErased(
      model,
      machine,
      machine.seen.tasks.filter(({ description }) => description === task.description),
      outcome,
    );
    machine.ledger.erased.add(task.description);
  },
  async rule(model, machine) {
    model.configure(machine, { hasRule: !machine.hasRule });
    await machine.command(machine.archive);
  },
  async import(model, machine, { other }) {
    const file = await model.exportOf(other);
    await machine.import(file);
    // An archive that gets a dismissal without its task cannot tie the two together later.
    for (const { description } of other.ledger.copies(({ list }) => !model.allows(machine, list)))
      model.tasks.get(description).wasLeftOut = true;
    machine.ledger.takeIn(other.ledger, (list) => model.allows(machine, list));
    machine.isBackedUp = false;
  },

  /** Nothing may be lost, since the last backup has all but the erasures that came after it. */
  async damage(model, machine, { name, pick }) {
    while (!machine.isBackedUp) await model.pass(machine);
    choose(DAMAGE, pick)(machine.archiveFile);
    for (let day = 0; day < [0, 1, 3, 3][pick % 4]; day++) {
      machine.advance(DAY);
      if (day === 0) create(model, machine, name);
      await passDespiteDamage(machine.ctx, {}).catch((error) => expect(error).toSatisfy(isDamage));
    }
    machine.advance(10_000);
    await repair(machine.ctx);
  },

  'move data'(model, machine) {
    const [from, to] = [machine.dataDir, model.fleet.newPath('data')];
    fs.renameSync(from, to);
    machine.useDataDir(to);
    model.files = new Map([...model.files].map(([file, known]) => [file.replace(`${from}/`, `${to}/`), known]));
  },
  'copy data'(model, machine, { other, pick }) {
    const { ledger, dataDir } = pick % 2 ? other : machine;
    return model.startOver(machine, new Ledger().takeIn(ledger), (to) => fs.cpSync(dataDir, to, { recursive: true }));
  },
  async seed(model, machine, { other }) {
    const file = await model.exportOf(other);
    await model.startOver(machine, new Ledger().takeIn(other.ledger), (to) => fs.cpSync(file, `${to}/archive.db`));
  },
  share(model, machine) {
    if (machine.isMounted) model.configure(machine, { shares: !machine.shares });
  },
  /** A folder that has never been backed up to cannot be told from one that is yet to be made. */
  async unmount(model, machine, { pick }) {
    if (!machine.isMounted) {
      machine.mount();
      await model.pass(machine, 0);
    } else if (model.filesOf(machine).some((file) => model.isShared(file) && BACKUP.test(file))) {
      machine.unmount(pick % 2);
      machine.isBackedUp = false;
    }
  },
  skew(model, machine, { pick }) {
    machine.skew = choose(SKEWS, pick);
    model.clocksAreTrue = false;
  },
  'lose machine id'(model) {
    for (const machine of model.fleet.machines) machine.machineId = undefined;
  },
};

const WEIGHTS = {
  create: 5,
  import: 5,
  pass: 3,
  receive: 3,
  'forget task': 3,
  pin: 2,
  dismiss: 2,
  carry: 2,
  unmount: 2,
  damage: 2,
};

async function play(steps) {
  const model = new Model();
  const { machines } = model.fleet;
  try {
    for (const [at, machine] of machines.entries()) {
      await STEPS.create(model, machine, { name: NAMES[at] });
      await model.pass(machine);
      await model.check(machine);
    }
    for (const [kind, at, name, pick] of steps) {
      const [machine, other] = [machines[at >> 1], machines[((at >> 1) + 1 + (at % 2)) % 3]];
      await STEPS[kind](model, machine, { name, other, pick });
      await model.check(machine, kind);
    }
  } finally {
    model.fleet.remove();
  }
}

test('three machines lose nothing, revive nothing, keep their marks and leave the files of others alone', async () => {
  const kinds = fc.constantFrom(...Object.keys(STEPS).flatMap((kind) => Array(WEIGHTS[kind] ?? 1).fill(kind)));
  const step = fc.noBias(fc.tuple(kinds, fc.nat(5), fc.constantFrom(...NAMES), fc.nat(59)));
  const steps = fc.noBias(fc.array(step, { maxLength: 80, size: 'max' }));
  // Shrinking is slow, and must end before the test times out, or the history that failed is not shown.
  fc.configureGlobal({ interruptAfterTimeLimit: inject('long') ? 1_200_000 : 90_000, markInterruptAsFailure: true });
  await checkProperty(fc.property(steps, play), { quick: 5, long: 70 });
});
