import { describe, expect } from 'vitest';
import { hook } from '../../../src/jobs/capture/hook.ts';
import { inspectAll } from '../../../src/jobs/inventory/inspect.ts';
import { takeInventory } from '../../../src/jobs/inventory/inventory.ts';
import { listEntries } from '../../../src/jobs/queries/list.ts';
import { policyOf } from '../../../src/jobs/retention/policy-in-force.ts';
import { done, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';

const A = uuid('a');
const only = (world) => inspectAll(world.ctx, takeInventory(world.ctx))[0];
const live = (world) => takeInventory(world.ctx).lists.flatMap((list) => (list.live ? list.name : []));

test.for([
  ['an unfinished task', 'open', listOf(done('a'), 'b')],
  ['only completed tasks', 'finished', listOf(done('a'))],
  ['a status in other letters', 'finished', listOf({ status: 'Completed' })],
  ['an unfinished internal task', 'finished', listOf(done('a'), { metadata: { _internal: true } })],
  ['a task that cannot be parsed', 'open', { '1.json': '{' }],
  ['a watermark alone', 'finished', { '.highwatermark': '3' }],
  ['no id ever issued', 'empty', { '.lock': '', 'README.md': 'hello' }],
])('a list with %s is %s', ([, state, files], { world }) => {
  world.list(A, files);
  expect(only(world).state).toBe(state);
});

test("the project is the transcript's first folder, without its worktree, and the title its last custom one", ({
  world,
}) => {
  const transcript = new Transcript(A, '/home/user/app/.claude/worktrees/fix');
  transcript.row({ type: 'custom-title', customTitle: 'Old' }).row({ type: 'custom-title', customTitle: 'New' });
  world.save(transcript.row({ type: 'user', cwd: '/elsewhere' }).title('a prompt'));
  world.list(A, listOf('a'));
  const [{ projects, title }] = listEntries(world.ctx, {}, policyOf(world.ctx)).entries;
  expect({ projects, title }).toEqual({ projects: ['/home/user/app'], title: 'New' });
});

test('the project and title outlive the transcript', async ({ world }) => {
  const file = world.save(new Transcript(A, '/home/user/app').title('Fix it'));
  world.list(A, listOf('a'));
  await world.capture();
  world.disk.unlinkSync(file);
  expect([only(world).projects, only(world).origin.title]).toEqual([['/home/user/app'], 'Fix it']);
});

describe('in use', () => {
  const ALL = [A, 'named', 'session-aaaaaaaa', 'session-bbbbbbbb'];
  const session = (fields) => ({ 'sessions/7.json': { pid: 7, sessionId: A, ...fields } });
  const team = (leadProcess) => ({ 'teams/session-bbbbbbbb/config.json': { leadProcess } });
  const own = [A, 'session-aaaaaaaa'];

  test.for([
    ['a running session', session(), [7], own],
    ['a killed session', session(), [], []],
    ['a session in another container', session({ pidDomain: 'linux:machine:pid:[2]' }), [], own],
    ['a session here that is gone', session({ pidDomain: 'linux:machine:pid:[1]' }), [], []],
    ['a running session whose file is damaged', { 'sessions/7.json': '{' }, [7], ALL],
    ['a dead session whose file is damaged', { 'sessions/7.json': '{' }, [], []],
    ['a team with a running lead', team({ pid: 7 }), [7], ['session-bbbbbbbb']],
    ['a team whose lead is gone', team({ pid: 7 }), [], []],
    ['a team with no lead to check', team(undefined), [], ['session-bbbbbbbb']],
    ['a pointer', { ...session(), 'tasks/session-aaaaaaaa/.session-list': 'named' }, [7], ALL.slice(0, 3)],
  ])('%s', ([, files, pids, names], { world }) => {
    for (const name of ALL) world.list(name, listOf('a'));
    world.write(files);
    world.pids = new Set(pids);
    expect(live(world)).toEqual(names);
  });

  test('a named list is known to be in use once the hook has said so', ({ world }) => {
    world.list('my-list', listOf('a'));
    world.session(A);
    expect([live(world), takeInventory(world.ctx).inUse.unknownLiveList]).toEqual([[], true]);
    hook(world.ctx, { session: A, project: '/home/user/app', listId: 'my list' });
    expect([live(world), takeInventory(world.ctx).inUse.unknownLiveList]).toEqual([['my-list'], false]);
    expect(only(world).projects).toEqual(['/home/user/app']);
  });

  test('what the hook said before a session was resumed does not tell its list now', ({ world }) => {
    hook(world.ctx, { session: A, project: '/home/user/app', listId: 'before' });
    world.advance(1000);
    world.session(A);
    expect(takeInventory(world.ctx).inUse.unknownLiveList).toBe(true);
  });

  test("a session's key file is never opened", ({ world }) => {
    const opened = [];
    world.session(A, 7);
    world.write({ 'sessions/7.abc.key': 'secret' });
    world.intercept((_call, path) => void opened.push(String(path)));
    takeInventory(world.ctx);
    expect(new Set(opened.filter((path) => path.includes('sessions/')))).toEqual(
      new Set([`${world.claude}/sessions/7.json`]),
    );
  });
});

test('on macOS, a name whose spelling cannot be checked does not stop the others', ({ world }) => {
  for (const name of ['closed', 'open']) world.list(name, listOf('a'));
  const native = (path) => {
    if (path.endsWith('/closed')) throw Object.assign(new Error('EACCES injected'), { code: 'EACCES' });
    return path;
  };
  Object.assign(world.ctx.sys, { platform: 'darwin', fs: { ...world.disk, realpathSync: { native } } });
  const { lists, problems } = takeInventory(world.ctx, ['closed', 'open']);
  expect([lists.map(({ name }) => name), problems]).toEqual([
    ['open'],
    [{ subject: 'closed', message: 'EACCES injected' }],
  ]);
});
