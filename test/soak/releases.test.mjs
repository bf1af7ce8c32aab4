// Earlier releases, built from git, leave archives, backups and running daemons for this build to deal with.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { archivedTasks } from '../support/archived.mjs';
import { pagesOf, zeroPage } from '../support/damage.mjs';
import { subjects, test, uuid } from '../support/fixtures.mjs';
import { listOf, makeClaudeDir, Transcript, task } from '../support/generate.mjs';
import { killAtEveryStep } from '../support/kills.mjs';
import { clockAhead, copyLists, exportTo, otherMachine } from '../support/machines.mjs';
import { preload } from '../support/package.mjs';
import { pragma, useRelease } from '../support/releases.mjs';
import { DAY, holdsText, readTree } from '../support/sandbox.mjs';
import { Simulator } from '../support/simulator.mjs';

const FORMAT = 3;
const SESSION = uuid('a');
const releases = { '0.1.0': useRelease('0.1.0'), '0.2.0': useRelease('0.2.0') };

test.for(Object.keys(releases))(
  'a daemon of %s that runs through the migration writes nothing more, and harms nothing',
  async (version, { box }) => {
    box.config({ schedule: '* * * * * *' });
    const client = new Simulator(box.tasks);
    client.create('work', 'before');
    const old = await releases[version](box, () => box.daemon());
    client.create('work', 'during');
    box.json('archive');
    expect(pragma(box.archive, 'user_version')).toBe(FORMAT);
    expect(box.json('status').protected).toBe(false);
    const migrated = archivedTasks(box);

    client.create('work', 'after');
    client.finish('work');
    box.list('expired', listOf('due to go'), 40);
    const onDisk = box.files();
    // Long enough for it to see the changes, and to start a pass.
    await sleep(3000);
    old.kill('SIGTERM');
    await old.done;
    expect(archivedTasks(box)).toEqual(migrated);
    expect(box.files()).toEqual(onDisk);

    box.json('daemon', '--once');
    expect(archivedTasks(box)).toEqual([
      'expired due to go pending list',
      ...['after', 'before', 'during'].map((subject) => `work ${subject} completed`),
    ]);
    expect(pragma(box.archive, 'integrity_check')).toBe('ok');
  },
);

describe('after 0.1.0', () => {
  const withRelease = releases['0.1.0'];

  test('what it forgot is kept out of an import of an older export', async ({ box }) => {
    for (const name of ['named', SESSION]) box.list(name, listOf('secret words', 'harmless'), 40);
    await withRelease(box, () => {
      box.json('purge', '--yes');
      box.json('export', '--format', 'sqlite', '--to', 'before.db');
      box.json('forget', 'named', '--yes');
      box.json('forget', SESSION, '--task', '1', '--yes');
    });
    box.json('import', 'before.db', '--yes');
    expect([archivedTasks(box), holdsText(box.data, 'secret words')]).toEqual([
      [`${SESSION} harmless pending list`],
      false,
    ]);
  });

  test('a pass that it ran can be undone', async ({ box }) => {
    box.list('work', listOf('Design it', 'Ship it'), 40);
    const before = box.files();
    await withRelease(box, () => box.json('daemon', '--once'));
    expect(box.names()).toEqual([]);

    const { out } = box.run(['undo', '--yes']);
    expect(box.files(), out).toEqual(before);
  });

  test.for([
    ['as it left it', () => {}],
    ['migrated', (other) => other.json('archive')],
  ])('what it expired by keepDays is not erased here by an import of its archive, %s', async ([, upgrade], { box }) => {
    const other = otherMachine(box);
    box.list(SESSION, listOf('Ship it'), 40);
    copyLists(box, other);
    box.json('purge', '--yes');
    other.config({ archive: { keepDays: 1 } });
    await withRelease(other, () => {
      other.json('daemon', '--once');
      preload(other, clockAhead(2 * DAY));
      other.json('daemon', '--once');
    });
    expect(holdsText(other.data, 'Ship it')).toBe(false);
    upgrade(other);

    expect(box.json('import', other.archive, '--yes').erasures).toEqual([]);
    expect(archivedTasks(box)).toEqual([`${SESSION} Ship it pending list`]);
  });
});

