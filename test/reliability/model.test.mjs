// Interleaves what Claude Code does to lists with what taskkeeper does, and checks the promises after each step.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { pin, unpin } from '../../src/jobs/retention/pin.ts';
import { uuid } from '../support/fixtures.mjs';
import { checkProperty, unlessRefused } from '../support/properties.mjs';
import { DAY } from '../support/sandbox.mjs';
import { World } from '../support/world.mjs';

const NAMES = [uuid('a'), 'shared'];

class Model {
  /** For each name, the bytes of each version that has been captured and not forgotten. */
  kept = new Map(NAMES.map((name) => [name, new Set()]));
  forgotten = new Set();
  pinned = new Set();
  live = false;
  subjects = 0;

  constructor(world) {
    this.world = world;
  }

  captured(name, files = this.world.files(name)) {
    for (const [file, bytes] of Object.entries(files)) if (file.endsWith('.json')) this.kept.get(name).add(bytes);
  }

  /** Runs a job that may remove lists. What it removes must be kept, and what it leaves must be untouched. */
  async removing(job, mayRemove) {
    const before = NAMES.map((name) => this.world.files(name));
    await job();
    for (const [index, name] of NAMES.entries()) {
      if (this.world.names().includes(name) || Object.keys(before[index]).length === 0) {
        expect(this.world.files(name)).toEqual(before[index]);
        continue;
      }
      expect(mayRemove(name) && !this.pinned.has(name) && !(this.live && name === NAMES[0])).toBe(true);
      this.captured(name, before[index]);
    }
  }

  ageOf(name) {
    return Date.now() - (this.touched?.[name] ?? 0);
  }

  touch(name) {
    this.touched = { ...this.touched, [name]: Date.now() };
  }

  check() {
    for (const [name, versions] of this.kept) {
      const held = new Set(this.world.versions(name).map(({ content }) => content.toString('latin1')));
      expect([...versions].filter((bytes) => !held.has(bytes))).toEqual([]);
      expect([...held].filter((bytes) => this.forgotten.has(bytes))).toEqual([]);
    }
    expect(this.world.names().filter((name) => !NAMES.includes(name))).toEqual([]);
  }
}

/** A change by the client to a list that has tasks. */
const change = (act) => (model, name, pick) => {
  const ids = model.world.client.ids(name);
  if (ids.length === 0) return;
  act(model.world.client, name, ids[pick % ids.length], model);
  model.touch(name);
};

const STEPS = {
  create(model, name) {
    model.world.client.create(name, `subject ${++model.subjects}`);
    model.touch(name);
  },
  update: change((client, name, id, model) => client.update(name, id, { subject: `subject ${++model.subjects}` })),
  complete: change((client, name, id) => client.update(name, id, { status: 'completed' })),
  delete: change((client, name, id) => client.delete(name, id)),
  wipe: change((client, name) => client.wipe(name)),
  sweep: (model, name) => model.world.client.sweep(name),
  wait: (model, _, pick) => model.world.advance([3000, DAY, 31 * DAY][pick % 3]),
  session(model) {
    model.live = !model.live;
    if (model.live) model.world.session(NAMES[0]);
    else model.world.pids.clear();
  },
  async capture(model) {
    await model.world.capture();
    for (const name of NAMES) model.captured(name);
  },
  async pass(model) {
    await model.removing(model.world.pass, (name) => model.ageOf(name) > 30 * DAY);
    for (const name of NAMES) model.captured(name);
  },
  purge: (model, name) =>
    model.removing(
      () => unlessRefused(() => model.world.purge({ patterns: [name] })),
      (removed) => removed === name,
    ),
  async restore(model, name, pick) {
    const before = Object.entries(model.world.files(name)).filter(([file]) => file.endsWith('.json'));
    await unlessRefused(() => model.world.restore(pick % 2 ? name : `${name}@1`));
    const after = model.world.files(name);
    expect(after).toMatchObject(Object.fromEntries(before));
    const known = (bytes) => model.kept.get(name).has(bytes) || before.some(([, was]) => was === bytes);
    for (const id of model.world.client.ids(name)) expect(known(after[`${id}.json`])).toBe(true);
    model.captured(name, Object.fromEntries(before));
  },
  async pin(model, name) {
    if (model.pinned.delete(name)) return unpin(model.world.ctx, { patterns: [name] });
    await pin(model.world.ctx, [name]);
    model.pinned.add(name);
    model.captured(name);
  },
  async forget(model, name) {
    const onDisk = model.world.names().includes(name);
    const outcome = await unlessRefused(() => model.world.forget({ patterns: [name] }));
    const erased = Boolean(outcome);
    if (onDisk || (model.pinned.has(name) && model.kept.get(name).size > 0)) return expect(erased).toBe(false);
    for (const bytes of model.kept.get(name)) model.forgotten.add(bytes);
    model.kept.get(name).clear();
    // The disk is captured before a named list is erased.
    if (name === 'shared' && outcome?.erasures.length > 0) for (const other of NAMES) model.captured(other);
  },
};

test('the promises hold after every step of any sequence', async () => {
  const kinds = fc.constantFrom(...Object.keys(STEPS), 'create', 'create', 'capture');
  const steps = fc.array(fc.tuple(kinds, fc.constantFrom(...NAMES), fc.nat(5)), { maxLength: 40, size: 'max' });
  const property = fc.property(steps, async (sequence) => {
    const model = new Model(new World());
    try {
      for (const [kind, name, pick] of sequence) {
        model.world.advance(1);
        await STEPS[kind](model, name, pick);
        model.check();
      }
    } finally {
      model.world.close();
    }
  });
  await checkProperty(property, { quick: 300, long: 10_000 });
});
