import { expect } from 'vitest';
import { pin } from '../../../src/jobs/retention/pin.ts';
import { test, uuid } from '../../support/fixtures.mjs';

const A = uuid('a');
const FILE = `todos/${A}.json`;
const todos = (content) => [{ content, status: 'pending' }];
const left = (world) => Object.keys(world.files('../todos')).length;

const stop = ({ ctx }) => {
  const stopping = new AbortController();
  Object.assign(ctx, { signal: stopping.signal, progress: () => stopping.abort() });
};

const failChecks = (world) =>
  world.intercept((call, path) => {
    if (call === 'lstatSync' && path.endsWith(FILE)) throw new Error('EIO');
  });

const failUnlinks = (world) =>
  world.intercept((call, _, done) => {
    if (call !== 'unlink') return true;
    done(new Error('EIO'));
    return false;
  });

test.for([
  ['is pinned after the plan', ({ ctx }) => pin(ctx, [A]), 'pinned'],
  ['is reached after a request to stop', stop, 'interrupted'],
  ['cannot be checked', failChecks, 'failed'],
  ['cannot be unlinked', failUnlinks, 'failed'],
])('a file that %s stays', async ([, change, code], { world }) => {
  world.write({ [FILE]: [] }, 40);
  const { todoFiles } = await world.migrate(() => change(world));
  expect([todoFiles, left(world)]).toMatchObject([[{ action: 'keep', reason: { code } }], 1]);
});

test.for([
  ['is rewritten', (world) => world.write({ [FILE]: todos('new') }, 5), 'changed', 1],
  ['is removed', (world) => world.disk.unlinkSync(`${world.claude}/${FILE}`), 'changed', 0],
  ['is reached after a request to stop', stop, 'interrupted', 1],
])('a file that %s before its conversion is not converted', async ([, change, code, files], { world }) => {
  world.write({ [FILE]: todos('old') }, 10);
  const { todoFiles } = await world.migrate(() => change(world));
  expect(todoFiles).toMatchObject([{ action: 'keep', reason: { code }, copy: false, install: false }]);
  expect([left(world), world.found(''), world.names()]).toEqual([files, [], []]);
});

test('a file under a delete rule goes without a copy', async ({ world }) => {
  world.config({ rules: [{ action: 'delete' }] });
  world.write({ [FILE]: todos('secret') }, 40);
  await world.migrate();
  expect([left(world), world.versions()]).toEqual([0, []]);
});

test('migrate removes a file before it expires, and says which files became lists', async ({ world }) => {
  world.write({ [FILE]: todos('a'), [`todos/${uuid('b')}.json`]: todos('b') }, 10);
  const { todoFiles } = await world.migrate(() => world.list(uuid('b'), {}));
  expect([left(world), todoFiles.map(({ install }) => install)]).toEqual([0, [true, false]]);
});
