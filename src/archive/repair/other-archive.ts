// An archive file that is read through a private copy, which may be changed freely.

import fs from 'node:fs';
import { Failure } from '../../model/errors.ts';
import { readRanges } from '../../system/lines.ts';
import { type Archive, isDamage } from '../db/archive.ts';
import { SQLITE_HEADER } from '../db/data-dir.ts';
import { checkIntegrity } from '../db/integrity.ts';
import { APPLICATION_ID } from '../db/schema.ts';
import { bytesOfFile, bytesWithWal, walOf } from '../db/wal.ts';
import { openArchive, openPrivateArchive, refuseIfNewer, snapshotOf } from '../open/open.ts';
import type { Casualty } from './salvage.ts';
import { salvage } from './salvage.ts';

export interface OtherArchive {
  copy: Archive;
  /** Set where the file is damaged, and the copy has what could be read. */
  casualties?: Casualty[];
}

function lend<T>(other: OtherArchive | undefined, work: (other: OtherArchive) => T): T | undefined {
  try {
    return other && work(other);
  } finally {
    other?.copy.close();
  }
}

/** Lends `work` all that can be read in the bytes of a file, with its WAL or without. Undefined where that is nothing. */
export function withSalvaged<T>(
  file: string,
  home: string,
  withWal: boolean,
  work: (other: OtherArchive) => T,
): T | undefined {
  const salvaged = salvage({ file, home }, withWal ? bytesWithWal(file) : bytesOfFile(file));
  // A mark that is missing may be on a lost page, so it is no sign that an earlier release undid it.
  if (salvaged?.copy.wasMigratedOnOpening) salvaged.copy.run("UPDATE marks SET at = 0 WHERE kind = 'migration'");
  return lend(salvaged, work);
}

function openIfSound(file: string, open: () => Archive): Archive | undefined {
  let copy: Archive | undefined;
  try {
    copy = fs.statSync(file).size > 0 ? open() : undefined;
    if (copy) checkIntegrity(copy);
    return copy;
  } catch (error) {
    copy?.close();
    if (isDamage(error)) return undefined;
    throw error;
  }
}

/** Lends `work` an archive of any format, or what can be read of a damaged one. Undefined where the file is neither. */
export function withOtherArchive<T>(file: string, home: string, work: (other: OtherArchive) => T): T | undefined {
  const copy = openIfSound(file, () => openPrivateArchive({ file, home }, snapshotOf(file)));
  return copy ? lend({ copy }, work) : withSalvaged(file, home, true, work);
}

/** As `withOtherArchive`, for `work` that changes nothing: a sound file is read in place, and not held in memory. */
export function withArchiveToRead<T>(file: string, home: string, work: (other: OtherArchive) => T): T | undefined {
  const copy = openIfSound(file, () => openArchive({ file, home, write: false }));
  return copy ? lend({ copy }, work) : withSalvaged(file, home, true, work);
}

const headerOf = (file: string) => [...readRanges(fs, file, [[0, 100]])][0] as Buffer;

export const formatInHeader = (file: string): number => headerOf(file).readUInt32BE(60);

/** Goes by the header alone, so that nothing need be opened or made for a file that is of no use. */
export function refuseUnlessArchive(file: string): void {
  const header = headerOf(file);
  const isDatabase = header.length === 100 && header.toString('latin1').startsWith(SQLITE_HEADER);
  const hasLostHeader = header.length === 100 && !header.some(Boolean);
  // The header of an archive that is in use may be in its WAL.
  const isOurs = isDatabase && (header.readUInt32BE(68) === APPLICATION_ID || fs.existsSync(walOf(file)));
  if (!isOurs && !hasLostHeader) throw new Failure(`${file} is not a taskkeeper archive. Nothing was changed.`);
  if (isOurs) refuseIfNewer(file, formatInHeader(file));
}
