// Release 0.1.0, built from git, writes an archive, and this build takes it over.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir, Transcript } from '../support/generate.mjs';
import { killAtEveryStep } from '../support/kills.mjs';
import { standInClient, standInManager } from '../support/package.mjs';
import { pragma, useRelease } from '../support/releases.mjs';
import { holdsText, ROOT, readTree } from '../support/sandbox.mjs';

const withRelease = useRelease('0.1.0');

test('a list that it split, or whose tasks it took for deleted, restores whole', async ({ box }) => {
  const orders = { up: [1, 2, 3, 4], down: [4, 3, 2, 1] };
  for (const name of Object.keys(orders)) box.list(name, listOf('a', 'b', 'c', 'd'));
  const before = box.files();
  await withRelease(box, async () => {
    const old = await box.daemon();
    for (const [name, ids] of Object.entries(orders)) {
      for (const id of ids) await sleep(50, fs.unlinkSync(`${box.tasks}/${name}/${id}.json`));
      fs.rmSync(`${box.tasks}/${name}`, { recursive: true });
    }
    await sleep(500);
    old.kill('SIGTERM');
    await old.done;
    expect(box.json('restore', 'up', '--as', 'short').tasks.length, 'the fault in the release').toBeLessThan(4);
  });
  fs.rmSync(`${box.tasks}/short`, { recursive: true });

  for (const name of Object.keys(orders)) box.json('restore', name);
  expect(box.files()).toMatchObject(before);
  expect(box.json('show', 'down').otherGenerations).toEqual([]);
});

test('a prompt that it took for a title goes, and an erasure reaches the backup', async ({ box }) => {
  const session = uuid('a');
  new Transcript(session, `${box.home}/app`).prompt('the password is hunter2').save(box.claude);
  box.list(session, listOf('Rotate the key'));
  box.list('secret', listOf('launch codes'), 40);
  await withRelease(box, () => {
    box.json('archive');
    box.json('purge', '--yes');
  });
  expect(holdsText(box.data, 'hunter2')).toBe(true);

  box.json('archive');
  const backup = `${box.data}/backups/format-1.db`;
  expect([pragma(backup, 'user_version'), holdsText(`${box.data}/backups`, 'launch codes')]).toEqual([1, true]);
  expect(box.json('list', session).lists[0].title).toBe('Rotate the key');
  box.json('forget', 'secret', '--yes');
  expect(['hunter2', 'launch codes'].filter((text) => holdsText(box.data, text))).toEqual([]);
  expect(subjects(box.json('show', session).tasks)).toEqual(['Rotate the key']);
});

test('a kill at any write of the migration loses nothing', async ({ box }) => {
  makeClaudeDir(box.claude, { lists: 12, expired: 1, shells: 0 });
  const before = box.files();
  await withRelease(box, () => box.json('purge', '--yes'));
  killAtEveryStep(box, 'archive', (at) => {
    box.json('archive');
    fs.rmSync(`${box.home}/out`, { recursive: true, force: true });
    box.json('export', '--format', 'files', '--to', 'out');
    expect(readTree(`${box.home}/out`), at).toEqual(before);
    expect(fs.readdirSync(`${box.data}/backups`), at).toEqual(['format-1.db']);
  });
});

test('a service and a plugin that it installed are brought up to date', async ({ box }) => {
  standInClient(box);
  standInManager(box);
  box.list('work', listOf('a'));
  await withRelease(box, () => ['service', 'plugin'].map((part) => box.json(part, 'install')));
  expect(box.run(['archive']).err).toContain('Brought the installed plugin and service up to date.');
  expect(fs.readFileSync(`${box.data}/plugin/hooks/hooks.json`, 'utf8')).toBe(
    fs.readFileSync(`${ROOT}plugin/hooks/hooks.json`, 'utf8'),
  );
  await expect.poll(() => box.json('status').backups).toHaveLength(1);
});
