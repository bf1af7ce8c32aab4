import { describe, expect } from 'vitest';
import { subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript } from '../../support/generate.mjs';
import { DAY, writeTree } from '../../support/sandbox.mjs';
import { WorkingSession } from '../../support/working-session.mjs';

const [A, B] = [uuid('a'), uuid('b')];
const ACME = '/home/user/clients/acme';
const HOUR = 3_600_000;
const forbid = (world, project = '~/clients/acme') => world.config({ rules: [{ project, action: 'delete' }] });
const projectsOf = (world, name) => world.entries({ patterns: [name] })[0].projects;

describe('under a delete rule, no copy is made', () => {
  test('of a named list once its session has ended, and the project can still be purged', async ({ world }) => {
    forbid(world);
    world.session(A);
    world.client.create('work', 'secret');
    world.hook(A, ACME, 'work');
    world.pids.clear();
    await world.pass();
    expect(world.holds('secret')).toBe(false);
    await world.purge({ project: [ACME], olderThan: 0, delete: true });
    expect([world.names(), world.holds(A)]).toEqual([[], false]);
  });

  test("of a sibling worktree's list once the worktree is removed", async ({ world }) => {
    forbid(world);
    const remove = world.worktree(ACME, '/home/user/fix');
    new WorkingSession(world, A, '/home/user/fix/api').create('secret');
    await world.pass();
    remove();
    await world.pass(world.client.create(A, 'secret too'));
    await world.recover();
    expect([world.holds('secret'), projectsOf(world, A)]).toEqual([false, [`${ACME}/api`]]);
  });

  test('of a list or a todo file once its transcript is swept', async ({ world }) => {
    forbid(world);
    const files = [
      new WorkingSession(world, A, ACME).create('secret').title('secret title').file,
      world.save(new Transcript(B, ACME)),
    ];
    world.write({ [`todos/${B}.json`]: [{ content: 'secret todo', status: 'pending' }] });
    await world.pass();
    for (const file of files) world.disk.unlinkSync(file);
    await world.pass(world.client.create(A, 'secret too'));
    await world.migrate();
    expect(world.holds('secret')).toBe(false);
  });

  test('of a named list that has been copied to another disk', async ({ world }) => {
    forbid(world);
    world.list('work', listOf('secret'), 1);
    world.hook(A, ACME, 'work');
    world.disk.renameSync(`${world.tasks}/work`, '/aside');
    await world.pass();
    await world.pass(world.list('work', listOf('secret'), 1));
    expect(world.holds('secret')).toBe(false);
  });

  test.for(['on disk', 'wiped'])('by recover, of a named list that is %s', async (state, { world }) => {
    world.config({ rules: [{ name: 'acme-*', action: 'delete' }] });
    new WorkingSession(world, A, ACME, 'acme-1').create('secret').finish();
    new WorkingSession(world, B, '/app').create('public').finish();
    if (state === 'wiped') for (const name of ['acme-1', B]) world.client.wipe(name);
    await world.archive();
    expect(await world.recover()).toMatchObject({ withheld: 1 });
    expect([world.holds('secret'), world.found('')]).toEqual([false, ['public']]);
    world.config({});
    await world.recover();
    expect(world.found('secret')).toEqual(['secret']);
  });

  test.for([
    '~/clients/*',
    '~/**/acme',
    '~/clients/acme ',
    '~/clients/acme/',
    '~/Clients/ACME',
    '~/{clients,work}/a?me',
  ])('where the rule says %j', async (project, { world }) => {
    forbid(world, project);
    writeTree(ACME, {}, 0, world.disk);
    new WorkingSession(world, A, `${ACME}/api`).create('secret');
    new WorkingSession(world, B, '/home/user/clients-old').create('public');
    await world.archive();
    expect(world.found('')).toEqual(['public']);
  });
});

test('a rule does not reach a folder in other letters where its own exists', async ({ world }) => {
  forbid(world);
  writeTree(ACME, {}, 0, world.disk);
  new WorkingSession(world, A, '/home/user/clients/Acme').create('public');
  await world.archive();
  expect(world.found('')).toEqual(['public']);
});

describe('a copy that was made before the project was known', () => {
  /** The list is captured before the transcript tells anything. */
  async function capturedEarly(world, subject) {
    const session = new WorkingSession(world, A, ACME, 'work').create(subject);
    const bytes = world.disk.readFileSync(session.file);
    world.disk.unlinkSync(session.file);
    await world.pass(world.advance(HOUR));
    return () => world.disk.writeFileSync(session.file, bytes);
  }

  test.for(['pass', 'archive', 'recover'])(
    'is erased by the next %s, also once the list is gone',
    async (job, { world }) => {
      forbid(world);
      const transcriptArrives = await capturedEarly(world, 'secret');
      expect(world.holds('secret')).toBe(true);
      world.client.sweep('work');
      await world[job](transcriptArrives());
      await world.recover();
      expect([world.holds('secret'), world.entries()]).toEqual([false, []]);
    },
  );

  test('stays as far as it was made before the rule', async ({ world }) => {
    const transcriptArrives = await capturedEarly(world, 'before');
    forbid(world);
    world.client.update('work', 1, { description: 'secret' });
    await world.pass(world.client.create('work', 'secret too'));
    await world.pass(transcriptArrives());
    expect([world.holds('secret'), world.found('')]).toEqual([false, ['before']]);
  });

  test('stays where only a later rule matches it', async ({ world }) => {
    forbid(world, '~/other');
    const transcriptArrives = await capturedEarly(world, 'before');
    forbid(world);
    await world.pass(transcriptArrives());
    expect(world.found('')).toEqual(['before']);
  });

  test('is erased when the list is assigned to the project', async ({ world }) => {
    forbid(world);
    await capturedEarly(world, 'secret');
    await world.assign(ACME, { patterns: ['work'] });
    expect(world.holds('secret')).toBe(false);
  });
});

