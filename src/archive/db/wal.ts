// A database file and its write-ahead log as bytes, as https://www.sqlite.org/fileformat.html (section 4) lays them out.

import fs from 'node:fs';
import { ignoringErrors } from '../../model/errors.ts';

/** Every archive has SQLite's default. */
export const PAGE = 4096;
const WAL_HEADER = 32;
const FRAME_HEADER = 24;
const BIG_ENDIAN_MAGIC = 0x377f0683;

type Checksum = [number, number];

function continueChecksum([first, second]: Checksum, bytes: Buffer, isBigEndian: boolean): Checksum {
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + words.getUint32(at, !isBigEndian) + second) >>> 0;
    second = (second + words.getUint32(at + 4, !isBigEndian) + first) >>> 0;
  }
  return [first, second];
}

/** The frames up to the last commit mark, as far as their checksums hold. The others were rolled back, torn or superseded. */
function committedFrames(wal: Buffer): Buffer[] {
  if (wal.length < WAL_HEADER) return [];
  const isBigEndian = wal.readUInt32BE(0) === BIG_ENDIAN_MAGIC;
  let checksum = continueChecksum([0, 0], wal.subarray(0, 24), isBigEndian);
  const frames: Buffer[] = [];
  for (let at = WAL_HEADER; at + FRAME_HEADER + PAGE <= wal.length; at += FRAME_HEADER + PAGE) {
    const frame = wal.subarray(at, at + FRAME_HEADER + PAGE);
    for (const part of [frame.subarray(0, 8), frame.subarray(FRAME_HEADER)])
      checksum = continueChecksum(checksum, part, isBigEndian);
    if (checksum[0] !== frame.readUInt32BE(16) || checksum[1] !== frame.readUInt32BE(20)) break;
    frames.push(frame);
  }
  return frames.slice(0, frames.findLastIndex((frame) => pagesAfter(frame) > 0) + 1);
}

/** Of a frame that ends a transaction: how many pages the database then has. Zero in any other. */
const pagesAfter = (frame: Buffer) => frame.readUInt32BE(4);

/** The bytes of a database as they are once all that its WAL has committed is in them. */
export function replayWal(database: Buffer, wal: Buffer): Buffer {
  const frames = committedFrames(wal);
  const last = frames.at(-1);
  if (!last) return database;
  const replayed = Buffer.concat([database], pagesAfter(last) * PAGE);
  for (const frame of frames) frame.copy(replayed, (frame.readUInt32BE(0) - 1) * PAGE, FRAME_HEADER);
  return replayed;
}

export const bytesOfFile = (file: string): Buffer =>
  ignoringErrors(['ENOENT'], () => fs.readFileSync(file)) ?? Buffer.alloc(0);

/** SQLite keeps the WAL beside the file that a link leads to. */
export const walOf = (file: string): string => `${ignoringErrors(['ENOENT'], () => fs.realpathSync(file)) ?? file}-wal`;

/** Reads a database with its WAL, and without SQLite. */
export function bytesWithWal(file: string): Buffer {
  // First, since a process that still has the database open may move the WAL's pages into it.
  const wal = bytesOfFile(walOf(file));
  return replayWal(bytesOfFile(file), wal);
}
