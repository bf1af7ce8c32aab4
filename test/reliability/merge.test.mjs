// Three machines work, copy lists to each other, carry and forget. Their archives give the same result in any order.
import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyInto } from '../../src/archive/erase/exported-copy.ts';
import { pinnedNames } from '../../src/archive/notes/marks.ts';
import { setProperty } from '../../src/archive/notes/properties.ts';
import { allGenerations } from '../../src/archive/read/generations.ts';
import { historyOf, tasksOf } from '../../src/archive/read/tasks.ts';
import { dismiss } from '../../src/jobs/restore/dismiss.ts';
import { pin, unpin } from '../../src/jobs/retention/pin.ts';
import { importArchive } from '../../src/jobs/upkeep/import.ts';
import { uuid } from '../support/fixtures.mjs';
import { Transcript } from '../support/generate.mjs';
import { checkProperty, unlessRefused } from '../support/properties.mjs';
import { World } from '../support/world.mjs';

const NAMES = [uuid('a'), 'work'];
const ORDERS = ['012', '021', '102', '120', '201', '210'];

async function play(steps, folder) {
  const worlds = [new World(), new World(), new World()];
  const forgotten = new Set();
  const made = new Set();
  /** One machine at a time works on a name, and may hand it on. */
  const owners = new Map(NAMES.map((name) => [name, worlds[0]]));
  const actions = {
    create: (world, name) =>
      made.add(world.client.read(name, world.client.create(name, `subject ${made.size}`)).subject),
    finish: (world, name) => world.client.finish(name),
    wipe: (world, name) => world.client.ids(name).length > 0 && world.client.wipe(name),
    sweep: (world, name) => world.client.sweep(name),
    async 'hand on'(world, name, pick) {
      const [next, dir] = [worlds[pick % 3], `${world.tasks}/${name}`];
      if (next === world || !world.disk.existsSync(dir)) return;
      next.disk.mkdirSync(dir);
      for (const file of world.disk.readdirSync(dir)) {
        const { mtime } = world.disk.statSync(`${dir}/${file}`);
        next.disk.writeFileSync(`${dir}/${file}`, world.disk.readFileSync(`${dir}/${file}`));
        next.disk.utimesSync(`${dir}/${file}`, mtime, mtime);
      }
      world.client.sweep(name);
      owners.set(name, next);
      await next.archive();
    },
    carry(world, name) {
      const into = `carried-${worlds.indexOf(world)}`;
      world.list(into, { '.lock': '' });
      return world.restore(name, { into, open: true });
    },
    pin: (world, name, pick) => (pick % 2 ? pin(world.ctx, [name]) : unpin(world.ctx, { patterns: [name] })),
    dismiss: (world, name, pick) => dismiss(world.ctx, { patterns: [name] }, { undo: pick % 3 === 0 }),
    title: (world, name) => name === NAMES[0] && world.save(new Transcript(name, '/home/user/app').title('The title')),
    async forget(world, name, pick) {
      const { tasks } = world.show(name);
      const task = tasks[pick % tasks.length];
      for (const other of world.names().filter((one) => one.startsWith('carried')))
        await world.purge({ patterns: [other] });
      if (task && (await world.forgetTask(name, task.id))) forgotten.add(task.subject);
    },
  };
  for (const [kind, name, pick] of steps) {
    const world = owners.get(name);
    world.advance(60_000);
    await unlessRefused(() => actions[kind](world, name, pick));
    world.advance(60_000);
    await world.archive();
  }
  for (const [at, world] of worlds.entries()) {
    setProperty(world.ctx.archive, 'machine', `machine ${at}`);
    copyInto(world.ctx.archive, `${folder}/${at}`);
    world.close();
  }
  return { made, forgotten };
}

const contentOf = ({ ctx: { archive } }) =>
  allGenerations(archive)
    .map(({ id, name, title }) => ({
      name,
      title: title || undefined,
      pinned: pinnedNames(archive).has(name),
      tasks: tasksOf(archive, id).map(({ id: number, subject, status, closed, gone }) =>
        [number, subject, status, closed, gone].join(' '),
      ),
      versions: historyOf(archive, id)
        .flatMap((version) => (version.name.endsWith('.json') ? String(version.content) : []))
        .sort(),
    }))
    .filter(({ tasks }) => tasks.length > 0)
    .sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));

test('three archives merge to the same in every order, and again', async () => {
  const kinds = fc.constantFrom(
    'create',
    'create',
    'create',
    'finish',
    'wipe',
    'sweep',
    'hand on',
    'hand on',
    'carry',
    'forget',
    'pin',
    'dismiss',
    'title',
  );
  const steps = fc.array(fc.tuple(kinds, fc.constantFrom(...NAMES), fc.nat(5)), { maxLength: 20, size: 'max' });
  const property = fc.property(steps, async (history) => {
    const folder = fs.mkdtempSync(`${process.env.HOME}/merge-`);
    const { made, forgotten } = await play(history, folder);
    const results = [];
    for (const order of ORDERS) {
      const world = new World();
      for (const _ of ['once', 'again']) {
        for (const at of order) await importArchive(world.ctx, `${folder}/${at}`);
        results.push(contentOf(world));
      }
      expect([...new Set(world.found(''))].sort()).toEqual(
        [...made].filter((subject) => !forgotten.has(subject)).sort(),
      );
      world.close();
    }
    for (const result of results) expect(result).toEqual(results[0]);
    fs.rmSync(folder, { recursive: true });
  });
  await checkProperty(property, { quick: 25, long: 150 });
});
