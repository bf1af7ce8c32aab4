import { type Archive, type ArchiveFailure, isDamage } from '../../archive/db/archive.ts';
import { archiveFile } from '../../archive/db/data-dir.ts';
import { checkIntegrity } from '../../archive/db/integrity.ts';
import { MIGRATIONS } from '../../archive/db/schema.ts';
import { walOf } from '../../archive/db/wal.ts';
import type { Exemptions, ForgottenFile } from '../../archive/erase/apply-tombstones.ts';
import { applyTombstones } from '../../archive/erase/apply-tombstones.ts';
import { merge } from '../../archive/merge/merge.ts';
import { bury } from '../../archive/notes/forgotten.ts';
import { pinnedNames } from '../../archive/notes/marks.ts';
import { recordRun } from '../../archive/notes/runs.ts';
import {
  askedTombstones,
  localTombstonesSince,
  reopenRequests,
  surelyAskedTombstones,
  withoutNewScrub,
} from '../../archive/notes/tombstones.ts';
import { openArchive, openPrivateArchive } from '../../archive/open/open.ts';
import { archiveTotals } from '../../archive/read/totals.ts';
import { otherOwnersBackups, outerBackupDir, visitBackupFolders } from '../../archive/repair/backup-folders.ts';
import type { BackupRecord } from '../../archive/repair/backup-record.ts';
import {
  backupsIn,
  dailyBackups,
  holdMigrationBackups,
  migrationBackups,
  readBackupRecord,
  setHeld,
} from '../../archive/repair/backup-record.ts';
import type { OtherArchive } from '../../archive/repair/other-archive.ts';
import { formatInHeader, withOtherArchive, withSalvaged } from '../../archive/repair/other-archive.ts';
import { endRescue, markRead, rescueFile, setAside, startRescue, unreadFolders } from '../../archive/repair/rescue.ts';
import type { Casualty } from '../../archive/repair/salvage.ts';
import { dropFoundStrays } from '../../archive/repair/salvage.ts';
import { catchUpBackups } from '../../archive/repair/scrub.ts';
import { cluesOfFile, holdsVersion } from '../../archive/rows/versions.ts';
import { listDir } from '../../claude/layout.ts';
import { once } from '../../model/collections.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure, ignoringErrors, messageOf } from '../../model/errors.ts';
import { EMPTY_PLAN, goes } from '../../model/plan.ts';
import type { Reason } from '../../model/reasons.ts';
import { errorEvents } from '../../model/run.ts';
import { shellCommand } from '../../model/shell.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import type { Repaired } from '../../model/upkeep.ts';
import { isBug } from '../../system/crash.ts';
import { statIfPresent, statIfVisible } from '../../system/files.ts';
import { backupSettings, finishErasures } from '../backup/backups.ts';
import { capture } from '../capture/capture.ts';
import type { Context, Surroundings } from '../context.ts';
import { applyErasures } from '../erasure/apply-erasures.ts';
import { eraseForgotten } from '../erasure/erase-forgotten.ts';
import { asIfAllUnvetted, forbiddenCopies } from '../erasure/forbidden-copies.ts';
import { mayStore } from '../erasure/may-store.ts';
import { takeRemoverLock } from '../retention/gate.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import { casualtyProblems } from './import.ts';

const UNDECIDED: Reason = { code: 'on-disk' };

/** What was held when a file was written is decided on at the end, when the disk and the pins are known. */
const whyStillOwed: Exemptions['whyHeld'] = (_, file) => (file?.erasureOwed ? UNDECIDED : undefined);

/** Gathers into one archive all that the remains of a damaged one hold. */
class Rebuilder {
  readonly sources: string[] = [];
  readonly #ctx: Context;
  readonly #unreached: Problem[] = [];
  #casualties: Casualty[] = [];
  #wasSalvaged = false;

  constructor(ctx: Context) {
    this.#ctx = ctx;
  }

