// Where two features meet: names that are used again, older archives, and copies made at a bad time.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect } from 'vitest';
import { dismiss } from '../../src/jobs/restore/dismiss.ts';
import { resume } from '../../src/jobs/restore/resume.ts';
import { pin } from '../../src/jobs/retention/pin.ts';
import { sha256 } from '../../src/system/digest.ts';
import { pagesOf, zeroPage } from '../support/damage.mjs';
import { done, test, uuid } from '../support/fixtures.mjs';
import { listOf, Transcript, task } from '../support/generate.mjs';
import { clockAhead, copyLists, exportTo, otherMachine } from '../support/machines.mjs';
import { preload } from '../support/package.mjs';
import { DAY, holdsText, ROOT, writeTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';
import { WorkingSession } from '../support/working-session.mjs';

const [ACME, SHOP] = ['/home/user/acme', '/home/user/shop'];
const needsRepair = (box) => box.json('status').problems.some(({ fix }) => fix === 'taskkeeper doctor --fix');

test.for([
  [ACME, SHOP],
  [SHOP, ACME],
])('a name that is used in %s and then in %s is under the delete rule of the one', async (projects, { world }) => {
  world.config({ rules: [{ project: ACME, action: 'delete' }] });
  for (const [at, project] of projects.entries()) {
    new WorkingSession(world, uuid(String(at)), project, 'work').create(`task of ${project}`);
    await world.pass();
    await world.purge({ patterns: ['work'] });
    await world.passDays(2);
  }
  await world.recover();
  expect([world.found(''), world.holds(`task of ${ACME}`), world.show('work').generation.projects]).toEqual([
    [`task of ${SHOP}`],
    false,
    [SHOP],
  ]);
});

test('assigning a name leaves its earlier life in another project there', async ({ world }) => {
  world.list('work', listOf('first'));
  await world.assign(ACME, { patterns: ['work'] });
  await world.purge({ patterns: ['work'] });
  world.advance(DAY);
  world.list('work', listOf('second'));
  await world.assign(SHOP, { patterns: ['work'] });
  expect(['work@1', 'work@2'].map((name) => world.show(name).generation.projects)).toEqual([[ACME], [SHOP]]);
});

test('purge --delete names the lists that hold carried copies', async ({ world }) => {
  world.list('old', listOf('secret'));
  await world.restore('old', { as: 'copy' });
  const { erasures } = await world.purge({ patterns: ['old'], delete: true });
  expect(erasures).toMatchObject([{ action: 'erase' }, { generation: { name: 'copy' }, reason: { code: 'carried' } }]);
});

test('a removed archive is noticed by an assignment alone, and the repair erases what its rule forbids', ({ box }) => {
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  box.list('work', listOf('confidential'));
  box.json('assign', '~/acme', 'work', '--yes');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  expect(needsRepair(box)).toBe(true);
  box.json('doctor', '--fix', '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('an archive from before an erasure is noticed at once, and the repair erases again', ({ box }) => {
  box.list('work', listOf('secret words'), 40);
  box.json('daemon', '--once');
  const older = fs.readFileSync(box.archive);
  box.json('forget', 'work', '--yes');
  fs.writeFileSync(box.archive, older);
  expect(needsRepair(box)).toBe(true);
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  expect([needsRepair(box), holdsText(box.data, 'secret words')]).toEqual([false, false]);
});

test('a copy that is made while an erasure is owed goes too', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('secret words'), 1);
  copyLists(box, other);
  other.json('purge', 'work', '--delete', '--yes');
  box.json('import', exportTo(box, other), '--yes');
  box.json('restore', 'work', '--as', 'copy');
  fs.rmSync(box.tasks, { recursive: true });
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a copy whose project an import shows to be forbidden is erased', ({ box }) => {
  const other = otherMachine(box);
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  box.list('work', listOf('confidential'), 1);
  copyLists(box, other);
  other.json('assign', '~/acme', 'work', '--yes');
  const file = exportTo(box, other);
  expect(box.json('import', file, '--dry-run').erasures).toMatchObject([{ name: 'work', code: 'forbidden' }]);
  expect(box.run(['import', file, '--yes']).out).toMatch(/its project turns out to match\n {2}work/);
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('a project that an import would bring is a change', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('placed'), 1);
  copyLists(box, other);
  other.json('assign', '~/app', 'work', '--yes');
  expect(box.run(['import', exportTo(box, other), '--dry-run']).out).not.toContain('all of it already');
});

test('a pin outlives the unpinning of another list of its name, at each import', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('here'));
  other.list('work', listOf('there'));
  box.json('pin', 'work');
  for (const command of ['pin', 'unpin']) other.json(command, 'work');
  const file = exportTo(box, other);
  for (const _ of ['once', 'again']) expect(box.json('import', file, '--yes').unpinned).toEqual([]);
});

