import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { archivedTasks } from '../test/support/archived.mjs';
import { listOf, task } from '../test/support/generate.mjs';
import { Simulator } from '../test/support/simulator.mjs';
import { figure, NODE, n, percentile, RUNS, race, ratio, taskkeeper, withDirectory } from './measure.mjs';

/** Two of the daemon's reconciles fall within it. */
const IDLE_SECONDS = 120;
const HOT_LISTS = 20;
const UPDATES = 300;

const residentMb = (pid) => Number(/VmRSS:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
const cpuSeconds = (pid) =>
  fs
    .readdirSync(`/proc/${pid}/task`)
    .reduce(
      (total, id) => total + Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8'), 10) / 1e9,
      0,
    );

let writes = 0;

/** Updates a task as Claude Code does, and returns where, and its new subject. */
function update(box) {
  const [name, subject] = [`hot-${++writes % HOT_LISTS}`, `write ${writes}`];
  new Simulator(box.tasks).update(name, 1, { subject });
  return [name, subject];
}

/** The time from a write to when another process can read it in the archive, at the 99th percentile. */
async function latency(box, db, goOn) {
  const arrived = db.prepare('SELECT 1 FROM lists JOIN tasks ON list_id = lists.id WHERE name = ? AND subject = ?');
  const times = [];
  while (goOn(times.length)) {
    const start = performance.now();
    for (const written = update(box); !arrived.get(...written);) await sleep(1);
    times.push(performance.now() - start);
    await sleep(10);
  }
  return percentile(times, 0.99);
}

async function measure(box, lists) {
  const large = lists > 500;
  const at = `${n(lists)} lists`;
  for (let index = 0; index < HOT_LISTS; index++) box.list(`hot-${index}`, listOf('a', 'b', 'c', 'd', 'e'));
  box.config({ cleanupPeriodDays: 1000, schedule: '0 0 29 2 *' });
  box.nodeFlags = box.json('service', 'print').text.match(/--[\w-]+-size=1/g);
  const { pid } = await box.daemon();
  box.nodeFlags = [];
  await sleep(5000);

  const before = cpuSeconds(pid);
  await sleep(IDLE_SECONDS * 1000);
  figure(`daemon: idle CPU, ${at}`, (100 * (cpuSeconds(pid) - before)) / IDLE_SECONDS, '%', large ? 0.5 : 0.2);
  figure(`daemon: resident memory, ${at}`, residentMb(pid), ' MB', large ? 120 : 80);

  const db = new Database(box.archive);
  figure(`daemon: write to commit, p99, ${at}`, await latency(box, db, (count) => count < 1000), ' ms', 20);
  const fromRest = [];
  for (let count = 0; count < 30; count++)
    fromRest.push(await sleep(3500).then(() => latency(box, db, (done) => done < 1)));
  figure('the same, from rest: the slowest of 30', Math.max(...fromRest), ' ms', 20);
  const hogs = os.cpus().map(() => spawn('sh', ['-c', 'while :; do :; done']));
  const busy = await latency(box, db, (count) => count < 300).finally(() => hogs.map((hog) => hog.kill()));
  figure('the same, with every core busy', busy, ' ms', 1000);

  const input = JSON.stringify({ session_id: 'bench', cwd: box.home });
  const hook = { hook: taskkeeper(box, 'hook'), node: NODE };
  const options = { input, env: { CLAUDE_CODE_TASK_LIST_ID: 'hot-1' }, runs: 6 * RUNS, prepare: () => update(box) };
  const configured = race(box, hook, options);
  fs.rmSync(box.configFile);
  const plain = race(box, hook, options);
  ratio(`hook, ${at}`, plain.hook, '`node -e 0`', plain.node, 2.5);
  ratio('the same, with a config file', configured.hook, '`node -e 0`', configured.node, 2.5);

  const pass = box.start(['daemon', '--once']);
  figure(
    `daemon: write to commit, p99, during a pass that removes half of ${at}`,
    await latency(box, db, () => pass.exitCode === null),
    ' ms',
    1000,
  );
  db.close();

  const memory = [];
  for (let count = 1; count <= 100_000; count++) {
    update(box);
    if (count % 2 === 0) await sleep(1);
    if (count % 10_000 === 0) memory.push(residentMb(pid));
  }
  figure('daemon: resident memory after 20,000 more writes', memory[1], ' MB', large ? 120 : 80);
  figure('the same, after 100,000', memory.at(-1), ' MB', large ? 120 : 80);
}

/** The CPU that a daemon of its own spends on one update of a list that has so many tasks, and has had so many wiped. */
async function cpuPerUpdate({ live, wiped = 0 }) {
  let ms;
  await withDirectory({ lists: 0 }, async (box) => {
    const { pid } = await box.daemon();
    const client = new Simulator(box.tasks);
    const add = async (from, count, status) => {
      const ids = Array.from({ length: count }, (_, at) => from + at + 1);
      box.list('work', Object.fromEntries(ids.map((id) => [`${id}.json`, task(id, { status })])));
      while (archivedTasks(box).length < from + count) await sleep(500);
    };
    const updateOften = async () => {
      for (let count = 0; count < UPDATES; count++)
        await sleep(20, client.update('work', wiped + 1, { owner: `agent ${++writes}` }));
    };
    if (wiped > 0) await add(0, wiped, 'completed').then(() => client.wipe('work'));
    await add(wiped, live, 'pending');
    await updateOften();
    const before = cpuSeconds(pid);
    await updateOften();
    ms = (1000 * (cpuSeconds(pid) - before)) / UPDATES;
  });
  return ms;
}

export async function updates() {
  const small = await cpuPerUpdate({ live: 5 });
  const afterWipes = await cpuPerUpdate({ live: 5, wiped: 20_000 });
  ratio('daemon: CPU for one update, after 20,000 wiped tasks', afterWipes, 'in a list of 5', small, 2);
  ratio('the same, among 5,000 live tasks', await cpuPerUpdate({ live: 5000 }), 'in a list of 5', small, 3);
}

export async function daemon() {
  for (const lists of [500, 10_000]) await withDirectory({ lists }, (box) => measure(box, lists));
}