  #take(file: string, { copy, casualties }: OtherArchive): void {
    const { archive, sys, progress } = this.#ctx;
    progress?.('Repairing', 0, 0);
    const forgotten = copy.write(() => applyTombstones(copy, askedTombstones(archive), { whyHeld: whyStillOwed }));
    // The row that said an erasure was owed may be among what is lost.
    if (forgotten.some(goes)) reopenRequests(archive);
    // An older archive holds what was forgotten since, and no later task in the same words may be merged with that.
    archive.write(() => applyTombstones(archive, surelyAskedTombstones(copy), { whyHeld: () => UNDECIDED }));
    // The fresh file has captured without knowing the projects that this archive has recorded.
    const permission = file === rescueFile(this.#ctx.paths.dataDir) ? mayStore(this.#ctx) : undefined;
    archive.write(() =>
      merge(archive, copy, {
        from: undefined,
        here: sys.processes.space().host,
        repairing: true,
        mayStore: permission,
        projectRules: asIfAllUnvetted(this.#ctx),
        wasBehind: !this.#wasSalvaged,
        now: sys.now(),
      }),
    );
    this.#casualties = this.#casualties.concat(casualties ?? []);
    const isIdleRescue = permission && archiveTotals(copy).lists === 0;
    if (!isIdleRescue && !this.sources.includes(file)) this.sources.push(file);
  }

  /** Its WAL may be another file's, so it is read both with that and without. */
  addDamaged(file: string): void {
    this.#wasSalvaged = true;
    const hasWal = Boolean(statIfPresent(this.#ctx.sys.fs, walOf(file))?.size);
    for (const withWal of hasWal ? [true, false] : [false])
      withSalvaged(file, this.#ctx.paths.home, withWal, (other) => this.#take(file, other));
  }

  add(file: string): void {
    if (statIfPresent(this.#ctx.sys.fs, file))
      withOtherArchive(file, this.#ctx.paths.home, (other) => this.#take(file, other));
  }

  /** Takes out of the earlier of two states of the archive what the later has let expire, or a rule has ruled out. */
  #dropExpiredSince(earlier: Archive, later: Archive): void {
    const pins = pinnedNames(earlier);
    const spares = (list: string, version: FileCopy) =>
      holdsVersion(later, list, version) ||
      (earlier === this.#ctx.archive &&
        (pins.has(list) || !!statIfPresent(this.#ctx.sys.fs, listDir(this.#ctx, list))));
    // Some backup may hold it still, and is to be scrubbed.
    const buryAnew = ({ generation, file }: ForgottenFile) => {
      if (!spares(generation.name, file))
        bury(this.#ctx.archive, generation, cluesOfFile(earlier, file), { kind: 'local', extent: 'copy' });
    };
    earlier.write(() =>
      applyTombstones(
        earlier,
        localTombstonesSince(later, earlier),
        { whyHeld: whyStillOwed, spares },
        { file: buryAnew },
      ),
    );
  }

  /** A damaged file may have lost tombstones that it knew, and so cannot be told to be the earlier. */
  #addBackup(file: string): void {
    const { archive, sys, paths } = this.#ctx;
    if (!statIfPresent(sys.fs, file)) return;
    withOtherArchive(file, paths.home, (backup) => {
      if (!backup.casualties) this.#dropExpiredSince(backup.copy, archive);
      if (!backup.casualties && !this.#wasSalvaged) this.#dropExpiredSince(archive, backup.copy);
      this.#take(file, backup);
    });
  }

  /** Takes in every backup that can be reached, the newest first. A migration's copy is newer than every daily one of its format. */
  addBackups({ folders }: BackupRecord): void {
    const { archive, sys } = this.#ctx;
    const taken: string[] = [];
    const addMigrationBackups = once(() => migrationBackups(archive).map((file) => this.#addBackup(file)));
    for (const file of dailyBackups(archive, folders, sys.now())) {
      try {
        const away = folders.find((folder) => backupsIn(folder).includes(file))?.away;
        if (away && !statIfVisible(sys.fs, file)) throw new Failure(away);
        if (statIfPresent(sys.fs, file) && formatInHeader(file) < MIGRATIONS.length) addMigrationBackups();
        this.#addBackup(file);
        taken.push(file);
      } catch (error) {
        if (isBug(error)) throw error;
        const message = `this backup was not taken in (${messageOf(error)}). Once it can be read, run: taskkeeper doctor --fix`;
        this.#unreached.push({ subject: file, message });
        setHeld(archive, [file], false);
      }
    }
    addMigrationBackups();
    setHeld(archive, taken, true);
    holdMigrationBackups(archive);
  }

  /** Returns what is beyond repair. */
  async finish(): Promise<Problem[]> {
    const { archive } = this.#ctx;
    await capture(this.#ctx);
    archive.write(() => {
      // A stray's text is in its own list, so dropping the stray is no reason to remove the damaged files.
      withoutNewScrub(archive, () => dropFoundStrays(archive));
      eraseForgotten(this.#ctx, askedTombstones(archive));
    });
    return [...casualtyProblems(archive, this.#casualties), ...this.#unreached];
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

/** Says so where a repair found no backup of this data directory's in `backup.dir`. Another's may be from before a move. */
function backupsNotFound({ archive, ...rest }: Context, { owner, folders }: BackupRecord): Problem[] {
  const settings = backupSettings(rest);
  const dir = outerBackupDir(archive, settings);
  if (!dir || folders.some((folder) => folder.dir === dir && (folder.away || folder.names.length > 0))) return [];
  const file = ignoringErrors(['EACCES', 'EIO'], () => otherOwnersBackups(dir, owner))?.at(-1);
  if (file) {
    const message = `this backup is not known to be this data directory's, and was not taken in. If it is, run: ${shellCommand('taskkeeper', 'import', file)}`;
    return [{ subject: file, message }];
  }
  const message = 'no backup was found there. If its disk is not mounted, mount it before the next pass.';
  return settings.keep > 0 && !folders.some((folder) => folder.dir === dir) ? [{ subject: dir, message }] : [];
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
    const record = visitBackupFolders(archive, backupSettings(surroundings));
    rebuilder.addBackups(record);
    const setAsideIn = unreadFolders(dataDir).map(markRead);
    takeOverRescue(surroundings, rebuilder);
    const problems = await rebuilder.finish();
    const ctx = { ...surroundings, archive, crashProblems: [] };
    problems.push(...backupsNotFound(ctx, record));
    // What was copied while the records of projects could not be read may be forbidden.
    const ruledOut = applyErasures(ctx, { ...EMPTY_PLAN, erasures: forbiddenCopies(ctx, rulesOf(ctx)) });
    problems.push(...finishErasures(ctx), ...catchUpBackups(archive, readBackupRecord(archive, backupSettings(ctx))));
    recordRun(archive, { job: 'repair', at: surroundings.sys.now(), copied: 0, events: errorEvents(problems) });
    return {
      sources: rebuilder.sources.slice(damaged),
      wasDamaged: setAsideIn.length > 0,
      setAside: setAsideIn.filter((folder) => statIfPresent(surroundings.sys.fs, folder)),
      tasks: archiveTotals(archive).tasks,
      ruledOut: ruledOut.filter(goes).flatMap(({ generation }) => (generation.copied ? generation.name : [])),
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
  rebuilder.addBackups(readBackupRecord(ctx.archive, backupSettings(ctx)));
  rebuilder.add(rescueFile(dataDir));
  const damage = {
    subject: file,
    message: 'it is damaged, so this is what can be read of it and its backups. Run: taskkeeper doctor --fix',
  };
  return { ctx, problems: [damage, ...(await rebuilder.finish())] };
}