describe('after 0.2.0', () => {
  const withRelease = releases['0.2.0'];

  test.for([
    ['the data directory', undefined],
    ['backup.dir', '~/disk'],
  ])('a backup that it made in %s is adopted, erased from, and used by a repair', async ([, dir], { box }) => {
    box.config({ backup: { dir } });
    for (const name of ['secret', 'other']) box.list(name, listOf(`${name} words`), 40);
    const [{ file }] = await withRelease(box, () => {
      box.json('daemon', '--once');
      return box.json('status').backups;
    });
    // The last part of its name tells its owner, and may change.
    const isThatBackup = (one) => one.startsWith(file.replace(/[^-]*$/, ''));

    box.json('daemon', '--once');
    const { backups, problems } = box.json('status');
    expect(backups.filter((backup) => isThatBackup(backup.file))).toHaveLength(1);
    expect(problems.filter(({ check }) => check === 'archive')).toEqual([]);
    box.json('forget', 'secret', '--yes');
    expect(holdsText(box.home, 'secret words')).toBe(false);

    const databases = Object.keys(readTree(box.home)).filter((name) => name.endsWith('.db'));
    for (const name of databases.map((one) => path.join(box.home, one)))
      if (/\/(archive|format)[^/]*$/.test(name) && !isThatBackup(name)) fs.rmSync(name);
    box.json('doctor', '--fix', '--yes');
    expect(archivedTasks(box)).toEqual(['other other words pending list']);
  });

  test.for(['a lost page', 'an older archive'])('a pin in its backup outlives %s', async (mishap, { box }) => {
    box.list('work', listOf('pinned'), 1);
    await withRelease(box, () => {
      box.json('archive');
      const older = fs.readFileSync(box.archive);
      box.json('pin', 'work');
      box.list('next', listOf('later'), 40);
      box.json('daemon', '--once');
      if (mishap === 'a lost page') return zeroPage(box.archive, pagesOf(box.archive, 'pins')[0]);
      fs.writeFileSync(box.archive, older);
      box.run(['daemon', '--once']);
    });
    box.run(['daemon', '--once']);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('list', '--pinned').lists).toMatchObject([{ name: 'work' }]);
  });

  test('its archive is migrated while backups/ links to nothing, and the copy is erased from', async ({ box }) => {
    box.list('work', listOf('secret words'), 1);
    await withRelease(box, () => box.json('purge', 'work', '--yes'));
    fs.symlinkSync(`${box.home}/unmounted`, `${box.data}/backups`);
    box.json('archive');
    expect(pragma(`${box.data}/backups.local/format-2.db`, 'user_version')).toBe(2);
    box.run(['forget', 'work', '--yes']);
    fs.rmSync(`${box.data}/backups`);
    expect(holdsText(box.data, 'secret words')).toBe(false);
  });

  test('a removed archive is noticed by an erasure that only its backups note', async ({ box }) => {
    box.list('work', listOf('secret words'), 40);
    await withRelease(box, () => box.json('daemon', '--once'));
    box.json('forget', 'work', '--yes');
    fs.rmSync(box.archive);
    expect(box.run(['daemon', '--once']).err).toContain('doctor --fix');
  });

  test('an unpin that a backup holds outlives the page with the properties', async ({ box }) => {
    box.list('work', listOf('one'), 1);
    await withRelease(box, () => {
      box.json('pin', 'work');
      box.json('daemon', '--once');
      box.json('unpin', 'work');
      preload(box, clockAhead(DAY));
      box.json('daemon', '--once');
    });
    zeroPage(box.archive, pagesOf(box.archive, 'properties')[0]);
    box.json('doctor', '--fix', '--yes');
    expect(box.json('list', '--pinned').lists).toEqual([]);
  });

  test('an older archive adopts its newer backups in backup.dir', async ({ box }) => {
    box.config({ backup: { dir: '~/disk' } });
    await withRelease(box, () => {
      box.json('daemon', '--once');
      const older = fs.readFileSync(box.archive);
      box.list('work', listOf('backed up'), 40);
      preload(box, clockAhead(DAY));
      box.json('daemon', '--once');
      fs.writeFileSync(box.archive, older);
    });
    box.json('daemon', '--once');
    box.json('doctor', '--fix', '--yes');
    expect(archivedTasks(box)).toEqual(['work backed up pending list']);
  });

  test('a repair finds its backups in backup.dir when the archive is gone', async ({ box }) => {
    box.config({ backup: { dir: '~/disk' } });
    box.list('work', listOf('backed up'), 40);
    await withRelease(box, () => box.json('daemon', '--once'));
    fs.rmSync(box.archive);
    box.json('doctor', '--fix', '--yes');
    expect(archivedTasks(box)).toEqual(['work backed up pending list']);
  });

  describe('a task that two generations share', () => {
    function overwriteSecondTask(box) {
      box.list('work', listOf('shared', 'first'), 1);
      box.json('daemon', '--once');
      fs.writeFileSync(
        `${box.tasks}/work/2.json`,
        JSON.stringify(task(2, { subject: 'second', description: 'another' })),
      );
      box.json('purge', 'work', '--yes');
    }
    const openCopies = (box) => box.json('search', 'shared', '--status', 'open').total;

    test('outlives an import and a repair, where it forgot one of them', async ({ box }) => {
      await withRelease(box, () => {
        overwriteSecondTask(box);
        box.json('forget', 'work@1', '--yes');
      });
      box.json('import', exportTo(box, box), '--yes');
      zeroPage(box.archive, 1);
      box.json('doctor', '--fix', '--yes');
      expect([openCopies(box), holdsText(box.data, '"first"')]).toEqual([1, false]);
    });
  });

  /** Gives both machines the same lists. `forgetful` archives them under the release, and forgets all the secrets. */
  async function forgetUnderRelease(forgetful, mindful) {
    forgetful.list('named', listOf('secret of a named list'), 40);
    forgetful.list(SESSION, listOf('secret of a session'), 40);
    forgetful.list('mixed', listOf('harmless', 'secret of one task'), 40);
    copyLists(forgetful, mindful);
    mindful.json('purge', '--yes');
    await withRelease(forgetful, () => {
      forgetful.json('purge', '--yes');
      forgetful.json('forget', 'named', SESSION, '--yes');
      forgetful.json('forget', 'mixed', '--task', '2', '--yes');
    });
  }

  test('what it forgot on request elsewhere is erased here by an import', async ({ box }) => {
    const other = otherMachine(box);
    await forgetUnderRelease(other, box);
    box.json('import', await withRelease(other, () => exportTo(box, other)), '--yes');
    expect(archivedTasks(box)).toEqual(['mixed harmless pending list']);
    expect(holdsText(box.data, 'secret of')).toBe(false);
  });

  test('what it expired after a "claude purge" elsewhere stays here', async ({ box }) => {
    const other = otherMachine(box);
    box.list(SESSION, listOf('Ship it'), 40);
    copyLists(box, other);
    box.json('purge', '--yes');
    other.config({ archive: { forgetPurgedAfterDays: 0 } });
    await withRelease(other, () => {
      other.json('archive');
      other.write({
        [`state/deleted-transcripts/${createHash('sha256').update(`${SESSION}.jsonl`).digest('hex')}`]: '',
      });
      new Simulator(other.tasks).sweep(SESSION);
      for (const _ of ['notices', 'forgets']) other.json('daemon', '--once');
    });
    expect(archivedTasks(other)).toEqual([]);
    box.json('import', other.data, '--yes');
    expect(archivedTasks(box)).toEqual([`${SESSION} Ship it pending list`]);
  });

  test('a pin and a dismissal that it took back stay so, through the rotation of its backups and a repair', async ({
    box,
  }) => {
    box.config({ backup: { keep: 1 } });
    box.list('work', listOf('Ship it'));
    await withRelease(box, () => {
      for (const line of ['pin work', 'dismiss work', 'daemon --once', 'unpin work', 'dismiss work --undo'])
        box.json(...line.split(' '));
    });
    box.json('archive');
    zeroPage(box.archive, 1);
    box.json('doctor', '--fix', '--yes');
    preload(box, clockAhead(DAY));
    box.json('daemon', '--once');
    expect(box.json('list').lists).toMatchObject([{ state: 'open', fate: { code: 'not-expired' } }]);
    expect(box.json('status').backups).toHaveLength(1);
  });

  test('what it forgot on request here is kept out of an import', async ({ box }) => {
    const other = otherMachine(box);
    await forgetUnderRelease(box, other);
    box.json('import', exportTo(box, other), '--yes');
    expect(archivedTasks(box)).toEqual(['mixed harmless pending list']);
    expect(holdsText(box.data, 'secret of')).toBe(false);
  });

  test('the backup from before the migration lacks what is erased later, and it still opens that', async ({ box }) => {
    for (const name of ['secret', 'other']) box.list(name, listOf(`${name} words`), 40);
    await withRelease(box, () => box.json('purge', '--yes'));
    box.json('archive');
    const backup = `${box.data}/backups/format-2.db`;
    expect(fs.readFileSync(backup).includes('secret words')).toBe(true);
    box.json('forget', 'secret', '--yes');
    expect([pragma(backup, 'user_version'), holdsText(box.data, 'secret words')]).toEqual([2, false]);

    fs.copyFileSync(backup, box.archive);
    await withRelease(box, () => {
      expect(subjects(box.json('search').matches.map(({ task }) => task))).toEqual(['other words']);
      box.json('restore', 'other');
    });
    expect(box.names()).toEqual(['other']);
  });

  test('a kill at any write of the migration loses nothing', async ({ box }) => {
    const [pinned] = makeClaudeDir(box.claude, { lists: 12, expired: 1, shells: 0 });
    const before = box.files();
    await withRelease(box, () => {
      box.json('purge', '--yes');
      box.json('pin', pinned);
    });
    killAtEveryStep(box, 'archive', (at) => {
      box.json('archive');
      fs.rmSync(`${box.home}/out`, { recursive: true, force: true });
      box.json('export', '--format', 'files', '--to', 'out');
      expect(readTree(`${box.home}/out`), at).toEqual(before);
      expect(box.json('list', '--pinned').lists, at).toMatchObject([{ name: pinned }]);
      expect(pragma(box.archive, 'user_version'), at).toBe(FORMAT);
      expect(fs.readdirSync(`${box.data}/backups`), at).toEqual(['format-2.db']);
    });
  });
});

