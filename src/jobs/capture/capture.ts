import { type Capture, type Recorded, record, recordAbsence } from '../../archive/capture/record.ts';
import { lastStamps } from '../../archive/read/disk-index.ts';
import { joinCopies } from '../../archive/rows/join-copies.ts';
import type { Scan } from '../../claude/lists.ts';
import { listNames, scanNamed } from '../../claude/lists.ts';
import { readList } from '../../claude/snapshot.ts';
import type { Captured } from '../../model/capture.ts';
import { batches, sum } from '../../model/collections.ts';
import { problemWith } from '../../model/errors.ts';
import type { Origin } from '../../model/origin.ts';
import type { Rule } from '../../model/policy.ts';
import { isUnchanged } from '../../model/stamp.ts';
import type { Moment } from '../../model/time.ts';
import { moment } from '../../system/system.ts';
import { noteClock } from '../clock.ts';
import type { Context } from '../context.ts';
import { continueAfterBatch } from '../context.ts';
import { mayStore } from '../erasure/may-store.ts';
import { Origins } from '../inventory/origins.ts';
import { SessionLinker } from '../inventory/session-linker.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** Small enough that the watcher never waits long for the write lock, and that memory stays flat. */
export const BATCH_LISTS = 500;
export const BATCH_BYTES = 16 * 1024 * 1024;

/** What one look at a list's name found: its bytes, or that it is gone. */
export type Sighting = Capture | { absent: string; seen: Moment };

export const bytesOf = (sighting: Sighting): number =>
  'snapshot' in sighting ? sum(sighting.snapshot.files, (file) => file.content.length) : 0;

/** Reads what has changed in a scanned list. Whether it may be copied is decided when it is committed. */
export function readCapture(ctx: Context, origins: Origins, name: string, scan: Scan, knownStamp?: string): Capture {
  const snapshot = readList(ctx.sys.fs, name, scan, { settle: true, knownStamp });
  return { snapshot, origin: origins.ofDirectory(name, scan.dirId) };
}

/** Commits sightings durably, all or none, as far as the rules allow. Says what came of each capture. */
export function commit(ctx: Context, sightings: readonly Sighting[], rules = rulesOf(ctx)): (Recorded | undefined)[] {
  const { archive, sys } = ctx;
  const permission = mayStore(ctx, rules);
  return archive.write(() => {
    noteClock(ctx);
    return sightings.map((sighting) => {
      if ('snapshot' in sighting) return record(archive, sighting, moment(sys), permission);
      recordAbsence(archive, sighting.absent, sighting.seen, moment(sys));
      return undefined;
    });
  });
}

export interface CaptureOptions {
  /** By default, every list that is on disk or was when last seen. */
  names?: readonly string[] | undefined;
  rules?: Rule[];
  rehearsing?: boolean;
  /** Has the last word on where a list comes from. */
  withOrigin?(origin: Origin): Origin;
}

/** Looks at each list, and yields what the archive does not know yet. Counts and problems go into `result`. */
function* sightings(ctx: Context, options: CaptureOptions, result: Captured): Generator<Sighting> {
  const stamps = lastStamps(ctx.archive, options.names);
  const origins = new Origins(ctx);
  const linker = new SessionLinker(ctx, origins);
  const listed = new Set(options.names ? [] : listNames(ctx));
  const names = new Set(options.names ?? [...listed, ...stamps.keys()]);
  for (const name of names) {
    const seen = moment(ctx.sys);
    const known = stamps.get(name);
    let scan: Scan | undefined;
    try {
      scan = scanNamed(ctx, name, listed.has(name), known);
    } catch (error) {
      result.problems.push(problemWith(name, error));
      continue;
    }
    if (!scan) {
      if (stamps.has(name)) yield { absent: name, seen };
      continue;
    }
    if (++result.lists % BATCH_LISTS === 0) ctx.progress?.('Archiving', result.lists, names.size);
    // Noting that only the directory has changed spares the next look its listing.
    const isRelisted = !options.rehearsing && scan.listedAt !== undefined && scan.listedAt !== known?.listedAt;
    if (isRelisted || !isUnchanged(scan, known?.stamp)) {
      const { snapshot, origin } = readCapture(ctx, origins, name, scan, known?.stamp);
      const linked = linker.linkOnDisk(name, scan, origin);
      yield { snapshot, origin: options.withOrigin?.(linked) ?? linked };
    }
    if (scan.problem) result.problems.push({ subject: name, message: scan.problem });
  }
}

export const newsInBatches = (ctx: Context, options: CaptureOptions, result: Captured) =>
  batches(sightings(ctx, options, result), BATCH_LISTS, bytesOf, BATCH_BYTES);

export const nothingCaptured = (): Captured => ({ lists: 0, copied: 0, versions: 0, uncopied: 0, problems: [] });

/** Copies whatever is new into the archive. It removes nothing, and one bad list does not stop the others. */
export async function capture(ctx: Context, options: CaptureOptions = {}): Promise<Captured> {
  const result = nothingCaptured();
  for (const batch of newsInBatches(ctx, options, result)) {
    for (const recorded of commit(ctx, batch, options.rules)) {
      result.versions += recorded?.added ?? 0;
      result.copied += Number(Boolean(recorded?.added));
      result.uncopied += Number(recorded?.copied === false);
    }
    if (!(await continueAfterBatch(ctx, 'Archiving', result.lists, 0))) break;
  }
  if (result.versions > 0) joinCopies(ctx.archive);
  return result;
}
