import fs from 'node:fs';
import { expect } from 'vitest';
import { planPurge } from '../../../src/jobs/retention/purge.ts';
import { loadPlan, savePlan } from '../../../src/jobs/retention/saved-plan.ts';
import { test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript, task } from '../../support/generate.mjs';

const [A, B] = [uuid('a'), uuid('b')];
const TODOS = [{ content: 'todo', status: 'completed' }];

/** A plan is written to the real disk and read through the world's, so it is carried over, with any `changes`. */
function save(world, request, changes) {
  const file = `${process.env.HOME}/plan.json`;
  savePlan(world.ctx, planPurge(world.ctx, request), file);
  world.write({ 'plan.json': { ...JSON.parse(fs.readFileSync(file, 'utf8')), ...changes } });
}

const load = (world) => loadPlan(world.ctx, `${world.claude}/plan.json`);
const apply = (world) => world.purge({ saved: load(world) });

test('a saved plan removes the lists that it showed, unless they have changed', async ({ world }) => {
  for (const name of ['shown', 'changed']) world.list(name, listOf(name), 40);
  world.list('young', listOf('young'), 1);
  save(world);
  world.list('later', listOf('later'), 40);
  world.client.create('changed', 'more');
  await apply(world);
  expect([world.names(), world.found('')]).toEqual([['changed', 'later', 'young'], ['shown']]);
});

test('a saved plan erases the copies that it showed, and none that it showed as kept', async ({ world }) => {
  for (const name of [A, B]) world.list(name, listOf(name), 40);
  world.save(new Transcript(A, '/home/user/app'));
  await world.purge();
  save(world, { project: ['/home/user/app'], olderThan: 1, delete: true });
  await apply(world);
  expect(world.found('')).toEqual([B]);
});

test('a saved plan erases a list that it deletes, with a copy that was made since', async ({ world }) => {
  world.list('work', listOf('a'), 40);
  save(world, { delete: true });
  await world.capture();
  await apply(world);
  expect([world.names(), world.found('')]).toEqual([[], []]);
});

test('a saved plan forgets a project, and spares a todo file that it showed as kept', async ({ world }) => {
  for (const name of [A, B]) {
    world.save(new Transcript(name, '/home/user/app').create(1, 'secret'));
    world.write({ [`todos/${name}.json`]: TODOS }, 2);
  }
  world.session(B);
  save(world, { project: ['/home/user/app'], olderThan: 0, delete: true });
  world.pids.clear();
  await apply(world);
  await world.recover();
  expect([Object.keys(world.files('../todos')), world.found('')]).toEqual([[`${B}.json`], []]);
});

const ERASURE = { id: 1, name: 'old', withList: false, fingerprint: '' };

test.for([
  ['is of another format', { format: 1 }, 'format is not as'],
  ['names a list outside tasks/', { lists: [{ name: '../x', action: 'delete', fingerprint: '' }] }, 'lists.0.name'],
  ['names a file outside todos/', { todoFiles: [{ file: '../x', fingerprint: '' }] }, 'todoFiles.0.file'],
  ['is for another Claude directory', { claudeDir: '/other' }, 'it was made for /other'],
  ['erases from another archive', { archive: '/other', erasures: [ERASURE] }, 'for the archive /other'],
  ['deletes copies in another archive', { archive: '/other', erasesCopies: true }, 'for the archive /other'],
])('a plan that %s is refused', ([, changes, why], { world }) => {
  save(world, {}, changes);
  expect(() => load(world)).toThrow(why);
});

test('a plan that erases nothing can be used with another archive', async ({ world }) => {
  world.list('work', listOf('a'), 40);
  save(world, {}, { archive: '/other' });
  await apply(world);
  expect(world.names()).toEqual([]);
});

test.for([
  ['missing', {}, 'there is no such file'],
  ['not JSON', { 'plan.json': '{' }, 'it is not as'],
  ['a folder', { 'plan.json/file': '' }, 'cannot be used'],
])('a plan that is %s is refused', ([, files, why], { world }) => {
  world.write(files);
  expect(() => load(world)).toThrow(why);
});

test.for([
  ['a project', { project: ['/home/user/app'], olderThan: 0, delete: true }, B],
  ["a session's list", { patterns: [A], delete: true }, A],
])('a saved erasure of %s leaves later work to be recovered', async ([, request, session], { world }) => {
  world.list(A, listOf('shown'), 40);
  world.save(new Transcript(A, '/home/user/app'));
  await world.purge();
  save(world, request);
  world.advance(3_600_000);
  world.save(new Transcript(session, '/home/user/app', Date.now() - 60_000).create(1, 'later'));
  await apply(world);
  await world.recover();
  expect(world.found('')).toEqual(['later']);
});

test('a saved plan keeps a list that has gained a task in the archive', async ({ world }) => {
  world.list(A, { '2.json': task(2, { subject: 'shown' }) }, 1);
  await world.capture();
  save(world, { patterns: [A], delete: true });
  world.save(new Transcript(A, '/home/user/app').create(1, 'not shown'));
  await world.recover();
  const { lists } = await apply(world);
  expect([lists[0].reason.code, world.found('').sort()]).toEqual(['changed', ['not shown', 'shown']]);
});

test('a saved plan keeps the lists and copies that have been assigned since', async ({ world }) => {
  for (const name of [A, B]) world.list(name, listOf(name), 1);
  await world.purge({ patterns: [B] });
  save(world, { patterns: [A, B], delete: true });
  world.advance(1000);
  await world.assign('/home/user/other', { patterns: [A, B] });
  await apply(world);
  expect([world.names(), world.found('').sort()]).toEqual([[A], [A, B]]);
});