describe('between the last backup of 0.2.0 and the upgrade', () => {
  const withRelease = releases['0.2.0'];

  test('a task was archived, and a repair finds it in the copy that the migration made', async ({ box }) => {
    await withRelease(box, () => {
      box.list('early', listOf('early'));
      box.json('daemon', '--once');
      box.list('late', listOf('late'));
      box.json('purge', 'late', '--yes');
    });
    box.json('daemon', '--once');
    fs.rmSync(box.archive);
    box.json('doctor', '--fix', '--yes');
    expect(archivedTasks(box)).toContain('late late pending list');
  });

  test('a pin was undone, and an import of that backup leaves it undone', async ({ box }) => {
    await withRelease(box, () => {
      box.list('work', listOf('pinned once'));
      box.json('pin', 'work');
      box.json('daemon', '--once');
      box.json('unpin', 'work');
      box.json('daemon', '--once');
    });
    box.json('import', box.json('status').backups[0].file, '--yes');
    expect(box.json('list', '--pinned').lists).toEqual([]);
  });
});

test('what 0.2.0 forgot after a step back to it is erased from the backups of format 3', async ({ box }) => {
  box.list('work', listOf('secret words'));
  await releases['0.2.0'](box, () => box.json('purge', 'work', '--yes'));
  box.json('daemon', '--once');
  fs.copyFileSync(`${box.data}/backups/format-2.db`, box.archive);
  await releases['0.2.0'](box, () => box.run(['forget', 'work', '--yes']));
  box.run(['daemon', '--once']);
  expect(holdsText(box.data, 'secret words')).toBe(false);
});