test('a forgotten task that another machine reworded before it saw it does not come back', ({ box }) => {
  const other = otherMachine(box);
  box.list(uuid('a'), listOf({ subject: 'secret words', description: 'the details' }), 40);
  box.json('purge', '--yes');
  box.json('forget', uuid('a'), '--task', '1', '--yes');
  other.list(uuid('a'), listOf({ subject: 'secret words, reworded', description: 'the details' }));
  box.json('import', exportTo(box, other), '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test("forgetting a task that was edited by hand does not let its transcript's words in", async ({ world }) => {
  new WorkingSession(world, uuid('a'), SHOP).create('secret words');
  world.client.update(uuid('a'), 1, { subject: 'redacted', description: '' });
  await world.purge({ patterns: [uuid('a')] });
  await world.forgetTask(uuid('a'), '1');
  await world.recover();
  expect(world.holds('secret words')).toBe(false);
});

test('a delete rule holds for an older export that does not know the project', ({ box }) => {
  const other = otherMachine(box);
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  other.list('work', listOf('confidential'));
  other.json('archive');
  other.json('export', '--to', `${box.home}/older.db`);
  other.json('assign', '~/acme', 'work', '--yes');
  for (const file of [exportTo(box, other), 'older.db']) box.json('import', file, '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('a backup that is put back after an erasure is erased from by the next pass', ({ box }) => {
  box.config({ backup: { dir: '~/disk' } });
  box.list('work', listOf('secret words'), 40);
  box.json('daemon', '--once');
  fs.cpSync(`${box.home}/disk`, `${box.home}/clone`, { recursive: true });
  box.json('forget', 'work', '--yes');
  fs.cpSync(`${box.home}/clone`, `${box.home}/disk`, { recursive: true });
  box.json('daemon', '--once');
  expect(holdsText(`${box.home}/disk`, 'secret words')).toBe(false);
});

test('forget names the task that one which was reworded unwatched may have been', ({ box }) => {
  box.list('work', { '1.json': task(1, { subject: 'Use key SECRET', description: 'It is SECRET' }) });
  box.json('archive');
  box.list('work', { '1.json': task(1, { subject: 'Use the vault', description: 'See there' }) });
  box.json('purge', 'work', '--yes');
  const { code, err } = box.run(['forget', 'work', '--task', '1', '--yes']);
  expect([code, holdsText(box.data, 'SECRET')]).toEqual([3, true]);
  box.json(.../run: taskkeeper (.*)/.exec(err)[1].split(' '), '--yes');
  expect(holdsText(box.data, 'SECRET')).toBe(false);
});

test('an erasure that is owed to backup.dir is still named after the data directory has moved to another disk', ({
  box,
}) => {
  const dir = `${box.home}/outside`;
  box.config({ backup: { dir } });
  box.list('work', listOf('secret words'));
  box.json('daemon', '--once');
  fs.renameSync(dir, `${dir}.away`);
  expect(box.run(['purge', 'work', '--delete', '--yes']).code).toBe(3);
  fs.renameSync(box.data, `${box.data}.old`);
  fs.cpSync(`${box.data}.old`, box.data, { recursive: true });
  fs.renameSync(`${dir}.away`, dir);
  expect(box.json('status').erasuresOwed).toMatchObject([{ subject: dir }]);
  const { code, out, err } = box.run(['daemon', '--once']);
  expect(code).toBe(3);
  fs.rmSync(/(\S+\.db): this backup holds what was erased/.exec(out + err)[1]);
  expect([holdsText(dir, 'secret words'), box.json('status').erasuresOwed]).toEqual([false, []]);
});

test.for(['NAME (conflicted copy).db', 'NAME.db.conflict1', 'Copy of NAME.db', '.stversions/NAME.db'])(
  "an erasure names a sync tool's copy of a backup, %s",
  (form, { box }) => {
    const dir = `${box.home}/outside`;
    box.config({ backup: { dir } });
    box.list('work', listOf('secret words'));
    box.json('daemon', '--once');
    const [{ file }] = box.json('status').backups;
    const copy = `${dir}/${form.replace('NAME', path.basename(file, '.db'))}`;
    fs.cpSync(file, copy);
    expect(box.run(['purge', 'work', '--delete', '--yes'])).toMatchObject({
      code: 3,
      err: expect.stringContaining(copy),
    });
  },
);

test('recovered lives of one list are numbered from the oldest', async ({ world }) => {
  const session = new WorkingSession(world, uuid('a'), SHOP);
  for (const subject of ['first', 'second']) {
    session.create(subject);
    world.client.sweep(uuid('a'));
    world.advance(DAY);
  }
  await world.recover();
  expect(world.show(uuid('a'))).toMatchObject({ generation: { generation: 2 }, tasks: [{ subject: 'second' }] });
});

test('a copy of the data directory writes nothing in place of a backup.dir that is away', ({ box }) => {
  const dir = `${box.home}/outside`;
  box.config({ backup: { dir } });
  box.list('work', listOf('kept'));
  box.json('daemon', '--once');
  fs.renameSync(dir, `${dir}.away`);
  fs.renameSync(box.data, `${box.data}.old`);
  fs.cpSync(`${box.data}.old`, box.data, { recursive: true });
  box.json('daemon', '--once');
  expect([fs.existsSync(dir), box.json('status').backupsAway]).toMatchObject([false, [{ dir }]]);
  fs.renameSync(`${dir}.away`, dir);
  box.json('daemon', '--once');
  expect(box.json('status').backups.filter(({ file }) => file.startsWith(dir))).toHaveLength(1);
});

test.for(['purge w* --delete', 'purge work', 'forget gone', 'forget gone --task 1', 'migrate', 'recover'])(
  '%s waits for the repair of an older archive, which lacks a pin',
  (line, { box }) => {
    const command = line.split(' ');
    box.list('work', listOf('on disk'));
    box.list('gone', listOf('archived'));
    box.json('purge', 'gone', '--yes');
    const older = fs.readFileSync(box.archive);
    box.json('pin', 'work', 'gone');
    box.json('daemon', '--once');
    fs.writeFileSync(box.archive, older);
    const refusal = expect.stringContaining('Nothing was changed. Run: taskkeeper doctor --fix');
    expect(box.run([...command, '--yes'])).toMatchObject({ code: 1, err: refusal });
    box.json('doctor', '--fix', '--yes');
    expect(box.run([...command, '--yes']).err).not.toEqual(refusal);
    expect([box.names(), box.json('search').total]).toEqual([['work'], 2]);
  },
);

test('export reads the backups in a backup.dir that has come back since the last pass', ({ box }) => {
  const dir = `${box.home}/outside`;
  box.config({ backup: { dir } });
  box.list('work', listOf('kept'));
  box.json('daemon', '--once');
  fs.renameSync(dir, `${dir}.away`);
  box.json('daemon', '--once');
  fs.renameSync(`${dir}.away`, dir);
  fs.writeFileSync(box.archive, 'damaged');
  expect(box.run(['export']).err).not.toContain('not taken in');
});

describe('a list that was restored, and then copied to another machine', () => {
  function restoredAndCopied(box) {
    const other = otherMachine(box);
    box.list('work', listOf('secret words'), 2);
    box.json('purge', 'work', '--yes');
    box.json('restore', 'work');
    copyLists(box, other);
    return other;
  }

  test.for([
    ['unchanged', () => {}],
    ['changed since', (box) => box.list('work', listOf(done('secret words')))],
  ])('is one list in an import, %s', ([, change], { box }) => {
    const other = restoredAndCopied(box);
    change(box);
    other.json('archive');
    other.json('import', exportTo(other, box), '--yes');
    expect(other.json('show', 'work').otherGenerations).toEqual([]);
  });

  test('is one list where the import comes before the first capture', ({ box }) => {
    const other = restoredAndCopied(box);
    fs.renameSync(other.tasks, `${other.tasks}.away`);
    other.json('import', exportTo(other, box), '--yes');
    fs.renameSync(`${other.tasks}.away`, other.tasks);
    other.json('archive');
    expect(other.json('show', 'work').otherGenerations).toEqual([]);
  });

  test('is forgotten there by an import', ({ box }) => {
    const other = restoredAndCopied(box);
    other.json('purge', 'work', '--yes');
    box.json('purge', 'work', '--delete', '--yes');
    other.json('import', exportTo(other, box), '--yes');
    expect(holdsText(other.data, 'secret words')).toBe(false);
  });
});

test("a pin is taken from this machine's own backup, though its name has started again", ({ box }) => {
  box.list('work', listOf('first'), 2);
  box.json('pin', 'work');
  box.json('export', '--to', 'saved.db');
  for (const dir of [box.data, box.tasks]) fs.rmSync(dir, { recursive: true });
  box.list('work', listOf('second'));
  box.json('import', 'saved.db', '--yes');
  expect(box.json('list', '--pinned').lists).toHaveLength(1);
});

test('a list that was restored is one list after a repair from backups of before and after', ({ box }) => {
  box.list('work', listOf('only once'), 40);
  box.json('daemon', '--once');
  box.json('restore', 'work');
  preload(box, clockAhead(DAY));
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  box.json('archive');
  box.json('doctor', '--fix', '--yes');
  expect(box.json('show', 'work').otherGenerations).toEqual([]);
});

test('a repair that has lost the note of an owed erasure still erases from the backups', ({ box }) => {
  box.list('old', listOf('secret words'));
  box.json('purge', 'old', '--yes');
  box.json('restore', 'old', '--as', 'copy');
  box.json('daemon', '--once');
  box.run(['forget', 'old', '--task', '1', '--yes']);
  fs.rmSync(`${box.tasks}/copy`, { recursive: true });
  box.json('archive');
  zeroPage(box.archive, pagesOf(box.archive, 'versions')[0]);
  box.run(['doctor', '--fix', '--yes']);
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

describe("another machine's unpinning of its own list", () => {
  const pinsOf = (box) => box.json('list', '--pinned').lists.length;
  function namesake(box) {
    const other = otherMachine(box);
    box.list('work', listOf('ours'));
    box.json('pin', 'work');
    other.list('work', listOf('theirs'));
    for (const command of ['pin', 'unpin']) other.json(command, 'work');
    return other;
  }

  test('leaves a pin, though that list has since been erased', ({ box }) => {
    const other = namesake(box);
    other.json('purge', 'work', '--delete', '--yes');
    box.json('import', exportTo(box, other), '--yes');
    expect(pinsOf(box)).toBe(1);
  });

  test('leaves a pin, also once each machine holds both lists', ({ box }) => {
    const other = namesake(box);
    other.json('import', exportTo(other, box), '--yes');
    const file = exportTo(box, other);
    for (let time = 0; time < 2; time++) box.json('import', file, '--yes');
    expect(pinsOf(box)).toBe(1);
  });

  test.for([['first'], ['last']])('leaves the pin in a third archive that takes it in %s', ([order], { box }) => {
    const [other, third] = [namesake(box), otherMachine(box)];
    preload(third, "require('node:os').hostname = () => 'third';");
    for (const from of order === 'first' ? [other, box] : [box, other]) {
      third.json('import', exportTo(third, from), '--yes');
      fs.rmSync(`${third.home}/other.db`);
    }
    box.json('import', exportTo(box, third), '--yes');
    expect([pinsOf(third), pinsOf(box)]).toEqual([1, 1]);
  });
});

test('an erasure says that a backup.dir which it has never used is not there', ({ box }) => {
  box.config({ backup: { dir: `${box.home}/unmounted` } });
  box.list('work', listOf('secret words'));
  expect(box.run(['purge', 'work', '--delete', '--yes'])).toMatchObject({
    code: 3,
    err: expect.stringContaining('were not searched'),
  });
});

test("an unpinning of a name's earlier list leaves the pin on its present one", ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('old work'), 2);
  box.json('purge', 'work', '--yes');
  box.json('pin', 'work');
  other.json('import', exportTo(other, box), '--yes');
  box.list('work', listOf('present work'));
  other.json('unpin', 'work');
  box.json('import', exportTo(box, other), '--yes');
  expect(box.json('list', '--pinned').lists).toHaveLength(1);
});

test('a repair names the backup from before a move, and its advice brings the tasks back', ({ box }) => {
  box.config({ backup: { dir: `${box.home}/outside` } });
  box.list('work', listOf('only in the backup'), 40);
  box.json('daemon', '--once');
  fs.renameSync(box.data, `${box.data}.old`);
  fs.cpSync(`${box.data}.old`, box.data, { recursive: true });
  fs.writeFileSync(box.archive, 'damaged');
  const { err } = box.run(['doctor', '--fix', '--yes']);
  expect(box.shell(`${/run: (taskkeeper import .*)/.exec(err)[1]} --yes`).code).toBe(0);
  expect(box.json('search', 'only in the backup').total).toBe(1);
});

test.for([['here'], ['on both machines']])(
  'a list that a rule forbids copying %s keeps its pin and its dismissal in an import',
  ([where], { box }) => {
    const other = otherMachine(box);
    for (const machine of where === 'here' ? [box] : [box, other])
      machine.config({ rules: [{ name: 'work', action: 'delete' }] });
    other.list('work', listOf('confidential'), 1);
    for (const command of ['pin', 'dismiss']) other.json(command, 'work');
    copyLists(other, box);
    box.json('archive');
    box.json('import', exportTo(box, other), '--yes');
    expect(box.json('list', '--pinned').lists).toMatchObject([{ state: 'finished' }]);
    expect(holdsText(box.data, 'confidential')).toBe(false);
  },
);

test('purge waits for the repair of an archive that has lost its pins', ({ box }) => {
  box.list('work', listOf('pinned'), 40);
  box.json('pin', 'work');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  expect(box.run(['purge', '--yes'])).toMatchObject({ code: 1, err: expect.stringContaining('doctor --fix') });
  box.json('doctor', '--fix', '--yes');
  box.json('purge', '--older-than', '0d', '--yes');
  expect(box.names()).toEqual(['work']);
});

test('a pass recovers nothing into an archive that has lost its tombstones', ({ box }) => {
  new Transcript(uuid('a'), SHOP, Date.now() - 60_000).create('1', 'secret words').save(box.claude);
  box.json('daemon', '--once');
  box.json('forget', uuid('a'), '--yes');
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('an erasure is owed to a folder that backups/ links to', ({ box }) => {
  const dir = `${box.home}/outside`;
  box.list('work', listOf('secret words'), 40);
  box.json('daemon', '--once');
  fs.renameSync(`${box.data}/backups`, `${dir}.away`);
  fs.symlinkSync(dir, `${box.data}/backups`);
  expect(box.run(['forget', 'work', '--yes']).code).toBe(3);
  fs.renameSync(`${dir}.away`, dir);
  box.json('daemon', '--once');
  expect(holdsText(dir, 'secret words')).toBe(false);
});

test('an import names the list that holds carried copies of a forgotten one, on either side', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('secret words'), 1);
  copyLists(box, other);
  box.json('purge', 'work', '--delete', '--yes');
  other.json('restore', 'work', '--as', 'copy');
  const [theirs, ours] = [exportTo(box, other), exportTo(other, box)];
  expect(other.json('import', ours, '--dry-run').keepingCopies).toEqual(['copy']);
  expect(box.run(['import', theirs, '--yes']).out).toMatch(/carried copies.*\n {2}copy/);
  box.json('forget', 'copy', '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a dismissal holds in an archive that first saw its task after a later edit', ({ box }) => {
  const other = otherMachine(box);
  const id = uuid('a');
  box.list(id, { '1.json': task(1, { subject: 'let go' }) }, 1);
  box.json('dismiss', id);
  box.list(id, { '1.json': task(1, { subject: 'let go', description: 'edited' }) });
  copyLists(box, other);
  other.json('archive');
  other.json('import', exportTo(other, box), '--yes');
  box.json('import', exportTo(box, other), '--yes');
  expect([box, other].map((one) => one.json('search', '--status', 'open').total)).toEqual([0, 0]);
});

test('an unpinning of its own list, on a machine with the same host name, leaves a pin', ({ box }) => {
  const other = otherMachine(box);
  preload(other, '');
  box.list('work', listOf('ours'));
  box.json('pin', 'work');
  other.list('work', listOf('theirs'));
  for (const command of ['pin', 'unpin']) other.json(command, 'work');
  box.json('import', exportTo(box, other), '--yes');
  expect(box.json('list', '--pinned').lists).toHaveLength(1);
});

describe('an assignment that puts a list under a delete rule', () => {
  const arrange = (box) => {
    const dir = path.join(box.home, 'disk');
    box.config({ backup: { dir }, rules: [{ project: '~/acme', action: 'delete' }] });
    box.list('work', listOf('secret words'), 1);
    box.json('daemon', '--once');
    box.json('purge', 'work', '--yes');
    return dir;
  };

  test('names the backups that are away', ({ box }) => {
    const dir = arrange(box);
    fs.renameSync(dir, `${dir}.off`);
    const { code, err } = box.run(['assign', '~/acme', 'work', '--yes']);
    expect([code, err]).toEqual([3, expect.stringContaining('it still holds what was erased')]);
  });

  test('holds through the repair of an older archive that was put back', ({ box }) => {
    arrange(box);
    const older = fs.readFileSync(box.archive);
    box.json('assign', '~/acme', 'work', '--yes');
    fs.writeFileSync(box.archive, older);
    box.json('doctor', '--fix', '--yes');
    expect(holdsText(box.home, 'secret words')).toBe(false);
  });
});

test.for([true, false])(
  'a purge promises no undo of forgotten tasks that have come back (captured: %s)',
  (captured, { box }) => {
    box.list('work', listOf('secret words'), 1);
    const saved = path.join(box.home, 'saved');
    fs.cpSync(box.tasks, saved, { recursive: true, preserveTimestamps: true });
    box.json('purge', 'work', '--delete', '--yes');
    fs.cpSync(saved, box.tasks, { recursive: true, preserveTimestamps: true });
    if (captured) box.json('archive');
    const { out } = box.run(['purge', 'work', '--yes']);
    expect(out).toContain('Some tasks of work were forgotten earlier');
    expect(out).not.toContain('taskkeeper undo');
  },
);

test.for([['archive'], ['forget', 'work', '--yes']])(
  'status shows an erasure that was killed, and %s finishes it',
  (args, { box }) => {
    box.list('work', listOf('secret words'), 1);
    box.json('daemon', '--once');
    box.json('purge', 'work', '--yes');
    preload(box, "require('fs').renameSync = () => process.kill(process.pid, 'SIGKILL');");
    box.run(['forget', 'work', '--yes']);
    preload(box, '');
    expect(box.json('status').erasuresOwed).toMatchObject([{ message: expect.stringContaining('taskkeeper archive') }]);
    box.run(args);
    expect([box.json('status').erasuresOwed, holdsText(box.data, 'secret words')]).toEqual([[], false]);
  },
);

describe("the tasks of a named list that were recovered under their session's id", () => {
  /** `other` has only the transcript. */
  const arrange = (box) => {
    const other = otherMachine(box);
    const session = new WorkingSession(
      { client: new Simulator(box.tasks), claude: box.claude },
      uuid('a'),
      SHOP,
      'work',
    );
    session.create('secret words');
    session.transcript.save(other.claude);
    box.json('archive');
    other.json('recover', '--yes');
    box.json('import', exportTo(box, other), '--yes');
  };

  test.for([
    ['forget', 'work', '--task', '1'],
    ['forget', 'work'],
  ])('are open once, and go with: %s %s %s', (args, { box }) => {
    arrange(box);
    box.json('purge', 'work', '--yes');
    expect(box.json('search', '--status', 'open').matches).toMatchObject([{ list: 'work' }]);
    box.json(...args, '--yes');
    expect(holdsText(box.data, 'secret words')).toBe(false);
  });

  test('are not imported against a delete rule on that name', ({ box }) => {
    box.config({ rules: [{ name: 'work', action: 'delete' }] });
    arrange(box);
    expect(holdsText(box.data, 'secret words')).toBe(false);
  });
});

test('an import leaves a task that a resumed session made under the id and subject of a forgotten one', ({ box }) => {
  const other = otherMachine(box, 2 * DAY);
  const id = uuid('a');
  box.list(id, listOf({ subject: 'Run tests', description: 'old' }), 1);
  box.json('purge', id, '--yes');
  other.list(id, listOf({ subject: 'Run tests', description: 'new' }), -1);
  other.json('purge', id, '--yes');
  preload(box, clockAhead(2 * DAY));
  box.json('forget', id, '--yes');
  other.json('import', exportTo(other, box), '--yes');
  expect(other.json('search').total).toBe(1);
});

test('an erasure reaches the damaged files of an archive that was a link', ({ box }) => {
  box.list('work', listOf('secret words'), 1);
  box.json('purge', 'work', '--yes');
  const target = path.join(box.home, 'elsewhere.db');
  fs.renameSync(box.archive, target);
  fs.symlinkSync(path.relative(box.data, target), box.archive);
  zeroPage(target, 1);
  box.json('doctor', '--fix', '--yes');
  box.json('forget', 'work', '--yes');
  expect(holdsText(box.home, 'secret words')).toBe(false);
});

test('an import keeps apart two tasks that one session made under one id on two machines', ({ box }) => {
  const other = otherMachine(box);
  const id = uuid('a');
  box.list(id, listOf('shared'), 1);
  copyLists(box, other);
  for (const [one, subject] of [
    [box, 'ours'],
    [other, 'theirs'],
  ]) {
    one.list(id, { '2.json': task(2, { subject, description: '', status: 'in_progress' }) });
    one.json('purge', id, '--yes');
  }
  box.json('import', exportTo(box, other), '--yes');
  expect(['ours', 'theirs'].map((text) => box.json('search', text).total)).toEqual([1, 1]);
});

test('with no backups to keep, an erasure that an absent folder waits for outlives the archive', ({ box }) => {
  const dir = path.join(box.home, 'disk');
  box.config({ backup: { dir } });
  box.list('work', listOf('secret words'), 40);
  box.json('daemon', '--once');
  fs.renameSync(dir, `${dir}.off`);
  box.config({ backup: { dir, keep: 0 } });
  box.run(['forget', 'work', '--yes']);
  box.run(['daemon', '--once']);
  fs.rmSync(box.archive);
  fs.renameSync(`${dir}.off`, dir);
  box.json('doctor', '--fix', '--yes');
  expect(holdsText(box.home, 'secret words')).toBe(false);
});

test("a removed archive is noticed by the migration's copy alone, which a repair takes in", ({ box }) => {
  fs.cpSync(`${ROOT}test/fixtures/format-2.db`, box.archive);
  box.json('archive');
  const { total } = box.json('search');
  expect(needsRepair(box)).toBe(false);
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  expect(needsRepair(box)).toBe(true);
  box.json('doctor', '--fix', '--yes');
  expect([needsRepair(box), box.json('search').total]).toEqual([false, total]);
});

test.for(['a backup that was away', 'an older archive'])(
  'a repair leaves out what has expired since %s',
  (what, { box }) => {
    const dir = path.join(box.home, 'disk');
    box.config({ backup: { dir }, archive: { keepDays: 1 } });
    box.list('work', listOf('expired words'), 1);
    box.json('daemon', '--once');
    const older = fs.readFileSync(box.archive);
    const wasAway = what === 'a backup that was away';
    if (wasAway) fs.renameSync(dir, `${dir}.off`);
    box.json('purge', 'work', '--yes');
    preload(box, clockAhead(2 * DAY));
    box.run(['daemon', '--once']);
    if (wasAway) fs.renameSync(`${dir}.off`, dir);
    if (wasAway) zeroPage(box.archive, 1);
    else fs.writeFileSync(box.archive, older);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('search').total).toBe(0);
  },
);

test('a daemon whose data directory was taken away is still known to be running', async ({ box }) => {
  box.list('work', listOf('one'));
  await box.daemon();
  fs.renameSync(box.data, `${box.data}.old`);
  await expect.poll(() => box.json('status').capture.state).toBe('working');
  expect(box.run(['daemon']).err).toContain('already running');
});

test('a copy of a data directory whose backups/ is a link leaves the backups of the original, and names them', ({
  box,
}) => {
  const shared = path.join(box.home, 'disk');
  box.list('work', listOf('only copy'), 1);
  box.json('purge', 'work', '--yes');
  fs.mkdirSync(shared);
  fs.symlinkSync(shared, path.join(box.data, 'backups'));
  box.json('daemon', '--once');
  const copy = path.join(box.home, 'copy');
  fs.cpSync(box.data, copy, { recursive: true });
  const { code, err } = box.run(['--data-dir', copy, 'forget', 'work', '--yes']);
  expect([code, err]).toEqual([3, expect.stringContaining('another data directory')]);
  box.json('--data-dir', copy, 'daemon', '--once');
  expect([holdsText(shared, 'only copy'), needsRepair(box)]).toEqual([true, false]);
});

test.for([['archive'], ['purge', 'source', 'target', '--yes']])(
  'a carried task that is copied with its list is one task after %s',
  (args, { box }) => {
    const other = otherMachine(box);
    other.list('source', listOf('secret words'), 1);
    other.list('target', listOf('kept'), 1);
    other.json('restore', 'source', '--into', 'target');
    copyLists(other, box);
    box.json(...args);
    expect(box.json('search', 'secret', '--status', 'open').matches).toMatchObject([{ list: 'target' }]);
    box.json('purge', '--older-than', '0d', '--yes');
    box.json('forget', 'source', '--task', '1', '--yes');
    expect(holdsText(box.data, 'secret words')).toBe(false);
  },
);

test('an erasure names a linked backups/ whose disk is not mounted, and a pass reaches it later', ({ box }) => {
  const disk = path.join(box.home, 'disk');
  box.list('work', listOf('secret words'), 1);
  box.json('purge', 'work', '--yes');
  fs.mkdirSync(disk);
  fs.symlinkSync(disk, path.join(box.data, 'backups'));
  box.json('daemon', '--once');
  fs.renameSync(disk, `${disk}.off`);
  fs.mkdirSync(disk);
  expect(box.run(['forget', 'work', '--yes']).code).toBe(3);
  fs.renameSync(`${disk}.off`, disk);
  box.json('daemon', '--once');
  expect(holdsText(box.home, 'secret words')).toBe(false);
});

test('the repair of a removed archive keeps the copies from before a delete rule', ({ box }) => {
  box.list('work', listOf('stays', 'only archived'), 1);
  box.json('assign', '~/acme', 'work');
  fs.rmSync(`${box.tasks}/work/2.json`);
  box.json('daemon', '--once');
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  expect(box.json('search', 'only archived').total).toBe(1);
});

test.for([
  ['~/clients/acme', false],
  ['~/elsewhere', true],
])(
  'a copy that was made under a rule on %s, which is then rewritten to match it, stays: %s',
  ([project, stays], { box }) => {
    box.config({ rules: [{ project, action: 'delete' }] });
    box.list('work', listOf('secret words'), 1);
    box.json('archive');
    box.config({ rules: [{ project: '~/clients/*', action: 'delete' }] });
    box.json('assign', '~/clients/acme', 'work', '--yes');
    expect(holdsText(box.data, 'secret words')).toBe(stays);
  },
);

test('an import that would erase what only a backup holds waits for the repair, and then heeds its pin', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('pinned words'), 1);
  box.json('purge', 'work', '--yes');
  other.json('import', exportTo(other, box), '--yes');
  other.json('forget', 'work', '--yes');
  box.json('pin', 'work');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  const file = exportTo(box, other);
  expect(box.run(['import', file, '--yes']).err).toContain('taskkeeper doctor --fix');
  box.json('doctor', '--fix', '--yes');
  box.json('import', file, '--yes');
  expect(box.json('search', 'pinned words').total).toBe(1);
});

test('a forgotten named list is known by one file, and takes its task that changed before the other machine saw it', ({
  box,
}) => {
  const other = otherMachine(box);
  box.list('work', listOf('secret words', 'second'), 1);
  copyLists(box, other);
  other.list('work', listOf(done('secret words')), 0.5);
  box.json('purge', 'work', '--delete', '--yes');
  box.json('import', exportTo(box, other), '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test("forgetting a task takes a sync tool's copy of it, and not one of another task with its id", ({ box }) => {
  const conflicts = {
    '1.sync-conflict-a.json': task(1, { subject: 'secret words' }),
    '1 (copy).json': task(1, { subject: 'another', description: 'its own' }),
  };
  box.list('work', { ...listOf('secret words'), ...conflicts }, 1);
  box.json('purge', 'work', '--yes');
  box.json('forget', 'work', '--task', '1', '--yes');
  expect(['secret words', 'another'].map((text) => holdsText(box.data, text))).toEqual([false, true]);
});

test('a plan to erase names the generation, where the name has several', ({ box }) => {
  for (const subject of ['old', 'new']) {
    box.list('work', listOf(subject), 1);
    box.json('purge', 'work', '--yes');
  }
  expect(box.run(['forget', 'work@1', '--dry-run']).out).toMatch(/work@1 +1 task/);
});

describe('the first pass after a data directory is put back in place', () => {
  function putBackAfter(box, change) {
    box.config({ backup: { dir: path.join(box.home, 'disk') }, archive: { keepDays: 2 } });
    box.list('work', listOf('some words'), 40);
    box.json('daemon', '--once');
    const saved = path.join(box.home, 'saved');
    fs.cpSync(box.data, saved, { recursive: true });
    change();
    fs.cpSync(saved, box.data, { recursive: true });
  }

  test('erases nothing that a later backup has pinned', ({ box }) => {
    putBackAfter(box, () => {
      box.json('pin', 'work');
      preload(box, clockAhead(DAY));
      box.json('daemon', '--once');
    });
    preload(box, clockAhead(3 * DAY));
    box.json('daemon', '--once');
    expect([box.json('search').total, needsRepair(box)]).toEqual([1, true]);
  });

  test('notices an erasure that only the backups know of', ({ box }) => {
    putBackAfter(box, () => box.json('forget', 'work', '--yes'));
    box.json('daemon', '--once');
    expect(needsRepair(box)).toBe(true);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('search').total).toBe(0);
  });
});

test('an import takes the pin of a name where only the other machine has a list more', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('first'), 1);
  box.json('purge', 'work', '--yes');
  other.json('import', exportTo(other, box), '--yes');
  other.list('work', listOf('second'));
  other.json('pin', 'work');
  box.json('import', exportTo(box, other), '--yes');
  expect(box.json('list', '--pinned').lists).toHaveLength(1);
});

