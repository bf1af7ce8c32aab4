import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect } from 'vitest';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { ROOT } from '../support/sandbox.mjs';
import { complete, create, LIST, session, update, withClient, withOpenSession, withPlugin } from './session.mjs';

const A = uuid('a');
const OWN = { args: ['--session-id', A] };
const WORK = [create('done'), create('first'), create('second'), complete(1), update(3, { addBlockedBy: ['1', '2'] })];
const OFFER = /taskkeeper: 2 open tasks left .*\/taskkeeper:resume/;
const CARRIED = '#2 [pending] first\n#3 [pending] second [blocked by #2]';

const open = (box) => box.json('search', '--status', 'open').matches.map(({ task }) => task.subject);

beforeEach(async ({ box }) => {
  box.write({ 'settings.json': { showClearContextOnPlanAccept: true, permissions: { disableAutoMode: 'disable' } } });
  await withPlugin(box, 'plugin', 'install');
});

async function expectOfferAndResume(box, client) {
  await client.terminal.shows(OFFER);
  expect(box.names()).toEqual([A]);
  await client.turn([], '/taskkeeper:resume');
  expect(client.mock.requests.at(-1)).toMatch(/<task-data>.*#2 first.*#3 second \(blocked by #2\).*<\/task-data>/);
  expect(await client.turn([LIST, complete(2)])).toEqual([CARRIED, expect.stringMatching(/^Updated task #2/)]);
  await expect.poll(() => open(box)).toEqual(['second']);
}

const IN_PLACE = {
  '/clear': (client) => client.submit('/clear'),
  '/branch': (client) => client.submit('/branch'),
  async 'a plan that clears the context'(client, box) {
    const writePlan = ({ requests }) =>
      fs.writeFileSync(/\/[\w./-]+\/plans\/[\w-]+\.md/.exec(requests.at(-1))[0], '# A plan');
    box.write({ 'plans/.keep': '' });
    client.mock.play([{ name: 'EnterPlanMode', input: {} }, writePlan, { name: 'ExitPlanMode', input: {} }]);
    await client.submit('plan it');
    await client.terminal.shows('clear context');
    await sleep(1500).then(() => client.terminal.type('', 'Enter'));
    await client.terminal.shows(client.mock.lastWords);
  },
};

test.for(Object.entries(IN_PLACE))('after %s, the open tasks are offered and come back', ([, leave], { box }) =>
  withOpenSession(box, OWN, async (client) => {
    await client.turn(WORK);
    await leave(client, box);
    await expectOfferAndResume(box, client);
  }),
);

test('after --fork-session, they come back under the ids that the model remembers', async ({ box }) => {
  await session(box, WORK, OWN);
  await withOpenSession(box, { args: ['--resume', A, '--fork-session'] }, (client) =>
    expectOfferAndResume(box, client),
  );
});

test('after a session is killed, the next one in its project gets them', async ({ box }) => {
  await withOpenSession(box, OWN, async (client) => {
    await client.turn(WORK);
    await expect.poll(() => box.json('search', 'second').matches[0]?.task.blockedBy).toHaveLength(2);
    process.kill(Number.parseInt(fs.readdirSync(`${box.claude}/sessions`)[0], 10), 'SIGKILL');
  });
  await withOpenSession(box, {}, (client) => expectOfferAndResume(box, client));
});

test('a default model, which has no task tools, gets them printed, and no task text before that', async ({ box }) => {
  await session(box, WORK, OWN);
  await withOpenSession(box, { taskTools: false }, async (client) => {
    await client.terminal.shows(OFFER);
    await client.turn([]);
    expect(client.mock.requests.at(-1)).toContain('An earlier session left 2 open tasks');
    expect(client.mock.requests.join()).not.toMatch(/About first|"name":"TaskCreate"/);
    await client.turn([], '/taskkeeper:resume');
    expect(client.mock.requests.at(-1)).toContain('About first');
  });
});

test('with "resume": "auto" they are carried after a clear, unasked', ({ box }) => {
  box.config({ resume: 'auto' });
  return withOpenSession(box, OWN, async (client) => {
    await client.turn(WORK);
    await client.submit('/clear');
    await client.terminal.shows('taskkeeper: carried 2 open tasks here');
    expect(await client.turn([LIST])).toEqual([CARRIED]);
  });
});

test("a -p session's requests hold nothing from the hooks", async ({ box }) => {
  await session(box, WORK, OWN);
  const requests = [];
  await session(box, [], { onRequests: (sent) => requests.push(...sent) });
  expect(requests.length).toBeGreaterThan(0);
  expect(requests.join()).not.toMatch(/open task.? left|earlier session left|NOT PROTECTED/);
});

test("the history skill searches this project's tasks without asking, and gets them as data", async ({ box }) => {
  await session(box, WORK, OWN);
  await session(box, [create('elsewhere'), complete(1)], { project: 'other' });
  await withOpenSession(box, {}, async (client) => {
    const command = `taskkeeper-plugin search --project "${box.home}/project" --status completed`;
    const [found] = await client.turn([{ name: 'Bash', input: { command } }], '/taskkeeper:history');
    expect(found).toMatch(/<task-data>\n.*\[x\] +done\n<\/task-data>/);
  });
});

test('"current" is the list that a team session reads, also after a clear', ({ box }) =>
  withOpenSession(box, { ...OWN, env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' } }, async (client) => {
    await client.turn([create('of the team')]);
    await client.submit('/clear');
    await client.turn([]);
    expect(client.terminal.screen()).not.toContain('taskkeeper:');
    const shown = JSON.parse(box.run(['show', 'current', '--json'], { cwd: `${box.home}/project` }).out);
    expect([shown.name, subjects(shown.tasks)]).toEqual(['session-aaaaaaaa', ['of the team']]);
  }));

test('the installed plugin is valid', ({ box }) =>
  withClient(box, [], (env) => {
    for (const manifest of ['plugin', 'marketplace']) {
      expect(
        box.shell(`claude plugin validate --strict '${box.data}/plugin/.claude-plugin/${manifest}.json'`, { env }),
      ).toMatchObject({ code: 0 });
    }
  }));

test("the README's transcript is what the client shows", ({ box }) =>
  withOpenSession(box, { args: [...OWN.args, '--name', 'Rate limit the public API'] }, async (client) => {
    const subjects = ['Add the rate limit middleware', 'Return Retry-After on 429', 'Document the limits'];
    await client.turn([...subjects.map((subject) => create(subject)), complete(1)]);
    await client.submit('/clear');
    await client.terminal.shows(OFFER);
    await client.turn([update(2, { status: 'in_progress' })], '/taskkeeper:resume');
    const screen = (await client.terminal.shows(/◼ Return.*\n.*Document the limits/)).replaceAll('\u00a0', ' ');
    const [, transcript] = /^```text\n(.*?)\n```/ms.exec(fs.readFileSync(`${ROOT}README.md`, 'utf8'));
    expect(transcript.split('\n').filter((line) => !screen.includes(line))).toEqual([]);
  }));
