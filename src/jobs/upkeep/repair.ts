import { type Archive, type ArchiveFailure, isDamage } from '../../archive/db/archive.ts';
import { ownBackupDir } from '../../archive/db/backup-file.ts';
import { archiveFile, filesIn } from '../../archive/db/data-dir.ts';
import { checkIntegrity } from '../../archive/db/integrity.ts';
import { applyTombstones } from '../../archive/erase/apply-tombstones.ts';
import { merge } from '../../archive/merge/merge.ts';
import { property } from '../../archive/notes/properties.ts';
import { recordRun } from '../../archive/notes/runs.ts';
import { askedTombstones } from '../../archive/notes/tombstones.ts';
import { openArchive, openPrivateArchive } from '../../archive/open/open.ts';
import { archiveTotals } from '../../archive/read/totals.ts';
import type { OtherArchive } from '../../archive/repair/other-archive.ts';
import { withOtherArchive, withSalvaged } from '../../archive/repair/other-archive.ts';
import { endRescue, markRead, rescueFile, setAside, startRescue, unreadFolders } from '../../archive/repair/rescue.ts';
import type { Casualty } from '../../archive/repair/salvage.ts';
import { dropFoundStrays } from '../../archive/repair/salvage.ts';
import type { Problem } from '../../model/errors.ts';
import { errorEvents } from '../../model/run.ts';
import type { Repaired } from '../../model/upkeep.ts';
import { statIfPresent } from '../../system/files.ts';
import { capture } from '../capture/capture.ts';
import type { Context, Surroundings } from '../context.ts';
import { eraseForgotten } from '../erasure/erase-forgotten.ts';
import { mayStore } from '../erasure/may-store.ts';
import { takeRemoverLock } from '../retention/gate.ts';
import { acknowledgeBackup, listBackups } from './backups.ts';
import { casualtyProblems } from './import.ts';

/** Gathers into one archive all that the remains of a damaged one hold. */
class Rebuilder {
  readonly sources: string[] = [];
  readonly #ctx: Context;
  #casualties: Casualty[] = [];

  constructor(ctx: Context) {
    this.#ctx = ctx;
  }

  /** Says whether the file was whole. */
  #take(file: string, { copy, casualties }: OtherArchive): boolean {
    const { archive, sys, progress } = this.#ctx;
    progress?.('Repairing', 0, 0);
    // What was held when the file was written is decided on at the end, when the disk and the pins are known.
    copy.write(() =>
      applyTombstones(copy, askedTombstones(archive), {
        whyHeld: (_, held) => (held?.erasureOwed ? { code: 'on-disk' } : undefined),
      }),
    );
    // The fresh file has captured without knowing the projects that this archive has recorded.
    const permission = file === rescueFile(this.#ctx.paths.dataDir) ? mayStore(this.#ctx) : undefined;
    archive.write(() =>
      merge(archive, copy, {
        from: undefined,
        here: sys.processes.space().host,
        repairing: true,
        mayStore: permission,
        now: sys.now(),
      }),
    );
    this.#casualties = this.#casualties.concat(casualties ?? []);
    if (!this.sources.includes(file)) this.sources.push(file);
    return !casualties;
  }