test('a task that another machine first saw in a later state is forgotten there with its carried copy', ({ box }) => {
  const other = otherMachine(box, DAY);
  const id = uuid('a');
  box.list(id, listOf('secret words'), 1);
  box.json('purge', id, '--yes');
  other.list(id, listOf({ subject: 'secret words', status: 'in_progress' }), -0.5);
  other.json('restore', id, '--as', 'copy');
  other.json('purge', id, 'copy', '--yes');
  preload(box, clockAhead(DAY));
  box.json('forget', id, '--task', '1', '--yes');
  box.json('import', exportTo(box, other), '--yes');
  other.json('import', exportTo(other, box), '--yes');
  expect([box, other].map((one) => holdsText(one.data, 'secret words'))).toEqual([false, false]);
});

test('a carried task whose source is forgotten is not joined to a namesake with its subject', ({ box }) => {
  for (const description of ['unrelated', 'carried']) {
    box.list('work', listOf({ subject: 'Run tests', description }), 1);
    box.json('purge', 'work', '--yes');
  }
  box.list('next', listOf('own'));
  box.json('restore', 'work@2', '--into', 'next');
  box.json('forget', 'work@2', '--yes');
  box.json('archive');
  expect(box.json('search', 'unrelated', '--status', 'open').total).toBe(1);
});

