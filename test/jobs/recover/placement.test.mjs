import { describe, expect } from 'vitest';
import { search } from '../../../src/jobs/queries/search.ts';
import { subjects, test, uuid } from '../../support/fixtures.mjs';
import { Transcript } from '../../support/generate.mjs';
import { DAY } from '../../support/sandbox.mjs';
import { WorkingSession } from '../../support/working-session.mjs';

const [A, B, C] = [uuid('a'), uuid('b'), uuid('c')];
const APP = '/home/user/app';
const TEAM = 'session-aaaaaaaa';
const DONE = { status: 'completed' };

/** A transcript that starts so many minutes into the day's work. */
const start = (session, minute = 0, project = APP) =>
  new Transcript(session, project, Date.now() - DAY + minute * 60_000);

function held(world) {
  const { found, lists } = search(world.ctx, {}, {});
  return found
    .map(
      ({ listId, subject, status }) =>
        `${lists.get(listId).name.replace(/^(.)\1{7}-.{27}/, '$1')} ${subject} ${status}`,
    )
    .sort();
}

/** Each case gives the same whether its transcripts are all there at once or arrive one by one. */
describe.each(['at once', 'one by one'])('%s', (pace) => {
  test.for([
    [
      'a lead that makes a team by name, and later deletes it',
      () => [
        start(A)
          .create(1, 'own')
          .marked({ teamName: 'crew' })
          .create(1, 'shared')
          .marked({})
          .update(1, { status: 'in_progress' }),
        start(B, 1).marked({ teamName: 'crew', agentName: 'worker' }).update(1, DONE),
      ],
      ['a own in_progress', 'crew shared completed'],
    ],
    [
      'a teammate in its own process',
      () => [start(A).create(1, 'job'), start(B, 1).marked({ teamName: TEAM, agentName: 'worker' }).update(1, DONE)],
      [`${TEAM} job completed`],
    ],
    [
      'a team that goes on through two clears',
      () => [
        start(A).create(1, 'one'),
        start(B, 1).marked({ session_id: A }).create(2, 'two'),
        start(C, 2).marked({ session_id: A }).update(1, DONE).update(2, DONE),
      ],
      [`${TEAM} one completed`, `${TEAM} two completed`],
    ],
    [
      'a plain session that is cleared',
      () => [start(A).create(1, 'one'), start(B, 1).marked({ session_id: A }).create(1, 'two').update(1, DONE)],
      ['a one pending', 'b two completed'],
    ],
  ])('%s', async ([, transcripts, expected], { world }) => {
    for (const transcript of transcripts()) {
      world.save(transcript);
      if (pace === 'one by one') await world.recover();
    }
    const { sharedGroups, beyondRecovery } = await world.recover();
    expect([held(world), sharedGroups, beyondRecovery]).toEqual([expected, [], 0]);
  });
});

test("a teammate in its lead's process is told by the file beside its transcript", async ({ world }) => {
  world.save(start(A).create(1, 'job'));
  const file = world.save(start(A, 1).update(1, DONE), `${A}/subagents/agent-aworker-1.jsonl`);
  world.disk.writeFileSync(file.replace('.jsonl', '.meta.json'), JSON.stringify({ teamName: TEAM }));
  await world.recover();
  expect(held(world)).toEqual([`${TEAM} job completed`]);
});

test('a pointer leads to the list that a cleared team session used', async ({ world }) => {
  world.list(TEAM, { '.highwatermark': '1' });
  world.list('session-bbbbbbbb', { '.session-list': TEAM });
  for (const transcript of [start(A).create(1, 'job'), start(B, 1).update(1, DONE)]) world.save(transcript);
  expect([(await world.recover()).beyondRecovery, held(world)]).toEqual([0, [`${TEAM} job completed`]]);
});

