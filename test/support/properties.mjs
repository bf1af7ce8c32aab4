// What the seeded suites share.
import * as fc from 'fast-check';
import { inject } from 'vitest';
import { ArchiveFailure } from '../../src/archive/db/archive.ts';
import { Failure } from '../../src/model/errors.ts';

/** 1, unless the variable SEED gives another. */
export const SEED = inject('seed') ?? 1;

/** Checks a property `quick` times in `npm test`, and `long` times in the soak suite. It has to be awaited. */
export const checkProperty = (property, { quick, long }) =>
  fc.assert(property, { seed: SEED, numRuns: inject('long') ? long : quick });

/** Whether taskkeeper has turned a request down. A statement that fails is a fault, and no refusal. */
export const isRefusal = (error) => error instanceof Failure && !(error instanceof ArchiveFailure);

/** Resolves to what `job` gives, or to undefined where it is refused. */
export async function unlessRefused(job) {
  try {
    return await job();
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}
