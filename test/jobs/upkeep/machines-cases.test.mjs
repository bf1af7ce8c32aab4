// Short histories of the machines that `test/reliability/machines.test.mjs` runs at random.
import fs from 'node:fs';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { dismiss } from '../../../src/jobs/restore/dismiss.ts';
import { repair } from '../../../src/jobs/upkeep/repair.ts';
import { Fleet } from '../../support/fleet.mjs';
import { DAY } from '../../support/sandbox.mjs';

let fleet;
let desk;
beforeEach(() => {
  fleet = new Fleet();
  [desk] = fleet.machines;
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
