// Short histories of the machines that `test/reliability/machines.test.mjs` runs at random.
import fs from 'node:fs';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { dismiss } from '../../../src/jobs/restore/dismiss.ts';
import { repair } from '../../../src/jobs/upkeep/repair.ts';
import { Fleet } from '../../support/fleet.mjs';
import { DAY, holdsText } from '../../support/sandbox.mjs';

let fleet;
let desk;
let laptop;
beforeEach(() => {
  fleet = new Fleet();
  [desk, laptop] = fleet.machines;
});
afterEach(() => fleet.remove());

async function passDays(machine, days) {
  for (let day = 0; day < days; day++) await machine.command(() => machine.pass(machine.advance(DAY)));
}

test('a backup stays while it alone holds a dismissal', async () => {
  await desk.work((client) => client.create('work', 'Write the docs'));
  await desk.command((ctx) => dismiss(ctx, { patterns: ['work'] }, {}));
  await passDays(desk, 1);
  fs.rmSync(desk.archiveFile);
  await passDays(desk, 3);
  await repair(desk.ctx);
  expect((await desk.look()).tasks).toMatchObject([{ closed: 'dismissed' }]);

  await passDays(desk, 2);
  expect(fs.readdirSync(`${desk.dataDir}/backups`)).toHaveLength(2);
});

test.each([{ into: 'next' }, { as: 'next' }])(
  'a forgotten task that is restored with %o stays forgotten',
  async (to) => {
    await desk.work((client) => client.create('work', 'Rotate the key'));
    await laptop.import(await desk.exportTo(fleet.newPath('export')));
    await laptop.command(() => laptop.forgetTask('work', '1'));
    await desk.import(await laptop.exportTo(fleet.newPath('export')));
    await desk.command(() => desk.restore('work', to));
    expect((await desk.look()).owedToLists.sort()).toEqual(['next', 'work']);

    await desk.command(() => desk.purge({ patterns: ['work'], delete: true }));
    await desk.work((client) => client.sweep('next'));
    await passDays(desk, 1);
    expect(holdsText(desk.dataDir, 'Rotate the key')).toBe(false);
  },
);

test('a carried copy that is first captured after its task was forgotten is erased once it has gone', async () => {
  desk.config({ rules: [{ name: 'next', action: 'delete' }] });
  await desk.work((client) => client.create('work', 'Rotate the key'));
  await desk.command(() => desk.restore('work', { into: 'next' }));
  await desk.work((client) => client.sweep('work'));
  await desk.command(() => desk.forgetTask('work', '1'));
  desk.config({});
  await passDays(desk, 1);
  expect((await desk.look()).owedToLists).toEqual(['next']);

  await desk.work((client) => client.sweep('next'));
  await passDays(desk, 1);
  expect(holdsText(desk.dataDir, 'Rotate the key')).toBe(false);
});

test('a task whose file comes back after another life of its list is the same task', async () => {
  await desk.work((client) => client.create('work', 'Rotate the key'));
  await laptop.receive(desk, 'work');
  await desk.work((client) => client.sweep('work'));
  await desk.work((client) => client.create('work', 'Write the docs'));
  await desk.receive(laptop, 'work');
  const open = (await desk.look()).tasks.filter(({ closed }) => !closed);
  expect(open.map(({ address }) => address).sort()).toEqual(['work@2', 'work@3']);

  await desk.work((client) => client.sweep('work'));
  await desk.command(() => desk.forgetTask('work@3', '1'));
  expect(holdsText(desk.dataDir, 'Rotate the key')).toBe(false);
});

test('an import keeps two tasks with one id apart where each archive has their list in two parts', async () => {
  await desk.work((client) => client.create('work', 'Rotate the key'));
  await laptop.receive(desk, 'work');
  await desk.work((client) => client.sweep('work'));
  await desk.work((client) => client.create('work', 'Write the docs'));
  const exported = await desk.exportTo(fleet.newPath('export'));
  laptop.useDataDir(fleet.newPath('data'));
  fs.cpSync(exported, laptop.archiveFile);
  await desk.receive(laptop, 'work');
  await desk.work((client) => client.create('work', 'Tag the release'));
  await laptop.work((client) => client.create('work', 'Fix the build'));

  await laptop.import(await desk.exportTo(fleet.newPath('export')));
  const seconds = (await laptop.look()).tasks.filter(({ id }) => id === '2');
  expect(seconds.map(({ subject }) => subject).sort()).toEqual(['Fix the build', 'Tag the release']);
});
