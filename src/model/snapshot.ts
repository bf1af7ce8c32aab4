import type { Moment } from './time.ts';
import { SECOND } from './time.ts';

export interface FileCopy {
  /** The path inside the list. */
  name: string;
  content: Buffer;
  mtime: number;
  mode: number;
}

/** What the end of a change means is decided once a list has been still for this long. It is less than a wipe's delay. */
export const STILL_MS = 4 * SECOND;

/** One look at a list: at all of it, or only at the files that an event named. */
export interface Snapshot extends Moment {
  name: string;
  /** Tells this directory from any other that has had its name. */
  dirId: string;
  dirMtime: number;
  /** The files that were read. Those that are known to be unchanged need not be. */
  files: FileCopy[];
  /** Every file that is there, where the whole directory was listed and nothing moved meanwhile. */
  listing: readonly string[] | undefined;
  /** Files that were looked for, and are not there. */
  missing: readonly string[];
  highId: number;
  /** Where it was read: the highest id that Claude Code has deleted or wiped, and when it wrote that down. */
  watermark: { id: number; at: number } | undefined;
  /** Unset unless the whole directory was listed and read without trouble. */
  stamp: string | undefined;
  listedAt: number | undefined;
  /** Some file that should have been read is left out. */
  partial: boolean;
}