describe('a shared list', () => {
  const shared = () => [start(A).create(1, 'one'), start(B, 1).create(2, 'two').update(1, DONE).update(2, DONE)];

  test('is joined where a wiped list on disk fits it', async ({ world }) => {
    const transcripts = shared();
    for (const transcript of transcripts) world.save(transcript);
    world.list('work', { '.highwatermark': '2' }, (Date.now() - transcripts[1].at - 5000) / DAY);
    expect([await world.recover(), held(world)]).toMatchObject([
      { sharedGroups: [], beyondRecovery: 0 },
      ['work one completed', 'work two completed'],
    ]);
  });

  test('is not claimed of sessions that have lists of their own', async ({ world }) => {
    for (const transcript of shared())
      world.list(transcript.session, { '.highwatermark': '2' }, world.save(transcript) && 0);
    expect((await world.recover()).sharedGroups).toEqual([]);
  });
});

test.for([
  ['a folder deeper', `more/${A}.jsonl`],
  ['set aside', `${A}.orphaned-1-x.jsonl`],
  ['superseded', `${A}.jsonl.superseded-1`],
  ['under another name', 'copy.jsonl'],
])('a transcript that is %s is found', async ([, name], { world }) => {
  world.save(start(A).create(1, 'job'), name);
  await world.recover();
  expect([held(world), world.entries()[0].projects]).toEqual([['a job pending'], [APP]]);
});

test('a linked project is followed, and a link in a circle is not', async ({ world }) => {
  start(A).create(1, 'job').save('/elsewhere', undefined, world.disk);
  world.write({ 'projects/.keep': '' });
  for (const [name, target] of [
    ['linked', '/elsewhere/projects'],
    ['circle', world.claude],
  ])
    world.disk.symlinkSync(target, `${world.claude}/projects/${name}`);
  expect(await world.recover()).toMatchObject({ tasks: 1, transcripts: 1 });
});

describe('todos', () => {
  const write = (transcript, statuses) =>
    transcript.call(
      'TodoWrite',
      { todos: Object.entries(statuses).map(([content, status]) => ({ content, status })) },
      'ok',
    );

  test('are all kept in their last state, and only those of the last list are open', async ({ world }) => {
    const transcript = write(start(A), { done: 'pending', dropped: 'pending' });
    await world.recover(world.save(transcript) && undefined);
    world.save(write(write(transcript, { done: 'completed', dropped: 'pending' }), { next: 'pending' }));
    await world.recover();
    expect(held(world)).toEqual(['a done completed', 'a dropped pending', 'a next pending']);
    expect(subjects(search(world.ctx, { status: ['open'] }, {}).found)).toEqual(['next']);
  });

  test("of an inline subagent, and of a session that goes on in another's file, are their own", async ({ world }) => {
    const transcript = write(write(start(A), { main: 'pending' }).marked({ isSidechain: true }), {
      helper: 'completed',
    });
    world.save(write(transcript.marked({ sessionId: B }), { later: 'pending' }));
    await world.recover();
    expect(held(world)).toEqual(['a main pending', 'a-agent-inline helper completed', 'b later pending']);
  });
});

describe('a session whose own list was swept unseen, seconds before another project wrote a named one', () => {
  function work(world) {
    const ours = new WorkingSession(world, uuid('a'), '/home/user/app').create('Ours');
    world.client.sweep(ours.list);
    world.advance(10_000);
    return new WorkingSession(world, uuid('b'), '/home/user/acme', 'theirs').create('Theirs');
  }

  test('is not taken for a writer of it while it has its tasks', async ({ world }) => {
    work(world);
    await world.pass(world.advance(10_000));
    expect([uuid('a'), 'theirs'].map((name) => world.show(name).tasks.map(({ subject }) => subject))).toEqual([
      ['Ours'],
      ['Theirs'],
    ]);
  });

  test.for(['app', 'acme'])('lifts no delete rule on %s once it is wiped', async (project, { world }) => {
    world.config({ rules: [{ project: `/home/user/${project}`, action: 'delete' }] });
    const theirs = work(world);
    await world.archive();
    theirs.finish().client.wipe('theirs');
    await world.pass(world.advance(10_000));
    expect(world.holds(project === 'app' ? 'About Ours' : 'About Theirs')).toBe(false);
  });
});