describe('a named list is tied to its sessions by their transcripts', () => {
  test('which give its projects, and that it is in use', async ({ world }) => {
    new WorkingSession(world, A, '/app', 'work').create('a');
    world.advance(HOUR);
    new WorkingSession(world, B, '/shop', 'work').update(1, { status: 'in_progress' }).create('b');
    world.session(B);
    expect((await world.purge({ patterns: ['work'] })).lists).toMatchObject([{ reason: { code: 'live' } }]);
    world.pids.clear();
    expect(projectsOf(world, 'work').sort()).toEqual(['/app', '/shop']);
  });

  test('also when they are gone later', async ({ world }) => {
    const { file } = new WorkingSession(world, A, '/app', 'work').create('a');
    await world.pass();
    world.disk.unlinkSync(file);
    expect(world.show('work').generation).toMatchObject({ projects: ['/app'], sessions: [A] });
  });

  test.for([
    ['has', () => {}],
    ['had', (world) => world.purge({ patterns: ['work'] })],
    ['had, and has forgotten,', (world) => world.purge({ patterns: ['work'], delete: true })],
  ])('and one that %s a task takes no other of the same id and words', async ([, then], { world }) => {
    world.save(new Transcript(B, '/shop').create(1, 'Run tests'));
    new WorkingSession(world, A, '/app', 'work').create('Run tests');
    await world.pass();
    await then(world);
    await world.recover();
    expect(world.show(B)).toMatchObject({ generation: { projects: ['/shop'] }, tasks: [{ subject: 'Run tests' }] });
    expect(world.entries({ project: ['/shop'] })).toHaveLength(1);
  });
});

test('a worktree counts as its repository after it is removed, and can still be named by its own path', async ({
  world,
}) => {
  const remove = world.worktree('/app', '/app-fix');
  new WorkingSession(world, A, '/app-fix').create('a');
  new WorkingSession(world, B, '/app').create('b');
  await world.archive();
  remove();
  expect(['/app', '/app-fix'].map((folder) => world.entries({ project: [folder] }).length)).toEqual([2, 1]);
});

test.for([
  ['before any task', (transcript, move) => move(transcript).create(1, 'a'), ['/shop']],
  ['after a task', (transcript, move) => move(transcript.create(1, 'a')), ['/app', '/shop']],
])('a session that is moved %s', async ([, act, projects], { world }) => {
  const transcript = act(new Transcript(A, '/app'), (one) => one.row({ type: 'relocated', relocatedCwd: '/shop' }));
  world.save(Object.assign(transcript, { cwd: '/shop' }));
  world.list(A, listOf('a'));
  expect(projectsOf(world, A)).toEqual(projects);
});

describe('assign', () => {
  test('sets the project for good, of a list that is captured or not', async ({ world }) => {
    const session = new WorkingSession(world, A, '/app').create('a');
    await world.archive();
    world.list('work', listOf('b'));
    await world.assign('/shop', { patterns: [A, 'work'] });
    session.create('more');
    world.hook(A, '/app');
    await world.recover();
    expect([projectsOf(world, A), projectsOf(world, 'work')]).toEqual([['/shop'], ['/shop']]);
  });

  test("follows a moved folder with its subfolders, and leaves a shared list's other project", async ({ world }) => {
    new WorkingSession(world, A, '/old/api').create('a');
    world.client.create('work', 'b');
    world.hook(B, '/old', 'work');
    world.hook(uuid('c'), '/other', 'work');
    await world.purge({ patterns: [A] });
    await world.assign('/new', { project: ['/old'] });
    expect([projectsOf(world, A), projectsOf(world, 'work')]).toEqual([['/new/api'], ['/new', '/other']]);
  });
});

describe('a title', () => {
  const summary = (text, leafUuid) => JSON.stringify({ type: 'summary', summary: text, leafUuid });
  const lastRow = (transcript) => `row-${transcript.at}`;

  test.for([
    ["is the session's name", (one) => one.row({ customTitle: 'Named' }).title('AI'), 'Named'],
    ['is else its AI title', (one) => one.title('AI').prompt('continue'), 'AI'],
    [
      'is else its own summary',
      (one) => one.rows.unshift(summary('Own', lastRow(one)), summary('Foreign', 'other')),
      'Own',
    ],
    ["is not another session's summary", (one) => one.rows.unshift(summary('Foreign', 'other')), 'first task'],
    ['is never a prompt', (one) => one.prompt('the password is hunter2'), 'first task'],
  ])('%s', async ([, add, title], { world }) => {
    const transcript = new Transcript(A, '/app');
    add(transcript);
    world.save(transcript);
    await world.archive(world.list(A, listOf('first task')));
    expect([world.entries()[0].title, world.holds('hunter2')]).toEqual([title, false]);
  });

  test.for([
    ['Rotate key hunter2', ''],
    ['Tidy up', 'Tidy up'],
  ])(
    '%j is erased with a task only if it has its words, and no later one brings them back',
    async ([title, left], { world }) => {
      const session = new WorkingSession(world, A, '/app').create('other').create('Set hunter2').title(title).finish();
      await world.archive();
      await world.archive(world.client.wipe(A));
      await world.forgetTask(A, '2');
      session.title('More on hunter2').create('next');
      await world.pass(world.advance(DAY));
      await world.purge({ patterns: [A] });
      await world.recover();
      expect([world.holds('hunter2'), world.show(A).generation.title]).toEqual([false, left]);
      expect(subjects(world.show(A).tasks)).toEqual(['other', 'next']);
    },
  );
});
