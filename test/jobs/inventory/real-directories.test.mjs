import { describe, expect } from 'vitest';
import { managedPeriod } from '../../../src/claude/settings.ts';
import { checkLists } from '../../../src/jobs/health/check-lists.ts';
import { takeInventory } from '../../../src/jobs/inventory/inventory.ts';
import { byName, subjects, test, uuid } from '../../support/fixtures.mjs';
import { listOf, Transcript, task } from '../../support/generate.mjs';
import { writeTree } from '../../support/sandbox.mjs';

const A = uuid('a');
const fates = async (world) =>
  byName(
    (await world.purge()).lists.map((one) => ({ ...one, name: one.list.name })),
    ({ reason }) => reason.code,
  );

test.for([
  [6, 'live'],
  [8, 'expired'],
])(
  'a team or a session that cannot be checked, %i days after its last sign of life, is %s',
  async ([days, fate], { world }) => {
    for (const name of ['crew', A]) world.list(name, listOf('a'), 300);
    world.write(
      {
        'teams/crew/config.json': { name: 'crew' },
        'sessions/9.json': { pid: 9, sessionId: A, pidDomain: 'linux:other:pid:[2]' },
      },
      days,
    );
    expect(await fates(world)).toEqual({ crew: fate, [A]: fate });
  },
);

test('of a linked list, the tasks alone are captured, and it is never removed', async ({ world }) => {
  writeTree('/elsewhere', { ...listOf('linked'), 'secret.env': 'token' }, 40, world.disk);
  world.disk.symlinkSync('/elsewhere', `${world.tasks}/work`);
  await world.pass();
  world.client.wipe('work');
  await world.pass();
  expect([subjects(world.show('work').tasks), world.holds('token'), world.names()]).toEqual([
    ['linked'],
    false,
    ['work'],
  ]);
});

test.for([0, 1, 2])("Finder's file does not make a list young, with %i captures since", async (captures, { world }) => {
  world.list('work', listOf('a'), 40);
  await world.capture(world.advance(5000));
  world.advance(5000);
  world.list('work', { '.DS_Store': 'view' });
  for (let done = 0; done < captures; done++) await world.capture(world.advance(5000));
  expect([await fates(world), world.names()]).toEqual([{ work: 'expired' }, []]);
});

test('a Windows project selects its lists, and those of its worktrees', ({ world }) => {
  const folders = {
    a: 'C:\\Users\\dev\\app',
    b: 'C:\\Users\\dev\\app\\.claude\\worktrees\\fix',
    c: 'C:\\Users\\dev\\apple',
  };
  for (const [digit, folder] of Object.entries(folders))
    world.list(uuid(digit), listOf('a'), world.save(new Transcript(uuid(digit), folder)) && 0);
  expect(
    world
      .entries({ project: ['c:/users/dev/app'] })
      .map(({ name }) => name[0])
      .sort(),
  ).toEqual(['a', 'b']);
});

test('a task that nests too deep is kept as bytes, and reported', async ({ world }) => {
  const deep = JSON.stringify(task(1, { metadata: 'here' })).replace(
    '"here"',
    `${'{"a":'.repeat(10_000)}1${'}'.repeat(10_000)}`,
  );
  world.list('work', { '1.json': deep, '2.json': task(2) }, 40);
  expect(checkLists(world.ctx, [takeInventory(world.ctx)]).findings).toMatchObject([{ check: 'too-deep' }]);
  await world.purge();
  await world.restore('work');
  expect([world.files('work')['1.json'], world.show('work').unparsed]).toEqual([deep, ['1.json']]);
});

describe('managed settings', () => {
  const REMOTE = '/home/user/.claude/remote-settings.json';
  const FILE = '/Library/Application Support/ClaudeCode/managed-settings.json';
  const PROFILE = '/Library/Managed Preferences/com.anthropic.claudecode.plist';
  const days = (cleanupPeriodDays, more) => ({ cleanupPeriodDays, ...more });

  test.for([
    ['the first source alone', { [REMOTE]: { model: 'x' }, [FILE]: days(7) }, undefined],
    ['a source that merges', { [REMOTE]: { model: 'x', managedSourcesBehavior: 'merge' }, [FILE]: days(7) }, 7],
    ['an empty cache', { [REMOTE]: {}, [FILE]: days(7) }, 7],
    ['an invalid cached period', { [REMOTE]: days(0), [FILE]: days(7) }, 7],
    ['a cache that is not JSON', { [REMOTE]: '{', [FILE]: days(7) }, 7],
    ['an MDM profile', { [PROFILE]: days(3), [FILE]: days(7) }, 3],
  ])('%s', ([, files, expected], { world }) => {
    writeTree('/', files, 0, world.disk);
    Object.assign(world.ctx.sys, {
      platform: 'darwin',
      userName: () => 'user',
      plistAsJson: (file) => world.disk.readFileSync(file),
    });
    expect(managedPeriod(world.ctx)?.days).toBe(expected);
  });
});

test('an unchanged list is not listed again, and a task that is rewritten in place is still noticed', async ({
  world,
}) => {
  world.list('work', listOf('before'), 1);
  world.advance(60_000);
  await world.capture();
  const listed = [];
  world.intercept((call, path) => void (call === 'readdirSync' && listed.push(path)));
  expect([world.entries()[0].title, (await world.capture()).copied]).toEqual(['before', 0]);
  expect(listed).not.toContain(`${world.tasks}/work`);
  world.disk.writeFileSync(`${world.tasks}/work/1.json`, JSON.stringify(task(1, { subject: 'after' })));
  expect([world.entries()[0].title, (await world.capture()).copied]).toEqual(['after', 1]);
});
