// An archive that is to be merged into this one. It is read through a private copy, which may be changed freely.
import fs from 'node:fs';
import { Failure, ignoringErrors } from '../../model/errors.ts';
import { readRanges } from '../../system/lines.ts';
import { type Archive, isDamage } from '../db/archive.ts';
import { SQLITE_HEADER } from '../db/data-dir.ts';
import { loadDriver } from '../db/driver.ts';
import { checkIntegrity } from '../db/integrity.ts';
import { APPLICATION_ID } from '../db/schema.ts';
import { openScratchArchive, refuseIfNewer } from '../open/open.ts';
import type { Casualty } from './salvage.ts';
import { salvageInto } from './salvage.ts';

/** It is attached to the receiving archive as `other`. */
export interface OtherArchive {
  copy: Archive;
  /** Set where the file is damaged, and the copy has what could be read. */
  casualties?: Casualty[];
}

const NOTHING = Buffer.alloc(0);
const bytesOf = (file: string) => ignoringErrors(['ENOENT'], () => fs.readFileSync(file)) ?? NOTHING;

function writeCopy(file: string, copy: string): void {
  if (!fs.existsSync(`${file}-wal`)) {
    fs.copyFileSync(file, copy);
    fs.chmodSync(copy, 0o600);
    return;
  }
  const inUse = new (loadDriver())(file, { readonly: true });
  try {
    inUse.prepare('VACUUM INTO ?').run(copy);
  } finally {
    inUse.close();
  }
}

/** Lends `work` a copy that `write` makes. */
function withAttachedCopy<T>(
  archive: Archive,
  file: string,
  write: ((copy: string) => void) | undefined,
  work: (copy: Archive) => T,
): T {
  let copy: Archive | undefined;
  try {
    copy = openScratchArchive({ file, home: archive.home }, write, (path) => archive.run('ATTACH ? AS other', path));
    return work(copy);
  } finally {
    copy?.close();
    if (archive.get("SELECT 1 FROM pragma_database_list WHERE name = 'other'")) archive.run('DETACH other');
  }
}

/** Lends `work` all that can be read in the bytes of a file, with its WAL or without. Undefined where that is nothing. */
export function withSalvaged<T>(
  archive: Archive,
  file: string,
  withWal: boolean,
  work: (other: OtherArchive) => T,
): T | undefined {
  return withAttachedCopy(archive, file, undefined, (copy) => {
    // First, since a process that still has it open may move its pages into the file.
    const wal = withWal ? bytesOf(`${file}-wal`) : NOTHING;
    const casualties = salvageInto(copy, bytesOf(file), wal);
    return casualties && work({ copy, casualties });
  });
}

/** Lends `work` an archive of any format, or what can be read of a damaged one. Undefined where the file is neither. */
export function withOtherArchive<T>(archive: Archive, file: string, work: (other: OtherArchive) => T): T | undefined {
  if (fs.statSync(file).size === 0) return undefined;
  let isSound = false;
  try {
    return withAttachedCopy(
      archive,
      file,
      (copy) => writeCopy(file, copy),
      (copy) => {
        checkIntegrity(copy);
        isSound = true;
        return work({ copy });
      },
    );
  } catch (error) {
    if (isSound || !isDamage(error)) throw error;
    return withSalvaged(archive, file, true, work);
  }
}

/** Goes by the header alone, so that nothing need be opened or made for a file that is of no use. */
export function refuseUnlessArchive(file: string): void {
  const [header = NOTHING] = readRanges(fs, file, [[0, 100]]);
  const isDatabase = header.length === 100 && header.toString('latin1').startsWith(SQLITE_HEADER);
  const hasLostHeader = header.length === 100 && !header.some(Boolean);
  // The header of an archive that is in use may be in its WAL.
  const isOurs = isDatabase && (header.readUInt32BE(68) === APPLICATION_ID || fs.existsSync(`${file}-wal`));
  if (!isOurs && !hasLostHeader) throw new Failure(`${file} is not a taskkeeper archive. Nothing was changed.`);
  if (isOurs) refuseIfNewer(file, header.readUInt32BE(60));
}
