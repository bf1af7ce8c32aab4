import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test, uuid } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { preload } from '../support/package.mjs';
import { holdsText, writeTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';
import { WorkingSession } from '../support/working-session.mjs';

const holds = (box, ...tasks) => expect.poll(() => archivedTasks(box)).toEqual(tasks);

describe.each(['inotify', 'FSEvents'])('on %s', (events) => {
  beforeEach(({ box }) => void (events === 'FSEvents' && box.actAsMac()));

  test('a list whose files go one at a time restores whole', async ({ box }) => {
    box.list('work', listOf('a', 'b', 'c', 'd'));
    const before = box.files();
    await box.daemon();
    for (const id of [4, 2, 3, 1]) await sleep(50, fs.unlinkSync(`${box.tasks}/work/${id}.json`));
    fs.rmSync(`${box.tasks}/work`, { recursive: true });
    await holds(box, ...[...'abcd'].map((subject) => `work ${subject} pending list`));
    box.json('restore', 'work');
    expect(box.files()).toMatchObject(before);
    expect(box.json('show', 'work').otherGenerations).toEqual([]);
  });

  test('lists that are moved away and copied back keep their wiped tasks', async ({ box }) => {
    const client = new Simulator(box.tasks);
    client.create('work', 'old', { status: 'completed' });
    await box.daemon();
    client.wipe('work');
    client.create('work', 'new');
    await expect.poll(() => archivedTasks(box)).toContain('work new pending');
    fs.renameSync(box.tasks, `${box.home}/aside`);
    await expect.poll(() => archivedTasks(box)).toContain('work new pending list');
    execFileSync('cp', ['-a', `${box.home}/aside`, box.tasks]);
    await expect.poll(() => archivedTasks(box)).toContain('work new pending');
    expect(box.json('show', 'work')).toMatchObject({
      otherGenerations: [],
      tasks: [{ subject: 'old' }, { subject: 'new' }],
    });
  });

  test('an update that rewords a task whole is the same task', async ({ box }) => {
    const client = new Simulator(box.tasks);
    client.create('work', 'first');
    await box.daemon();
    await expect.poll(() => fs.existsSync(`${box.archive}-wal`)).toBe(false);
    client.update('work', 1, { subject: 'second', description: 'Quite other words' });
    await holds(box, 'work second pending');
  });

  test('a worktree of a project under a delete rule is not copied, and the daemon never looks into it', async ({
    box,
  }) => {
    const [repository, worktree] = [`${box.home}/acme`, `${box.home}/elsewhere/fix`];
    box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
    writeTree(repository, { '.git/HEAD': '' });
    preload(
      box,
      `if (process.argv.at(-1) === 'daemon') for (const name of Object.keys(fs).filter((key) => key.endsWith('Sync'))) {
      const call = fs[name];
      fs[name] = Object.assign((...args) => {
        if (/\\/(acme|elsewhere)(\\/|$)/.test(args[0])) process.abort();
        return call(...args);
      }, call);
    }`,
    );
    const daemon = await box.daemon();
    writeTree(`${repository}/.git/worktrees/fix`, { commondir: '../..', gitdir: `${worktree}/.git` });
    writeTree(worktree, { '.git': `gitdir: ${repository}/.git/worktrees/fix` });
    const machine = { client: new Simulator(box.tasks), claude: box.claude, disk: fs };
    new WorkingSession(machine, uuid('a'), worktree).title('').create('confidential');
    new WorkingSession(machine, uuid('b'), `${box.home}/app`).title('').create('ordinary');
    await holds(box, `${uuid('b')} ordinary pending`);
    expect([holdsText(box.data, 'confidential'), daemon.exitCode, daemon.signalCode]).toEqual([false, null, null]);
  });
});
