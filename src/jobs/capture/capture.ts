import { addOrigin, lastSeen, rowsOf } from '../../archive/generations.ts';
import { type Capture, record, recordAbsence } from '../../archive/record.ts';
import { rehearse } from '../../archive/rehearse.ts';
import { listDir } from '../../claude/layout.ts';
import { listNames, type Scan, scanAt, stampOf } from '../../claude/lists.ts';
import { readList } from '../../claude/snapshot.ts';
import type { Captured } from '../../model/capture.ts';
import { batches, sum } from '../../model/collections.ts';
import { problemWith } from '../../model/errors.ts';
import { kindOf, type Origin } from '../../model/list.ts';
import type { Rule } from '../../model/policy.ts';
import type { Moment } from '../../model/time.ts';
import { mayCopy } from '../../policy/rules.ts';
import { moment } from '../../system/system.ts';
import { noteClock } from '../clock.ts';
import { type Context, continueAfterBatch } from '../context.ts';
import { readListsInUse } from '../inventory/lists-in-use.ts';
import { Origins } from '../inventory/origins.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** Small enough that the watcher never waits long for the write lock, and that memory stays flat. */
export const BATCH_LISTS = 500;
export const BATCH_BYTES = 16 * 1024 * 1024;

/** What one look at a list's name found: its bytes, that it is gone, or only more about its origin. */
export type Sighting = Capture | { absent: string; seen: Moment } | { unchanged: string; origin: Origin };

export const bytesOf = (sighting: Sighting): number =>
  'snapshot' in sighting ? sum(sighting.snapshot.files, (file) => file.content.length) : 0;

/** Whether a list may be copied. No `delete` rule matches on state, so any state will do. */
export const copyAllowed = (name: string, { projects }: Origin, rules: readonly Rule[]): boolean =>
  mayCopy({ name, kind: kindOf(name), projects, state: 'open' }, rules);

/** Reads a scanned list, unless a rule forbids the copy. */
export function readCapture(ctx: Context, name: string, scan: Scan, options: ReadOptions): Capture | undefined {
  const origin = options.origins.of(name, scan.dirId);
  if (!copyAllowed(name, origin, options.rules)) return undefined;
  const snapshot = readList(ctx.sys.fs, name, scan, options.settle);
  return { snapshot, origin: options.origins.titled(origin) };
}

export interface ReadOptions {
  origins: Origins;
  rules: readonly Rule[];
  /** Leave out files that Claude Code has created and not yet written. */
  settle?: boolean | undefined;
}

/** Commits sightings durably, all or none. Returns how many versions each added. */
export function commit(ctx: Context, sightings: readonly Sighting[]): number[] {
  const { archive, sys } = ctx;
  return archive.write(() => {
    noteClock(ctx);
    return sightings.map((sighting) => {
      if ('snapshot' in sighting) return record(archive, sighting, moment(sys))?.added ?? 0;
      if ('absent' in sighting) recordAbsence(archive, sighting.absent, sighting.seen, moment(sys));
      else {
        const row = rowsOf(archive, sighting.unchanged).find((candidate) => candidate.left_at === null);
        if (row) addOrigin(archive, row, sighting.origin);
      }
      return 0;
    });
  });
}

export interface CaptureOptions extends Partial<ReadOptions> {
  /** By default, every list that is on disk or was when last seen. */
  names?: Iterable<string>;
}

/** Looks at each list, and yields what the archive does not know yet. Counts and problems go into `result`. */
function* sightings(ctx: Context, options: CaptureOptions, result: Captured): Generator<Sighting> {
  const known = lastSeen(ctx.archive);
  const origins = options.origins ?? new Origins(ctx, readListsInUse(ctx));
  const reading = { origins, rules: options.rules ?? rulesOf(ctx), settle: options.settle };
  const names = new Set(options.names ?? [...listNames(ctx), ...known.keys()]);
  for (const name of names) {
    const seen = moment(ctx.sys);
    const last = known.get(name);
    let scan: Scan | undefined;
    try {
      scan = scanAt(ctx.sys, listDir(ctx, name));
    } catch (error) {
      result.problems.push(problemWith(name, error));
      continue;
    }
    if (!scan) {
      if (last) yield { absent: name, seen };
      continue;
    }
    if (++result.lists % BATCH_LISTS === 0) ctx.progress?.('Archiving', result.lists, names.size);
    if (last?.stamp !== stampOf(scan)) {
      const capture = readCapture(ctx, name, scan, reading);
      if (capture) yield capture;
      else result.uncopied++;
    } else if (!last.titled && origins.transcriptOf(name)) {
      yield { unchanged: name, origin: origins.titled(origins.of(name, scan.dirId)) };
    }
    if (scan.problem) result.problems.push({ subject: name, message: scan.problem });
  }
}

const inBatches = (ctx: Context, options: CaptureOptions, result: Captured) =>
  batches(sightings(ctx, options, result), BATCH_LISTS, bytesOf, BATCH_BYTES);

const nothingCaptured = (): Captured => ({ lists: 0, copied: 0, versions: 0, uncopied: 0, problems: [] });

/** Copies whatever is new into the archive. It removes nothing, and one bad list does not stop the others. */
export async function capture(ctx: Context, options: CaptureOptions = {}): Promise<Captured> {
  const result = nothingCaptured();
  for (const batch of inBatches(ctx, options, result)) {
    const added = commit(ctx, batch);
    result.versions += sum(added, Number);
    result.copied += added.filter(Boolean).length;
    if (!(await continueAfterBatch(ctx, 'Archiving', result.lists, 0))) break;
  }
  return result;
}

/**
 * Runs `look` on the archive as it would be after a capture, and leaves the archive as it is. `scope` names all the
 * lists that `look` reads, if they are few.
 */
export function asIfCaptured<T>(ctx: Context, options: CaptureOptions, look: () => T, scope?: readonly string[]): T {
  const news = inBatches(ctx, options, nothingCaptured());
  let batch = news.next();
  if (batch.done) return look();
  return rehearse(
    ctx.archive,
    () => {
      for (; !batch.done; batch = news.next()) commit(ctx, batch.value);
      return look();
    },
    scope,
  );
}