  /** Its WAL may be another file's, so it is read both with that and without. */
  addDamaged(file: string): void {
    const hasWal = Boolean(statIfPresent(this.#ctx.sys.fs, `${file}-wal`)?.size);
    for (const withWal of hasWal ? [true, false] : [false])
      withSalvaged(file, this.#ctx.paths.home, withWal, (other) => this.#take(file, other));
  }

  add(file: string): boolean {
    const isThere = statIfPresent(this.#ctx.sys.fs, file) !== undefined;
    return isThere && withOtherArchive(file, this.#ctx.paths.home, (other) => this.#take(file, other)) === true;
  }

  /** The newest good one, and what can be read of those after it. */
  addBackups(): void {
    const { archive, paths } = this.#ctx;
    const stale = property(archive, 'staleBackups') ?? [];
    const daily = listBackups(this.#ctx).files.map(({ file }) => file);
    const fromMigrations = filesIn(ownBackupDir(paths.dataDir), /^format-\d+\.db$/);
    [...daily, ...fromMigrations].some((file) => !stale.includes(file) && this.add(file));
    if (daily[0]) acknowledgeBackup(this.#ctx, daily[0]);
  }

  /** Returns what is beyond repair. */
  async finish(): Promise<Problem[]> {
    const { archive } = this.#ctx;
    await capture(this.#ctx);
    archive.write(() => {
      dropFoundStrays(archive);
      eraseForgotten(this.#ctx, askedTombstones(archive));
    });
    return casualtyProblems(archive, this.#casualties);
  }
}

/** What is wrong with the archive's own file, if it is damaged. */
export function damageOf(
  { paths: { dataDir, home } }: Pick<Surroundings, 'paths'>,
  thorough: boolean,
): ArchiveFailure | undefined {
  let archive: Archive | undefined;
  try {
    archive = openArchive({ file: archiveFile(dataDir), home, write: false });
    checkIntegrity(archive, thorough);
    return undefined;
  } catch (error) {
    if (isDamage(error)) return error as ArchiveFailure;
    throw error;
  } finally {
    archive?.close();
  }
}

/** Takes in what was captured meanwhile. The fresh file is locked until it is gone, so that nothing is written behind us. */
function takeOverRescue({ paths: { dataDir, home } }: Surroundings, rebuilder: Rebuilder): void {
  const finish = () => {
    rebuilder.add(rescueFile(dataDir));
    endRescue(dataDir);
  };
  let rescue: Archive | undefined;
  try {
    rescue = openArchive({ file: rescueFile(dataDir), home, write: true });
    rescue.write(finish);
  } catch (error) {
    if (!isDamage(error)) throw error;
    finish();
  } finally {
    rescue?.close();
  }
}

/**
 * Sets a damaged archive aside, and builds a new one from it, the backups and what was captured meanwhile. Each step can
 * be repeated, and until the last one capture goes into the fresh file and nothing is removed.
 */
export async function repair(surroundings: Surroundings): Promise<Repaired> {
  const { dataDir, home } = surroundings.paths;
  const lock = await takeRemoverLock(surroundings);
  let archive: Archive | undefined;
  try {
    startRescue(dataDir);
    const moveWasCutShort = unreadFolders(dataDir).some(
      (folder) => !statIfPresent(surroundings.sys.fs, archiveFile(folder)),
    );
    if (moveWasCutShort || damageOf(surroundings, true)) setAside(dataDir, surroundings.sys.now());
    archive = openArchive({ file: archiveFile(dataDir), home, write: true });
    const rebuilder = new Rebuilder({ ...surroundings, archive });
    for (const folder of unreadFolders(dataDir)) rebuilder.addDamaged(archiveFile(folder));
    const damaged = rebuilder.sources.length;
    rebuilder.addBackups();
    const setAsideIn = unreadFolders(dataDir).map(markRead);
    takeOverRescue(surroundings, rebuilder);
    const problems = await rebuilder.finish();
    recordRun(archive, { job: 'repair', at: surroundings.sys.now(), copied: 0, events: errorEvents(problems) });
    return {
      sources: rebuilder.sources.slice(damaged),
      setAside: setAsideIn,
      tasks: archiveTotals(archive).tasks,
      problems,
    };
  } finally {
    archive?.close();
    lock.release();
  }
}

/** What a repair would give, as a private archive that goes with the process. The archive itself must not be open. */
export async function rebuildPrivately(surroundings: Surroundings): Promise<{ ctx: Context; problems: Problem[] }> {
  const { dataDir, home } = surroundings.paths;
  const file = archiveFile(dataDir);
  const ctx = { ...surroundings, archive: openPrivateArchive({ file, home }) };
  const rebuilder = new Rebuilder(ctx);
  for (const folder of [...unreadFolders(dataDir), dataDir]) rebuilder.addDamaged(archiveFile(folder));
  rebuilder.addBackups();
  rebuilder.add(rescueFile(dataDir));
  const damage = {
    subject: file,
    message: 'it is damaged, so this is what can be read of it and its backups. Run: taskkeeper doctor --fix',
  };
  return { ctx, problems: [damage, ...(await rebuilder.finish())] };
}
