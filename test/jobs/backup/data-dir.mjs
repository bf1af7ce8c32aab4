import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { openArchive } from '../../../src/archive/open/open.ts';
import { backupName, timeOfBackup } from '../../../src/archive/repair/backup-record.ts';
import { backupSettings, finishErasures, listBackups, tendBackups } from '../../../src/jobs/backup/backups.ts';
import { addList, DAY, eraseList, HOME, newArchive, scratch, T, version } from '../../archive/archives.mjs';

/** A data directory with the lists `work`, whose task is "secret", and `other`. It has as much of a context as backups need. */
export class DataDir {
  now = T;
  machineId = 'machine';

  constructor(backup = {}) {
    const archive = newArchive();
    addList(archive, 'work', [version(1, 'secret')]);
    addList(archive, 'other', [version(1, 'kept')]);
    const dir = scratch();
    fs.writeFileSync(`${dir}/archive.db`, archive.bytes());
    this.config = { backup: { keep: 2, ...backup } };
    this.sys = { now: () => this.now, processes: { space: () => ({ machineId: this.machineId }) } };
    this.open(dir);
    onTestFinished(() => this.archive.close());
  }

  open(dataDir) {
    this.paths = { home: HOME, dataDir };
    this.inner = `${dataDir}/backups`;
    this.archive = openArchive({ file: `${dataDir}/archive.db`, home: HOME, write: true, waitMs: 0 });
    this.archive.run('PRAGMA synchronous = OFF');
  }

  /** Goes on as another process would, after `meanwhile`. */
  reopen(meanwhile = () => {}) {
    this.archive.close();
    meanwhile();
    this.open(this.paths.dataDir);
  }

  /** Goes on in another place, where `move(from, to)` puts the directory. */
  relocate(move) {
    const to = `${scratch()}/data`;
    this.archive.close();
    move(this.paths.dataDir, to);
    this.open(to);
  }

  /** Tends the backups after some time. Returns the problems. */
  pass(after = DAY) {
    this.now += after;
    return tendBackups(this);
  }

  /** Forgets `work`. Returns where its text still is. */
  forget(kind) {
    eraseList(this.archive, 'work', kind);
    return finishErasures(this).map(({ subject }) => subject);
  }

  /** The day of each daily backup in a folder, whoever owns it. */
  days(dir = this.inner) {
    const names = fs.existsSync(dir) ? fs.readdirSync(dir).filter((name) => /^archive-.*\.db$/.test(name)) : [];
    return names.sort().map((name) => (timeOfBackup(name) - T) / DAY);
  }

  /** Writes a backup of day 0 under a tag, by default the one that release 0.2.0 used here. Returns its path. */
  plant(dir, tag = backupSettings(this).earlierTag, at = T) {
    const file = `${dir}/${backupName(at, tag)}`;
    fs.mkdirSync(dir, { recursive: true });
    this.archive.run('VACUUM INTO ?', file);
    return file;
  }

  status = () => listBackups(this);
}

/** Leaves an empty folder in the place of one, as unmounting does. Returns a function that brings it back. */
export function unmount(dir) {
  fs.renameSync(dir, `${dir}.away`);
  fs.mkdirSync(dir);
  return () => fs.renameSync(`${dir}.away`, dir);
}
