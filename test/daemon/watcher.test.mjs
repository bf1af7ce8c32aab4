import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { beforeEach, describe, expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { test } from '../support/fixtures.mjs';
import { listOf } from '../support/generate.mjs';
import { writeTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

const holds = (box, ...tasks) => expect.poll(() => archivedTasks(box)).toEqual(tasks);

describe.each(['inotify', 'FSEvents'])('on %s', (events) => {
  beforeEach(({ box }) => void (events === 'FSEvents' && box.actAsMac()));

  test('tasks/ may be missing at the start, be removed, and be replaced', async ({ box }) => {
    const client = new Simulator(box.tasks);
    await box.daemon();
    client.create('a', 'first');
    await holds(box, 'a first pending');
    fs.rmSync(box.claude, { recursive: true });
    client.create('a', 'second');
    await holds(box, 'a first pending list', 'a second pending');
    writeTree(`${box.home}/other/a`, listOf('third'));
    fs.renameSync(box.tasks, `${box.home}/aside`);
    fs.renameSync(`${box.home}/other`, box.tasks);
    await holds(box, 'a first pending list', 'a second pending list', 'a third pending');
    client.finish('a');
    await holds(box, 'a first pending list', 'a second pending list', 'a third completed');
  });

  test('a list that is made, finished and wiped while the write lock is held for 10 s is not lost', async ({ box }) => {
    const client = new Simulator(box.tasks);
    client.create('work', 'a');
    await box.daemon();
    const holder = new Database(box.archive).exec('BEGIN IMMEDIATE');
    client.create('work', 'b');
    client.finish('work');
    await sleep(5000);
    client.wipe('work');
    await sleep(5000);
    holder.close();
    await holds(box, 'work a completed wiped', 'work b completed wiped');
  });

  test('a file that is read empty is kept only if it stays empty', async ({ box }) => {
    box.list('work', listOf('a'), 1);
    await box.daemon();
    for (const id of [2, 3]) fs.writeFileSync(`${box.tasks}/work/${id}.json`, '');
    await sleep(50);
    fs.writeFileSync(`${box.tasks}/work/2.json`, JSON.stringify({ subject: 'b' }));
    const db = new Database(box.archive);
    const empty = db.prepare("SELECT name FROM files JOIN versions ON file_id = files.id WHERE content = x''").pluck();
    await expect.poll(() => empty.all()).toEqual(['3.json']);
    db.close();
  });

  test('changes that overflow the event queue are all found', async ({ box }) => {
    const client = new Simulator(box.tasks);
    for (const name of ['noisy', 'quiet']) client.create(name, 'a');
    const daemon = await box.daemon();
    daemon.kill('SIGSTOP');
    for (let event = 0; event < 20_000; event++)
      fs.utimesSync(`${box.tasks}/noisy/${event % 2 ? '.lock' : '1.json'}`, 1e9 + event, 1e9 + event);
    client.finish('quiet');
    client.create('new', 'b');
    daemon.kill('SIGCONT');
    await holds(box, 'new b pending', 'noisy a pending', 'quiet a completed');
  });

  test('forgotten text is in no byte that taskkeeper wrote, while the daemon runs', async ({ box }) => {
    const client = new Simulator(box.tasks);
    const leaks = (word) =>
      Object.entries(box.files('../..')).flatMap(([file, bytes]) => (bytes.toLowerCase().includes(word) ? file : []));
    await box.daemon();
    for (const name of ['wombat', 'numbat', 'quokka']) {
      for (let id = 1; id <= 20; id++)
        client.create(name[0], `${name} ${id}`, { description: `${name} `.repeat(50 * id) });
    }
    client.create('q', 'bilby');
    await expect.poll(() => archivedTasks(box)).toHaveLength(61);
    client.delete('q', 21);
    box.json('purge', 'w', '--delete', '--yes');
    box.json('purge', 'n', '--yes');
    expect(leaks('numbat')).not.toEqual([]);
    box.json('forget', 'n', '--yes');
    box.json('forget', 'q', '--task', '21', '--yes');
    box.json('daemon', '--once');
    expect(['wombat', 'numbat', 'bilby'].flatMap(leaks)).toEqual([]);
    expect(archivedTasks(box)).toHaveLength(20);
  });
});
