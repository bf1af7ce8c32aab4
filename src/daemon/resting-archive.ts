import { type Archive, ArchiveFailure, inodeOf, isDamage } from '../archive/db/archive.ts';
import { archiveFile } from '../archive/db/data-dir.ts';
import { NewerFormat } from '../archive/open/open.ts';
import { isRescuing, rescueFile, startRescue } from '../archive/repair/rescue.ts';
import type { Paths } from '../config/paths.ts';
import type { Context } from '../jobs/context.ts';
import { openArchiveOf, openRescue } from '../jobs/open-archive.ts';
import { ignoringErrors } from '../model/errors.ts';
import { SECOND } from '../model/time.ts';
import type { System } from '../system/system.ts';

/** The archive is closed once it has not been used for this long. */
const REST_AFTER = 2 * SECOND;
/** Another process holds it for a moment while it opens or closes it. */
const OPEN_WAIT = 200;

/** The daemon's context. Its archive is opened when it is asked for. */
export interface DaemonContext extends Context {
  /** Says whether the next use of the archive may succeed, since it will be of another file. */
  recoverFrom(error: unknown): boolean;
  /** Starts to load the config, if its file has changed. A new rule holds from the moment that it is saved. */
  loadChangedConfig(): Promise<void> | undefined;
}

/**
 * The file that the daemon captures into, open only while changes come. At rest `archive.db` alone is the whole archive,
 * and can be copied, moved or replaced. While that is damaged, this is the fresh file beside it.
 */
export class RestingArchive {
  /** Set where the archive has become one that only a newer taskkeeper can use. */
  outdatedBy: NewerFormat | undefined;
  readonly #sys: System;
  readonly #paths: Paths;
  #open: Archive | undefined;
  #usedAt = 0;
  #identity: string;

  constructor(sys: System, paths: Paths) {
    this.#sys = sys;
    this.#paths = paths;
    // The first time, it may have to be migrated, and others may be at it.
    this.#open = this.#connect(undefined);
    this.#identity = this.#identify();
  }

  #connect(waitMs: number | undefined): Archive {
    let archive: Archive;
    try {
      archive = openArchiveOf(this.#sys, this.#paths, { write: true, waitMs });
    } catch (error) {
      if (error instanceof NewerFormat) this.outdatedBy = error;
      if (!isDamage(error)) throw error;
      archive = openRescue(this.#paths, waitMs);
    }
    archive.neverWait();
    return archive;
  }

  #identify(): string {
    const { dataDir } = this.#paths;
    return `${inodeOf(archiveFile(dataDir))} ${inodeOf(rescueFile(dataDir))}`;
  }

  get current(): Archive {
    this.#usedAt = this.#sys.tick();
    this.#open ??= this.#connect(OPEN_WAIT);
    return this.#open;
  }

  recoverFrom(error: unknown): boolean {
    const isFreshDamage = isDamage(error) && this.#open?.file === archiveFile(this.#paths.dataDir);
    if (!isFreshDamage && !this.#open?.hasMoved) return false;
    const hasMoved = this.#open?.hasMoved;
    this.close();
    if (!hasMoved) ignoringErrors(['ENOSPC', 'EACCES'], () => startRescue(this.#paths.dataDir));
    return hasMoved || isRescuing(this.#paths.dataDir);
  }

  /** To be called every second. Says whether capture now goes into another file, which may lack anything. */
  tick(): boolean {
    const before = this.#identity;
    this.#identity = this.#identify();
    const hasChanged = before !== this.#identity;
    if (hasChanged || this.#sys.tick() - this.#usedAt > REST_AFTER) this.close();
    return hasChanged;
  }

  close(): void {
    const archive = this.#open;
    this.#open = undefined;
    try {
      // Closing does this too, but only where no other program has the file open.
      archive?.emptyWal();
    } catch {
      // The WAL stays whole, and the next commit meets the same fault and reports it.
    }
    archive?.close();
  }
}

/** Gives undefined where the archive cannot be used. The daemon reads on without it, and queues what it reads. */
export function ifReadable<T>(ctx: Pick<DaemonContext, 'recoverFrom'>, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ArchiveFailure || error instanceof NewerFormat)) throw error;
    return ctx.recoverFrom(error) ? ifReadable({ recoverFrom: () => false }, read) : undefined;
  }
}