describe('a pin that only a backup holds is taken in by a repair after the upgrade', () => {
  const withRelease = releases['0.2.0'];
  const pinAndBackUp = (box) => [box.json('pin', 'work'), box.json('daemon', '--once')];
  function pinsAfterRepair(box) {
    box.json('daemon', '--once');
    box.json('doctor', '--fix', '--yes');
    return box.json('list', '--pinned').lists.map(({ name }) => name);
  }

  test('where the archive was removed under 0.2.0', async ({ box }) => {
    box.list('work', listOf('pinned'));
    await withRelease(box, async () => {
      pinAndBackUp(box);
      fs.rmSync(box.archive);
      // An archive records the second in which it was made.
      await sleep(1000);
      box.run(['daemon', '--once']);
    });
    expect(pinsAfterRepair(box)).toEqual(['work']);
  });

  test('after a step back to 0.2.0, and the first copy from a migration stays', async ({ box }) => {
    box.list('work', listOf('pinned'));
    await withRelease(box, () => box.json('archive'));
    pinAndBackUp(box);
    fs.copyFileSync(`${box.data}/backups/format-2.db`, box.archive);
    await withRelease(box, () => box.run(['daemon', '--once']));
    expect(pinsAfterRepair(box)).toEqual(['work']);
    expect(fs.readdirSync(`${box.data}/backups`).filter((name) => name.startsWith('format-2'))).toHaveLength(2);
  });
});