test('an import names a copy of a forgotten list, also once its source is erased on both sides', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('secret words'), 1);
  box.json('archive');
  other.json('import', exportTo(other, box), '--yes');
  fs.rmSync(`${other.home}/other.db`);
  other.json('restore', 'work', '--as', 'copy');
  box.json('purge', 'work', '--delete', '--yes');
  other.json('import', exportTo(other, box), '--yes');
  expect(box.json('import', exportTo(box, other), '--dry-run').keepingCopies).toEqual(['copy']);
});

test.for(['its project', 'that it was copied before a rule'])(
  'a removed archive is noticed where a backup alone knows %s',
  (what, { box }) => {
    const id = uuid('a');
    box.list(id, listOf('one'), 1);
    const transcript = what === 'its project' && new Transcript(id, SHOP).save(box.claude);
    box.json('daemon', '--once');
    if (transcript) fs.rmSync(transcript);
    else box.config({ rules: [{ project: ACME, action: 'delete' }] });
    fs.rmSync(box.archive);
    box.json('daemon', '--once');
    expect(needsRepair(box)).toBe(true);
    box.json('doctor', '--fix', '--yes');
    box.json('daemon', '--once');
    expect(needsRepair(box)).toBe(false);
  },
);

test('no erasure is announced for a list that was all copied before the rule', ({ box }) => {
  box.list('work', listOf('one'), 1);
  box.json('archive');
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  fs.utimesSync(`${box.tasks}/work/1.json`, new Date(), new Date());
  box.json('archive');
  expect(box.json('assign', ACME, 'work', '--yes').erase).toBeUndefined();
});

describe('two generations that share a task', () => {
  function overwriteSecondTask(box) {
    box.list('work', listOf('shared', 'first'), 1);
    box.json('assign', ACME, 'work', '--yes');
    fs.writeFileSync(
      `${box.tasks}/work/2.json`,
      JSON.stringify(task(2, { subject: 'second', description: 'another' })),
    );
    box.json('archive');
  }

  test('are erased together or not at all', ({ box }) => {
    overwriteSecondTask(box);
    box.json('purge', 'work', '--yes');
    const { code, err } = box.run(['forget', 'work@1', '--yes']);
    expect([code, box.json('search').total]).toEqual([1, 4]);
    expect(err).toContain('run: taskkeeper purge work --delete');
    box.json('forget', 'work@1', '--task', '2', '--yes');
    expect(['first', 'shared'].map((word) => box.json('search', word).total)).toEqual([0, 2]);
    box.json('purge', 'work', '--delete', '--yes');
    expect(holdsText(box.data, 'shared')).toBe(false);
  });

  test('both stay when the project of only one is erased', ({ box }) => {
    overwriteSecondTask(box);
    box.json('assign', SHOP, 'work@1', '--yes');
    const { lists } = box.json('purge', '--project', ACME, '--older-than', '0d', '--delete', '--yes');
    expect([lists, box.json('search').total]).toMatchObject([[{ action: 'keep', code: 'shares-tasks' }], 4]);
  });
});

test('a pass says that it expires nothing while the archive is behind its backups', ({ box }) => {
  box.list('work', listOf('one'), 40);
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  expect(box.run(['daemon', '--once']).err).toContain('Run: taskkeeper doctor --fix');
  box.json('doctor', '--fix', '--yes');
  expect(box.run(['daemon', '--once']).err).toBe('');
});

test('an import of a damaged data directory names what was captured since', ({ box }) => {
  const other = otherMachine(box);
  other.list('work', listOf('before'));
  other.json('archive');
  zeroPage(other.archive, 1);
  other.list('next', listOf('since'));
  other.run(['archive']);
  const [, file] = /Run: taskkeeper import (\S+)/.exec(box.run(['import', other.data, '--yes']).err);
  box.json('import', file, '--yes');
  expect(box.json('search', 'since').total).toBe(1);
});

test.for(['forgetful', 'restoring'])(
  'a forgotten list that was restored elsewhere and copied back goes, when the %s machine imports',
  (importer, { box }) => {
    const other = otherMachine(box);
    box.list('work', listOf('secret words'), 1);
    box.json('purge', 'work', '--yes');
    other.json('import', exportTo(other, box), '--yes');
    other.json('restore', 'work');
    box.json('forget', 'work', '--yes');
    copyLists(other, box);
    for (const one of [box, other]) one.json('purge', 'work', '--yes');
    const [to, from] = importer === 'forgetful' ? [box, other] : [other, box];
    fs.rmSync(`${other.home}/other.db`);
    to.json('import', exportTo(to, from), '--yes');
    expect(holdsText(to.data, 'secret words')).toBe(false);
  },
);

test('archive.keepDays leaves the record that a delete rule rests on', async ({ world }) => {
  world.config({ archive: { keepDays: 1 }, rules: [{ project: ACME, action: 'delete' }] });
  world.list('work', listOf('confidential'), 40);
  await world.assign(ACME, { patterns: ['work'] });
  await world.passDays(4);
  expect(world.ctx.archive.column('SELECT projects FROM lists')).toEqual([expect.stringContaining('acme')]);
});

test('a repair names a backup.dir in which it found nothing', ({ box }) => {
  box.list('work', listOf('one'));
  box.json('archive');
  box.config({ backup: { dir: '~/disk' } });
  zeroPage(box.archive, 1);
  expect(box.run(['doctor', '--fix', '--yes'])).toMatchObject({
    code: 3,
    err: expect.stringContaining('no backup was found'),
  });
});

test('an erasure reaches the backups behind a linked backups/, while new ones go to backup.dir', ({ box }) => {
  box.list('work', listOf('secret words'), 40);
  box.json('daemon', '--once');
  fs.renameSync(`${box.data}/backups`, `${box.home}/moved`);
  fs.symlinkSync(`${box.home}/moved`, `${box.data}/backups`);
  box.config({ backup: { dir: '~' } });
  box.json('forget', 'work', '--yes');
  expect(holdsText(`${box.home}/moved`, 'secret words')).toBe(false);
});