test('what 0.2.0 forgot while backup.dir was away is erased there after the upgrade', async ({ box }) => {
  const dir = `${box.home}/outside`;
  box.config({ backup: { dir } });
  box.list('work', listOf('secret words'), 40);
  await releases['0.2.0'](box, () => {
    box.json('daemon', '--once');
    fs.renameSync(dir, `${dir}.away`);
    box.run(['forget', 'work', '--yes']);
  });
  fs.renameSync(`${dir}.away`, dir);
  box.json('daemon', '--once');
  expect(holdsText(dir, 'secret words')).toBe(false);
});

test('backups on a disk that 0.2.0 last found unmounted are erased from once it is back', async ({ box }) => {
  const dir = `${box.home}/outside`;
  box.config({ backup: { dir } });
  box.list('work', listOf('secret words'), 40);
  await releases['0.2.0'](box, () => {
    box.json('daemon', '--once');
    fs.renameSync(dir, `${dir}.away`);
    box.json('daemon', '--once');
  });
  box.json('daemon', '--once');
  box.json('forget', 'work', '--yes');
  fs.rmSync(dir, { recursive: true });
  fs.renameSync(`${dir}.away`, dir);
  box.json('daemon', '--once');
  expect([holdsText(dir, 'secret words'), box.json('status').backupsAway]).toEqual([false, []]);
});

test('what 0.2.0 forgot stays out of a machine that has imported the archive', async ({ box }) => {
  const other = otherMachine(box);
  box.list(SESSION, listOf('secret words'), 40);
  await releases['0.2.0'](box, () => {
    box.json('purge', '--yes');
    box.json('export', '--to', 'before.db');
    box.json('forget', SESSION, '--yes');
  });
  other.json('import', exportTo(other, box), '--yes');
  other.json('import', `${box.home}/before.db`, '--yes');
  expect(holdsText(other.data, 'secret words')).toBe(false);
});

test('the title that 0.2.0 stored of a list under a delete rule is erased', async ({ box }) => {
  box.config({ rules: [{ name: 'work', action: 'delete' }] });
  box.list('work', listOf('one'));
  new Transcript(SESSION, `${box.home}/app`, Date.now() - 4000)
    .create(1, 'one', { description: 'About task 1' })
    .title('confidential title')
    .save(box.claude);
  await releases['0.2.0'](box, () => box.json('daemon', '--once'));
  expect(holdsText(box.data, 'confidential title')).toBe(true);
  box.json('daemon', '--once');
  expect(holdsText(box.data, 'confidential title')).toBe(false);
});

test('a long task that lost its last page under 0.2.0 is mended from a backup', async ({ box }) => {
  const description = 'Step of the plan. '.repeat(270);
  box.list('work', listOf({ description }), 40);
  await releases['0.2.0'](box, () => box.json('daemon', '--once'));
  zeroPage(box.archive, pagesOf(box.archive, 'versions', 'overflow')[0]);
  box.json('archive');
  box.json('doctor', '--fix', '--yes');
  expect(box.json('show', 'work').tasks).toMatchObject([{ description }]);
});

test('a pin that 0.2.0 made outlasts an earlier unpin on another machine', async ({ box }) => {
  const other = otherMachine(box);
  box.list('work', listOf('one'), 1);
  copyLists(box, other);
  for (const command of ['pin', 'unpin']) other.json(command, 'work');
  await releases['0.2.0'](box, () => box.json('pin', 'work'));
  box.json('import', exportTo(box, other), '--yes');
  expect(box.json('list', '--pinned').lists).toMatchObject([{ name: 'work' }]);
});