test('"claude purge" does not expire what another machine has added since', ({ box }) => {
  const other = otherMachine(box);
  const id = uuid('a');
  box.list(id, listOf('before'), 1);
  copyLists(box, other);
  box.json('archive');
  fs.rmSync(`${box.tasks}/${id}`, { recursive: true });
  fs.mkdirSync(`${box.claude}/state/deleted-transcripts`, { recursive: true });
  fs.writeFileSync(`${box.claude}/state/deleted-transcripts/${sha256(`${id}.jsonl`)}`, '');
  box.json('archive');
  expect(box.json('status').purgedByClaude).toEqual([expect.objectContaining({ forgetAt: expect.any(String) })]);
  box.json('pin', id);
  expect(box.json('status').purgedByClaude[0].forgetAt).toBeUndefined();
  other.list(id, { '2.json': task(2, { subject: 'later' }) }, 0.5);
  other.json('archive');
  fs.rmSync(`${other.tasks}/${id}`, { recursive: true });
  box.json('import', exportTo(box, other), '--yes');
  box.json('daemon', '--once');
  expect(box.json('status').purgedByClaude).toEqual([]);
});

test("a forgotten task is known by all its words, though its session's list has had another life since", ({ box }) => {
  const other = otherMachine(box);
  const id = uuid('a');
  for (const [subject, age] of [
    ['secret words', 3],
    ['next life', 1],
  ]) {
    box.list(id, listOf(subject), age);
    box.json('purge', id, '--yes');
  }
  other.list(id, listOf({ subject: 'secret words', status: 'completed' }), 2);
  box.json('forget', `${id}@1`, '--yes');
  box.json('import', exportTo(box, other), '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a repair erases what was copied while the archive lacked an assignment', ({ box }) => {
  const id = uuid('a');
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list(id, listOf('from before'), 1);
  new Transcript(id, SHOP).save(box.claude);
  box.json('archive');
  box.json('assign', ACME, id, '--yes');
  box.list(id, { '2.json': task(2, { subject: 'confidential' }) });
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  expect(['from before', 'confidential'].map((text) => holdsText(box.data, text))).toEqual([true, false]);
});

test('an older archive is behind a backup with a list that had expired, and has come back', ({ box }) => {
  box.list('work', listOf('back again'), 40);
  box.json('purge', '--yes');
  const file = exportTo(box, box);
  box.config({ archive: { keepDays: 1 } });
  preload(box, clockAhead(2 * DAY));
  box.json('purge', '--yes');
  const older = fs.readFileSync(box.archive);
  box.config({});
  box.json('import', file, '--yes');
  box.json('daemon', '--once');
  fs.writeFileSync(box.archive, older);
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  expect(box.json('search', 'back again').total).toBe(1);
});

test("a forgotten list's title goes, though its wiped folder is still on disk", ({ box }) => {
  const other = otherMachine(box);
  const id = uuid('a');
  box.list(id, listOf(done('finished')), 1);
  const transcript = new Transcript(id, SHOP).save(box.claude);
  fs.appendFileSync(
    transcript,
    `${JSON.stringify({ type: 'custom-title', customTitle: 'secret title', sessionId: id })}\n`,
  );
  copyLists(box, other);
  box.json('archive');
  new Simulator(box.tasks).wipe(id);
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret title')).toBe(true);
  other.json('purge', id, '--delete', '--yes');
  box.json('import', exportTo(box, other), '--yes');
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret title')).toBe(false);
});

test('an unpin reaches another machine after its list was forgotten', ({ box }) => {
  const other = otherMachine(box);
  other.list('work', listOf('secret words'), 1);
  other.json('pin', 'work');
  box.json('import', exportTo(box, other), '--yes');
  fs.rmSync(`${box.home}/other.db`);
  other.json('unpin', 'work');
  other.json('purge', 'work', '--delete', '--yes');
  expect(box.json('import', exportTo(box, other), '--yes').unpinned).toEqual(['work']);
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a dismissal is undone where it was made, also once an import shows that the task has moved', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('carried'), 1);
  copyLists(box, other);
  other.json('restore', 'work', '--as', 'next');
  box.json('dismiss', 'work');
  box.json('import', exportTo(box, other), '--yes');
  box.json('dismiss', 'work', '--undo');
  expect(box.json('search', '--status', 'open').matches).toMatchObject([{ list: 'next' }]);
});

describe('a pin that only the backups in an absent backup.dir hold', () => {
  function pinAndUnmount(box, beforePin = () => {}) {
    box.config({ archive: { keepDays: 1 }, backup: { dir: '~/disk' } });
    box.list('work', listOf('pinned words'), 40);
    box.json('daemon', '--once');
    beforePin();
    box.json('pin', 'work');
    preload(box, clockAhead(2 * DAY));
    box.json('daemon', '--once');
    fs.renameSync(`${box.home}/disk`, `${box.home}/away`);
  }
  function mountAndRepair(box) {
    fs.renameSync(`${box.home}/away`, `${box.home}/disk`);
    box.run(['daemon', '--once']);
    box.json('doctor', '--fix', '--yes');
    return [box.json('search', 'pinned words').total, box.json('list', '--pinned').lists.length];
  }

  test('stops expiry after a repair', ({ box }) => {
    pinAndUnmount(box);
    zeroPage(box.archive, pagesOf(box.archive, 'marks')[0]);
    box.run(['doctor', '--fix', '--yes']);
    expect(box.json('daemon', '--once').forgotten).toBe(0);
    expect(mountAndRepair(box)).toEqual([1, 1]);
  });

  test('keeps its list in them, when an older data directory has let that expire', ({ box }) => {
    pinAndUnmount(box, () => fs.cpSync(box.data, `${box.home}/older`, { recursive: true }));
    fs.cpSync(`${box.home}/older`, box.data, { recursive: true });
    expect(JSON.parse(box.run(['daemon', '--once', '--json']).out).forgotten).toBe(1);
    expect(mountAndRepair(box)).toEqual([1, 1]);
  });
});

test('a repair takes out of the newer backups what an older one had ruled out', ({ box }) => {
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list('work', listOf('confidential'), 1);
  box.json('archive');
  box.json('assign', ACME, 'work', '--yes');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  preload(box, clockAhead(DAY));
  box.json('daemon', '--once');
  fs.rmSync(`${box.tasks}/work`, { recursive: true });
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('an import takes a list that only has the name of a forbidden one', ({ box }) => {
  const other = otherMachine(box);
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list('work', listOf('confidential'), 2);
  box.json('assign', ACME, 'work', '--yes');
  other.list('work', listOf('unrelated'), 1);
  box.json('import', exportTo(box, other), '--yes');
  expect(box.json('search').matches).toMatchObject([{ task: { subject: 'unrelated' } }]);
});

test('recover --as keeps the dismissals, the pin and the carried copies of what it merges', async ({ world }) => {
  const id = uuid('a');
  const session = new WorkingSession(world, id, SHOP, 'work');
  for (const subject of ['dismissed', 'carried']) session.create(subject);
  world.client.sweep('work');
  await world.recover();
  await pin(world.ctx, [id]);
  await dismiss(world.ctx, { patterns: [id] }, { task: '1' });
  await world.restore(id, { as: 'next', open: true });
  await world.recover({ sessions: [id], as: 'merged' });
  expect(world.show('merged').tasks.map(({ closed }) => closed)).toEqual(['dismissed', 'moved']);
  expect(world.ctx.archive.column("SELECT subject FROM marks WHERE value = 'pinned'")).toEqual(['merged']);
});

test('recover names a session whose transcript has gone as that', ({ box }) => {
  box.list(uuid('a'), listOf('one'));
  expect(box.run(['recover', uuid('a'), '--as', 'work', '--yes']).err).toContain('no transcript');
});

test('a repair leaves a copy that passed a rule, though an old backup has it from before its project was known', ({
  box,
}) => {
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list('work', listOf('allowed then'), 40);
  box.json('daemon', '--once');
  box.json('assign', SHOP, 'work', '--yes');
  preload(box, clockAhead(DAY));
  box.json('daemon', '--once');
  box.json('assign', ACME, '--project', SHOP, '--yes');
  zeroPage(box.archive, 1);
  box.json('doctor', '--fix', '--yes');
  expect(box.json('search', 'allowed then').total).toBe(1);
});

test.for([
  ['daemon', '--once'],
  ['migrate', '--yes'],
])('todos that %s converted are erased when their project turns out to be forbidden', (args, { box }) => {
  const id = uuid('a');
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  fs.mkdirSync(`${box.claude}/todos`, { recursive: true });
  fs.writeFileSync(`${box.claude}/todos/${id}-agent-${id}.json`, '[{"content": "confidential", "status": "pending"}]');
  box.json(...args);
  expect(holdsText(box.data, 'confidential')).toBe(true);
  new Transcript(id, ACME).save(box.claude);
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

describe("a tool's copy of a task's file", () => {
  const secret = task(1, { subject: 'Rotate the key', description: 'secret words' });
  const forget = (box, list) => box.run(['forget', list, '--task', '1', '--yes']);

  test('that is on disk is named, and nothing is erased', ({ box }) => {
    box.list('work', { '1.json': secret, '1.json~': secret }, 1);
    box.json('archive');
    fs.rmSync(`${box.tasks}/work/1.json`);
    expect(forget(box, 'work')).toMatchObject({
      code: 1,
      err: expect.stringContaining('in the file 1.json~, is still on disk'),
    });
  });

  test('goes with the task, though its subject differs', ({ box }) => {
    box.list('work', { '1.json': { ...secret, subject: 'Rotate key' }, '1 (conflicted copy).json': secret }, 1);
    box.json('purge', 'work', '--yes');
    expect([forget(box, 'work').code, holdsText(box.data, 'secret words')]).toEqual([0, false]);
  });

  test('goes from the next generation too', ({ box }) => {
    box.list('work', { '1.json': secret, '1.json~': secret }, 1);
    box.json('archive');
    fs.writeFileSync(`${box.tasks}/work/1.json`, JSON.stringify(task(1, { subject: 'other', description: 'another' })));
    box.json('purge', 'work', '--yes');
    expect([forget(box, 'work@1').code, holdsText(box.data, 'secret words')]).toEqual([0, false]);
  });
});

describe('a forbidden named list that follows its export to another machine', () => {
  const rules = [{ project: '~/acme', action: 'delete' }];

  test('is known there, though the export has an older copy of it', ({ box }) => {
    const other = otherMachine(box);
    other.list('work', listOf('confidential'), 1);
    other.json('assign', '~/acme', 'work', '--yes');
    box.config({ rules });
    box.json('import', exportTo(box, other), '--yes');
    copyLists(other, box);
    box.json('archive');
    expect(holdsText(box.data, 'confidential')).toBe(false);
  });

  test.for([
    [['purge', '--project', '~/acme', '--older-than', '0d', '--delete'], []],
    [['recover'], ['work']],
  ])('is in that project for %s, though no capture has seen it there', ([command, left], { box }) => {
    const other = otherMachine(box);
    const { tasks, claude } = other;
    new WorkingSession({ client: new Simulator(tasks), claude, disk: fs }, uuid('a'), `${other.home}/acme`, 'work')
      .create('one')
      .create('two');
    box.json('import', exportTo(box, other), '--yes');
    execFileSync('cp', ['-a', claude, box.home]);
    expect(box.run([...command, '--yes'])).toMatchObject({ code: 0, out: expect.not.stringContaining('Not erased') });
    expect(box.json('list').lists).toMatchObject(left.map((name) => ({ name, projects: [`${box.home}/acme`] })));
  });

  test('gets no second project from the old path in its transcript', async ({ world }) => {
    const session = new WorkingSession(world, uuid('a'), '/old/home/acme', 'work');
    session.create('before');
    await world.pass();
    world.ctx.archive.run('UPDATE lists SET projects = ?', JSON.stringify([ACME]));
    world.advance(DAY);
    session.create('after');
    await world.pass();
    world.ctx.archive.run("UPDATE lists SET dir_id = 'on the old machine', stamp = NULL");
    await world.pass();
    await world.recover();
    expect(world.show('work').generation.projects).toEqual([ACME]);
  });
});

test('a copy of a data directory can give up an absent backup.dir before its first pass', ({ box }) => {
  box.config({ backup: { dir: '~/disk' } });
  box.list('work', listOf('one'));
  box.json('daemon', '--once');
  fs.rmSync(`${box.home}/disk`, { recursive: true });
  box.json('daemon', '--once');
  fs.renameSync(box.data, `${box.home}/original`);
  fs.cpSync(`${box.home}/original`, box.data, { recursive: true });
  expect(box.shell(box.json('status').backupsAway[0].fix).code).toBe(0);
  box.json('daemon', '--once');
  expect(box.json('status').backupsAway).toEqual([]);
});

test("an import leaves apart two lives of a session's list that begin with the same subject", ({ box }) => {
  const id = uuid('a');
  box.list(id, listOf({ subject: 'Run tests', description: 'for the API' }), 2);
  box.json('purge', id, '--yes');
  const file = exportTo(box, box);
  box.list(id, listOf({ subject: 'Run tests', description: 'for the UI', status: 'completed' }), 1);
  box.json('purge', id, '--yes');
  box.json('import', file, '--yes');
  expect(box.json('search', 'Run tests').total).toBe(2);
});

test('forgetting a todo leaves another with its words, through an import and a repair', ({ box }) => {
  const id = uuid('a');
  const todos = ['completed', 'pending'].map((status) => ({ content: 'Run tests', status }));
  const file = `${box.claude}/todos/${id}-agent-other.json`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(todos));
  box.json('daemon', '--once');
  fs.rmSync(file);
  box.json('forget', `${id}-agent-other`, '--task', '1', '--yes');
  box.json('import', exportTo(box, box), '--yes');
  zeroPage(box.archive, 1);
  box.json('doctor', '--fix', '--yes');
  expect(box.json('search').matches).toMatchObject([{ task: { id: '2' } }]);
});

test("an import leaves out another life of a session's list that a rule forbids here", ({ box }) => {
  const other = otherMachine(box);
  const id = uuid('a');
  other.list(id, listOf('confidential'), 2);
  other.json('assign', SHOP, id, '--yes');
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list(id, listOf('confidential'), 1);
  box.json('assign', ACME, id, '--yes');
  box.json('import', exportTo(box, other), '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test("an erasure names a sync tool's copy of a backup in the data directory", ({ box }) => {
  box.list('work', listOf('secret words'));
  box.json('daemon', '--once');
  const [{ file }] = box.json('status').backups;
  const copy = file.replace(/db$/, 'sync-conflict.db');
  fs.cpSync(file, copy);
  expect(box.run(['purge', 'work', '--delete', '--yes'])).toMatchObject({
    code: 3,
    err: expect.stringContaining(copy),
  });
});

test('a backup.dir among the lists is refused', ({ box }) => {
  box.config({ backup: { dir: `${box.tasks}/backups` } });
  expect(box.run(['daemon', '--once'])).toMatchObject({ code: 78, err: expect.stringContaining('backup.dir') });
});

test('a repair does not claim an erasure under a rule that was made before', ({ box }) => {
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  box.list('work', listOf('confidential'));
  box.json('daemon', '--once');
  box.json('assign', '~/acme', 'work', '--yes');
  zeroPage(box.archive, 1);
  expect(box.run(['doctor', '--fix', '--yes']).out).not.toContain('Erased');
});

test('a todo stays dismissed, and open once, when an old client adds to its file', async ({ world }) => {
  const id = uuid('a');
  const write = (...words) =>
    world.write({ [`todos/${id}.json`]: words.map((content) => ({ content, status: 'pending' })) });
  write('one', 'two');
  await world.pass();
  await dismiss(world.ctx, { patterns: [id] }, { task: '2' });
  world.advance(3_600_000);
  write('one', 'two', 'three');
  await world.pass();
  const tasks = [1, 2].flatMap((generation) => world.show(`${id}@${generation}`).tasks);
  expect(tasks.flatMap(({ subject, closed }) => (closed ? [] : subject))).toEqual(['one', 'three']);
});

test('an erasure that another machine makes late spares a task that was made since in the same words', ({ box }) => {
  const other = otherMachine(box, 2 * DAY);
  const id = uuid('a');
  box.list(id, listOf('Run tests'), 2);
  other.json('import', exportTo(other, box), '--yes');
  box.json('purge', id, '--delete', '--yes');
  box.list(id, listOf('Run tests'), -1);
  fs.rmSync(`${other.home}/other.db`);
  other.json('import', exportTo(other, box), '--yes');
  expect(box.json('import', exportTo(box, other), '--yes').erasures).toEqual([]);
});

test("a repair's advice on a backup that is away brings back a copy from before a rule", ({ box }) => {
  const dir = `${box.home}/outside`;
  box.config({ backup: { dir } });
  box.list('work', listOf('from before'), 40);
  box.json('daemon', '--once');
  box.config({ backup: { dir }, rules: [{ name: 'work', action: 'delete' }] });
  fs.renameSync(dir, `${dir}.away`);
  fs.writeFileSync(box.archive, 'damaged');
  const [, advice] = /Once it can be read, run: (.*)/.exec(box.run(['doctor', '--fix', '--yes']).err);
  fs.renameSync(`${dir}.away`, dir);
  box.shell(`${advice} --yes`);
  expect([needsRepair(box), box.json('search', 'from before').total]).toEqual([false, 1]);
});

test('an export of chosen lists does not name the projects of delete rules', ({ box }) => {
  box.config({ rules: [{ project: '~/clients/acme', action: 'delete' }] });
  box.list('work', listOf('one'));
  box.json('export', 'work', '--to', 'work.db');
  expect(fs.readFileSync(`${box.home}/work.db`, 'latin1')).not.toContain('acme');
});

test('what is dismissed or carried under a delete rule shows so, and stays so once the rule has gone', async ({
  world,
}) => {
  world.config({ rules: [{ name: 'work', action: 'delete' }] });
  world.list('work', listOf('one', 'two'), 1);
  await dismiss(world.ctx, { patterns: ['work'] }, { task: '1' });
  await resume(world.ctx, { list: 'next' }, world.home, 'work');
  const states = () => world.show('work').tasks.map(({ closed }) => closed);
  expect(states()).toEqual(['dismissed', 'moved']);
  world.config({});
  await world.pass();
  expect(states()).toEqual(['dismissed', 'moved']);
});

test('a copy whose record was on a lost page is erased when its project turns out to be forbidden', ({ box }) => {
  box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
  box.list('old', listOf('from before'));
  box.json('daemon', '--once');
  box.list('work', listOf('confidential'));
  box.json('archive');
  zeroPage(box.archive, pagesOf(box.archive, 'lists')[0]);
  box.run(['doctor', '--fix', '--yes']);
  expect(box.json('search').total).toBe(2);
  box.json('assign', '~/acme', 'work', '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('a list with a copy from before a delete rule is dismissed as it is on disk', async ({ world }) => {
  world.list('work', listOf('one', 'two'), 1);
  await world.pass();
  world.config({ rules: [{ name: 'work', action: 'delete' }] });
  world.client.update('work', 1, { status: 'completed' });
  world.client.create('work', 'three');
  const dismissed = await dismiss(world.ctx, { patterns: ['work'] }, {});
  expect([dismissed.map(({ subject }) => subject), world.entries()[0].state]).toEqual([['two', 'three'], 'finished']);
});

test('a saved plan erases the copies that it showed, after a repair has renumbered them', ({ box }) => {
  for (const name of ['first', 'second', 'third']) box.list(name, listOf(`${name} words`), 40);
  box.json('purge', '--yes');
  box.json('forget', 'first', '--yes');
  box.json('purge', 'second', '--delete', '--save', 'plan.json');
  zeroPage(box.archive, 1);
  box.json('doctor', '--fix', '--yes');
  box.json('purge', '--plan', 'plan.json', '--yes');
  expect(box.json('search').matches).toMatchObject([{ list: 'third' }]);
});

test.for([
  ['damaged', (file) => zeroPage(file, 1)],
  ['removed', (file) => fs.rmSync(file)],
])('an erasure stays owed for a task that changes while the archive is %s', ([, harm], { box }) => {
  box.list('work', listOf('secret words'), 40);
  box.json('purge', '--yes');
  box.json('restore', 'work', '--as', 'copy');
  box.run(['forget', 'work', '--task', '1', '--yes']);
  box.json('daemon', '--once');
  harm(box.archive);
  new Simulator(box.tasks).finish('copy');
  box.run(['archive']);
  box.json('doctor', '--fix', '--yes');
  fs.rmSync(`${box.tasks}/copy`, { recursive: true });
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a forgotten task is known by its list, though another machine first saw it finished', ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('secret words', 'other'), 1);
  copyLists(box, other);
  new Simulator(other.tasks).update('work', 1, { status: 'completed' });
  box.json('purge', 'work', '--yes');
  box.json('forget', 'work', '--task', '1', '--yes');
  box.json('import', exportTo(box, other), '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a repair keeps what was rescued before a delete rule', ({ box }) => {
  box.list('work', listOf('before the damage'));
  box.json('daemon', '--once');
  zeroPage(box.archive, 1);
  box.list('work', { '2.json': task(2, { subject: 'rescued' }) });
  box.run(['archive']);
  fs.rmSync(`${box.tasks}/work`, { recursive: true });
  box.config({ rules: [{ name: 'work', action: 'delete' }] });
  box.json('doctor', '--fix', '--yes');
  expect(box.json('search').total).toBe(2);
});

test('an import through a link reads the WAL of an archive that is in use', ({ box }) => {
  const other = otherMachine(box);
  other.list('work', listOf('one'));
  other.json('archive');
  const inUse = new Database(other.archive);
  inUse.pragma('user_version');
  other.list('work', { '2.json': task(2, { subject: 'only in the WAL' }) });
  other.json('archive');
  fs.symlinkSync(other.archive, `${box.home}/link.db`);
  const { tasks } = box.json('import', 'link.db', '--yes');
  inUse.close();
  expect(tasks).toBe(2);
});

test('tasks stay in the list that recover --as gave them, after a repair', ({ box }) => {
  const id = uuid('a');
  new Transcript(id, ACME, Date.now() - 600_000).create(1, 'one').save(box.claude);
  box.json('daemon', '--once');
  box.json('recover', id, '--as', 'work', '--yes');
  zeroPage(box.archive, 1);
  box.json('doctor', '--fix', '--yes');
  box.json('daemon', '--once');
  expect(box.json('search').matches).toMatchObject([{ list: 'work' }]);
});

test('a delete rule on a link holds while the disk that it leads to is away', ({ box }) => {
  const id = uuid('a');
  fs.symlinkSync('disk/clients', `${box.home}/clients`);
  box.config({ rules: [{ project: '~/clients/acme', action: 'delete' }] });
  new Transcript(id, `${box.home}/disk/clients/acme`).save(box.claude);
  box.list(id, listOf('confidential'));
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test.for([
  ['a pass', ['daemon', '--once']],
  ['recover', ['recover', '--yes']],
])('%s erases a wiped named list that only its watermark ties to a forbidden project', ([, command], { box }) => {
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list('work', listOf('confidential'), 0.01);
  box.json('archive');
  new Simulator(box.tasks).wipe('work');
  box.json('archive');
  const transcript = new Transcript(uuid('a'), ACME, Date.now() - 0.02 * DAY).create(1, 'confidential');
  transcript.at = Date.now() - 5000;
  transcript.update(1, { status: 'completed' }).save(box.claude);
  box.json(...command);
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('an import takes a task that was made again in the words of one that both sides have erased', ({ box }) => {
  const [other, id] = [otherMachine(box), uuid('a')];
  other.list(id, listOf('Run tests'), 1);
  fs.rmSync(box.json('import', exportTo(box, other), '--yes').file);
  other.json('purge', id, '--delete', '--yes');
  other.list(id, listOf(done('Run tests')), -0.01);
  box.json('import', exportTo(box, other), '--yes');
  expect(box.json('search').matches).toMatchObject([{ task: { status: 'completed' } }]);
});

describe('a second session finishes a named list between two passes, and it is wiped', () => {
  async function finishUnseen(world) {
    await world.pass();
    new WorkingSession(world, uuid('a'), SHOP, 'work').create('captured');
    world.advance(60_000);
    await world.pass();
    world.advance(60_000);
    new WorkingSession(world, uuid('b'), SHOP, 'work').create('missed').finish();
    world.advance(5000);
    world.client.wipe('work');
    world.advance(60_000);
  }

  test('a pass brings the tasks of both up to date', async ({ world }) => {
    await finishUnseen(world);
    await world.pass();
    expect(world.show('work').tasks.map(({ status }) => status)).toEqual(['completed', 'completed']);
  });

  test.for([
    ['purge --delete', (world) => world.purge({ patterns: ['work'], delete: true })],
    ['forget', (world) => world.purge({ patterns: ['work'] }).then(() => world.forget({ patterns: ['work'] }))],
  ])('%s keeps what capture missed from being recovered', async ([, erase], { world }) => {
    await finishUnseen(world);
    await erase(world);
    await world.pass();
    await world.recover();
    expect(world.found('')).toEqual([]);
  });
});

test("a subagent's todos are erased when their session turns out to be of a forbidden project", ({ box }) => {
  const id = uuid('a');
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.write({ [`todos/${id}-agent-${uuid('b')}.json`]: [{ content: 'confidential', status: 'pending' }] }, 3);
  box.json('daemon', '--once');
  new Transcript(id, ACME).save(box.claude);
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test.for([
  ['unpin', 'work'],
  ['dismiss', 'work', '--undo'],
])('%s waits for the repair that brings back the mark, and then undoes it', (command, { box }) => {
  box.list('work', listOf('one'));
  for (const mark of ['pin', 'dismiss']) box.json(mark, 'work');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  expect(box.run(command)).toMatchObject({ code: 1, err: expect.stringContaining('doctor --fix') });
  box.json('doctor', '--fix', '--yes');
  expect(box.run(command)).toMatchObject({ code: 0, out: expect.stringContaining('work') });
});

test("a new data directory that imports this machine's backup recovers nothing of an erased list", ({ box }) => {
  const id = uuid('a');
  box.config({ backup: { dir: '~/disk' }, autoRecover: false });
  new Transcript(id, SHOP).create(1, 'never captured').create(2, 'captured').save(box.claude);
  box.list(id, { '2.json': task(2, { subject: 'captured' }) }, 1);
  box.json('daemon', '--once');
  box.json('purge', id, '--delete', '--yes');
  const backup = fs.readdirSync(`${box.home}/disk`).find((name) => name.endsWith('.db'));
  fs.rmSync(box.data, { recursive: true });
  box.json('import', `disk/${backup}`, '--yes');
  expect(box.json('recover', '--yes').tasks).toBe(0);
});

test('a named list under a delete rule is noted without its title', async ({ world }) => {
  world.config({ rules: [{ project: ACME, action: 'delete' }] });
  new WorkingSession(world, uuid('a'), ACME, 'work').title('confidential title').create('one');
  await world.pass();
  expect(world.holds('confidential title')).toBe(false);
});

test.for([
  ['its erasure', (box) => box.json('purge', '--project', '~/new', '--older-than', '0d', '--delete', '--yes')],
  ['a delete rule', (box) => box.config({ rules: [{ project: '~/new', action: 'delete' }] })],
])('a session that only a transcript shows follows its project, and %s holds for it', ([, forbid], { box }) => {
  new Transcript(uuid('a'), `${box.home}/old`).create(1, 'confidential').save(box.claude);
  box.list('other', listOf('one'));
  expect(box.run(['assign', '~/new', '--project', '~/old']).out).toContain('Assigned 0 lists and 1 session.');
  forbid(box);
  box.json('daemon', '--once');
  expect(box.json('recover', '--yes').tasks).toBe(0);
});

test('an export of an archive that is behind its backups says so, and its advice gives a whole one', ({ box }) => {
  box.list('work', listOf('one'), 40);
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  expect(box.run(['export'])).toMatchObject({ code: 3, err: expect.stringContaining('Run: taskkeeper doctor --fix') });
  box.json('doctor', '--fix', '--yes');
  expect(box.run(['export'])).toMatchObject({ code: 0, out: expect.stringContaining('one') });
});

describe("a session's task under two names", () => {
  const id = uuid('a');
  const sessionIn = (box, list) =>
    new WorkingSession({ client: new Simulator(box.tasks), claude: box.claude, disk: fs }, id, SHOP, list);
  const recoverAs = (box, name) => box.json('recover', id, '--as', name, '--yes');
  /** Each leaves the task in `kept`, and gives the name of its other list. */
  const WAYS = {
    'a list was renamed'(box) {
      sessionIn(box, 'work').create('one');
      box.json('archive');
      fs.renameSync(`${box.tasks}/work`, `${box.tasks}/kept`);
      return 'work';
    },
    'recover was given a wrong name first'(box) {
      new Transcript(id, SHOP).create(1, 'one').save(box.claude);
      for (const name of ['kpet', 'kept']) recoverAs(box, name);
      return 'kpet';
    },
  };

  test.for(Object.keys(WAYS))('stays in the list that is kept, where %s', (way, { box }) => {
    box.json('forget', WAYS[way](box), '--yes');
    box.json('daemon', '--once');
    fs.rmSync(`${box.tasks}/kept`, { recursive: true, force: true });
    box.json('import', exportTo(box, box), '--yes');
    zeroPage(box.archive, 1);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('search').matches).toMatchObject([{ list: 'kept' }]);
  });

  test.for(Object.keys(WAYS))('is open once, and is forgotten in both, where %s', (way, { box }) => {
    const other = WAYS[way](box);
    box.json('archive');
    expect(box.json('search', '--status', 'open').total).toBe(1);
    fs.rmSync(`${box.tasks}/kept`, { recursive: true, force: true });
    box.json('forget', other, '--task', '1', '--yes');
    expect(box.json('search').total).toBe(0);
  });
});

describe('recover --as', () => {
  function mergeAfterBackup(box) {
    new Transcript(uuid('a'), SHOP).create(1, 'merged words').save(box.claude);
    box.json('recover', '--yes');
    box.json('assign', ACME, uuid('a'));
    box.json('daemon', '--once');
    const earlier = exportTo(box, box);
    box.json('recover', uuid('a'), '--as', 'work', '--yes');
    fs.rmSync(`${box.claude}/projects`, { recursive: true });
    return earlier;
  }

  test('takes nothing out of the backups', ({ box }) => {
    mergeAfterBackup(box);
    box.json('daemon', '--once');
    fs.rmSync(box.archive);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('search').total).toBe(1);
  });

  test('is not undone by an earlier export, and lets the backups from before it go', ({ box }) => {
    box.config({ backup: { keep: 1 } });
    box.json('import', mergeAfterBackup(box), '--yes');
    preload(box, clockAhead(DAY));
    box.json('daemon', '--once');
    expect([box.json('search').matches, fs.readdirSync(`${box.data}/backups`).length]).toMatchObject([
      [{ list: 'work' }],
      1,
    ]);
  });
});

test("another machine's list is kept for keepDays from the last export that had it on disk", ({ box }) => {
  const other = otherMachine(box, -3 * DAY);
  other.list('work', listOf('one'), 5);
  box.config({ archive: { keepDays: 2 } });
  fs.rmSync(box.json('import', exportTo(box, other), '--yes').file);
  preload(other, "require('node:os').hostname = () => 'laptop';");
  box.json('import', exportTo(box, other), '--yes');
  box.json('daemon', '--once');
  expect(box.json('search').total).toBe(1);
});

test('a project stays erased after the folder above it has moved', ({ box }) => {
  new Transcript(uuid('a'), `${box.home}/code/shop`).create(1, 'confidential').save(box.claude);
  box.list('other', listOf('one'));
  box.json('purge', '--project', '~/code/shop', '--older-than', '0d', '--delete', '--yes');
  box.json('assign', '~/src', '--project', '~/code');
  expect(box.json('recover', '--yes').tasks).toBe(0);
});

test("a new data directory takes the assignments in this machine's backup, and heeds a rule on them", ({ box }) => {
  const [onDisk, inTranscript] = [uuid('a'), uuid('b')];
  box.config({ backup: { dir: '~/disk' }, rules: [{ project: '~/clients/*', action: 'delete' }] });
  for (const id of [onDisk, inTranscript])
    new Transcript(id, `${box.home}/acme`).create(1, 'confidential').save(box.claude);
  box.json('assign', '~/clients/acme', '--project', '~/acme');
  box.list(onDisk, listOf('confidential'));
  box.json('daemon', '--once');
  const backup = fs.readdirSync(`${box.home}/disk`).find((name) => name.endsWith('.db'));
  fs.rmSync(box.data, { recursive: true });
  box.json('import', `disk/${backup}`, '--yes');
  box.json('recover', '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

describe('a session that is resumed with a named list', () => {
  const id = uuid('a');
  async function resumeWithName(world) {
    await world.pass();
    const session = new WorkingSession(world, id, ACME).create('own');
    world.advance(60_000);
    Object.assign(session, { list: 'work' }).create('named');
    world.advance(60_000);
    await world.pass();
  }

  test('has each task in the list that it was made in', async ({ world }) => {
    await resumeWithName(world);
    await world.recover();
    expect([world.found('').sort(), world.show('work').generation.projects]).toEqual([['named', 'own'], [ACME]]);
  });

  test('does not bring back that list once it is erased', async ({ world }) => {
    await resumeWithName(world);
    await world.purge({ patterns: ['work'], delete: true });
    await world.recover();
    expect(world.found('')).toEqual(['own']);
  });
});

test("purge --delete of a project erases a list's copy, though its folder has been made again since", ({ box }) => {
  const id = uuid('a');
  new Transcript(id, ACME).save(box.claude);
  box.list(id, listOf('confidential'), 1);
  box.json('archive');
  fs.renameSync(`${box.tasks}/${id}`, `${box.home}/swept`);
  box.list(id, listOf('later'));
  box.json('purge', '--project', ACME, '--older-than', '0d', '--delete', '--yes');
  expect(holdsText(box.data, 'confidential')).toBe(false);
});

test('search sends to status where the archive has gone, and that names the repair', ({ box }) => {
  box.list('work', listOf('one'), 40);
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  expect([box.run(['search']).out.includes('"taskkeeper status"'), needsRepair(box)]).toEqual([true, true]);
});

test('an erasure is owed to a backup.dir that was copied to the next one and unplugged', ({ box }) => {
  const [old, unplugged] = [`${box.home}/old`, `${box.home}/unplugged`];
  box.config({ backup: { dir: old } });
  box.list('work', listOf('secret words'), 40);
  box.json('daemon', '--once');
  fs.cpSync(old, `${box.home}/new`, { recursive: true });
  fs.renameSync(old, unplugged);
  box.config({ backup: { dir: '~/new' } });
  box.json('daemon', '--once');
  expect(box.run(['forget', 'work', '--yes'])).toMatchObject({ code: 3, err: expect.stringContaining('old') });
  fs.renameSync(unplugged, old);
  box.json('daemon', '--once');
  expect(holdsText(box.home, 'secret words')).toBe(false);
});

test('purge --delete notices a data directory that was put back from before a pin', ({ box }) => {
  box.config({ backup: { dir: '~/disk' } });
  box.list('work', listOf('one'));
  box.json('daemon', '--once');
  fs.cpSync(box.data, `${box.home}/snapshot`, { recursive: true });
  box.json('pin', 'work');
  preload(box, clockAhead(DAY));
  box.json('daemon', '--once');
  fs.cpSync(`${box.home}/snapshot`, box.data, { recursive: true });
  expect([box.run(['purge', 'work', '--delete', '--yes']).code, box.names()]).toEqual([1, ['work']]);
});

test.for(['versions', 'tasks'])(
  'the loss of the last page of a long row of %s is noticed, and mended',
  (table, { box }) => {
    const description = 'Step of the plan. '.repeat(270);
    box.list('work', listOf({ description }), 40);
    box.json('daemon', '--once');
    zeroPage(box.archive, pagesOf(box.archive, table, 'overflow')[0]);
    expect(box.run(['show', 'work']).err).toMatch(/^$|Run: taskkeeper doctor --fix\n$/);
    expect(box.run(['export', '--to', 'all.db']).code).toBe(3);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('show', 'work').tasks).toMatchObject([{ description }]);
  },
);

test('a removed archive is noticed by a dismissal in a list that a rule forbids copying', ({ box }) => {
  box.config({ rules: [{ name: 'work', action: 'delete' }] });
  box.list('work', listOf('one'));
  box.json('dismiss', 'work');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  preload(box, clockAhead(DAY));
  box.json('daemon', '--once');
  expect([box.json('list').lists[0].state, needsRepair(box)]).toEqual(['finished', false]);
});

test("the plan of a project's erasure says that it bars recovery, though every list stays", ({ box }) => {
  new Transcript(uuid('a'), ACME).create(1, 'missed').save(box.claude);
  box.list(uuid('a'), { '2.json': task(2) });
  box.json('pin', uuid('a'));
  const { out } = box.run(['purge', '--project', ACME, '--older-than', '0d', '--delete', '--yes']);
  expect([out, box.json('recover', '--yes').tasks]).toEqual([expect.stringContaining('in a list that stays'), 0]);
});

test('an erased task that returns and changes before any capture is known by the one beside it', ({ box }) => {
  box.list('work', listOf('secret words', 'other'), 1);
  execFileSync('cp', ['-a', `${box.tasks}/work`, box.home]);
  box.json('purge', 'work', '--delete', '--yes');
  execFileSync('cp', ['-a', `${box.home}/work`, box.tasks]);
  new Simulator(box.tasks).update('work', 1, { status: 'in_progress' });
  box.json('archive');
  fs.rmSync(`${box.tasks}/work`, { recursive: true });
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

describe('a forbidden list whose project the disk no longer shows', () => {
  const id = uuid('a');
  const WAYS = {
    'its transcript has the path of an old home'(box) {
      const other = otherMachine(box);
      new Transcript(id, `${other.home}/acme`).save(other.claude);
      other.list(id, listOf('confidential'), 1);
      box.json('import', exportTo(box, other), '--yes');
      execFileSync('cp', ['-a', other.claude, box.home]);
      box.json('daemon', '--once');
    },
    'its worktree has gone'(box) {
      writeTree(box.home, { 'acme/.git/worktrees/w/commondir': '../..', 'w/.git': 'gitdir: ../acme/.git/worktrees/w' });
      new Transcript(id, `${box.home}/w`).save(box.claude);
      box.list(id, listOf('confidential'), 1);
      box.json('daemon', '--once');
      fs.rmSync(`${box.home}/w`, { recursive: true });
    },
  };
  const HARMS = { damaged: (file) => zeroPage(file, 1), removed: (file) => fs.rmSync(file) };

  test.for(Object.keys(WAYS).flatMap((way) => Object.keys(HARMS).map((harm) => [way, harm])))(
    'is under its rule again after a repair, where %s and the archive was %s',
    ([way, harm], { box }) => {
      box.config({ rules: [{ project: '~/acme', action: 'delete' }] });
      WAYS[way](box);
      HARMS[harm](box.archive);
      box.run(['daemon', '--once']);
      box.json('doctor', '--fix', '--yes');
      expect([box.json('list').lists[0].projects, holdsText(box.data, 'confidential')]).toEqual([
        [`${box.home}/acme`],
        false,
      ]);
    },
  );
});

test("a removed archive is noticed by a session's assignment alone", ({ box }) => {
  box.config({ rules: [{ project: '~/new', action: 'delete' }] });
  new Transcript(uuid('a'), `${box.home}/old`).create(1, 'confidential').save(box.claude);
  box.list('other', listOf('one'));
  box.json('assign', '~/new', '--project', '~/old');
  box.json('daemon', '--once');
  fs.rmSync(box.archive);
  box.json('daemon', '--once');
  box.json('doctor', '--fix', '--yes');
  expect(box.json('recover', '--yes').tasks).toBe(0);
});

test('a task is forgotten under both names of a renamed list that has no session', ({ box }) => {
  box.list('work', listOf('secret words'), 1);
  box.json('archive');
  fs.renameSync(`${box.tasks}/work`, `${box.tasks}/renamed`);
  box.json('archive');
  box.json('purge', 'renamed', '--yes');
  box.json('forget', 'renamed', '--task', '1', '--yes');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('an erasure stays owed for a task that has changed, though the page of its versions is lost', ({ box }) => {
  box.list('work', listOf('secret words'), 1);
  execFileSync('cp', ['-a', `${box.tasks}/work`, box.home]);
  box.json('purge', 'work', '--delete', '--yes');
  execFileSync('cp', ['-a', `${box.home}/work`, box.tasks]);
  box.json('archive');
  new Simulator(box.tasks).finish('work');
  box.json('archive');
  zeroPage(box.archive, pagesOf(box.archive, 'versions')[0]);
  box.run(['doctor', '--fix', '--yes']);
  fs.rmSync(`${box.tasks}/work`, { recursive: true });
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

test('a task stays dismissed when its copy turns out to be forbidden, until that is undone', ({ box }) => {
  const state = () => box.json('list').lists[0].state;
  box.config({ rules: [{ project: ACME, action: 'delete' }] });
  box.list('work', listOf('confidential'));
  box.json('dismiss', 'work');
  box.json('assign', ACME, 'work', '--yes');
  expect([state(), holdsText(box.data, 'confidential')]).toEqual(['finished', false]);
  box.json('dismiss', 'work', '--undo');
  expect(state()).toBe('open');
});

test.for([
  ['archive', true],
  ['delete', false],
])(
  'under the action %s, show says of a half-written task what the archive does with it',
  ([action, isKept], { box }) => {
    box.config({ rules: [{ name: 'work', action }] });
    box.list('work', { '1.json': '{"subject": "half' });
    box.json('archive');
    const { err } = box.run(['show', 'work']);
    expect([err.includes('The archive keeps it'), holdsText(box.data, '"half')]).toEqual([isKept, isKept]);
  },
);

test('an import names a carried copy that arrives with the erasure of its source', ({ box }) => {
  const other = otherMachine(box);
  other.list('old', listOf('secret words'), 1);
  other.list('next', listOf('own'), 1);
  fs.rmSync(box.json('import', exportTo(box, other), '--yes').file);
  other.json('restore', 'old', '--into', 'next');
  other.json('purge', 'old', '--delete', '--yes');
  expect(box.json('import', exportTo(box, other), '--yes').keepingCopies).toEqual(['next']);
});
