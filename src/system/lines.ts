import { MAX_FILE_BYTES } from './files.ts';
import type { Files } from './system.ts';

const NEWLINE = 10;

/** A run of whole lines, and where it starts in its file. The bytes are valid only until the next one. */
export interface Block {
  bytes: Buffer;
  offset: number;
  /** The bytes are a piece of one line that is over the size limit. */
  oversized: boolean;
}

/** Reads a file from `from` in blocks of whole lines, in bounded memory. The last line need not be complete. */
export function* lineBlocks(fs: Files, path: string, from: number, buffer: Buffer): Generator<Block> {
  const fd = fs.openSync(path, 'r');
  try {
    let offset = from;
    let oversized = false;
    for (let window = buffer; ;) {
      const bytes = window.subarray(0, fs.readSync(fd, window, 0, window.length, offset));
      if (bytes.length === 0) return;
      const lineEnd: number = oversized ? bytes.indexOf(NEWLINE) : bytes.lastIndexOf(NEWLINE);
      if (lineEnd < 0 && bytes.length === window.length && !oversized) {
        if (window.length < MAX_FILE_BYTES) window = Buffer.allocUnsafe(Math.min(window.length * 4, MAX_FILE_BYTES));
        else oversized = true;
        continue;
      }
      const length = lineEnd < 0 ? bytes.length : lineEnd + 1;
      yield { bytes: bytes.subarray(0, length), offset, oversized };
      offset += length;
      oversized &&= lineEnd < 0;
    }
  } finally {
    fs.closeSync(fd);
  }
}

/** The start and end of the line that holds the byte at `position`. */
export function lineAround(bytes: Buffer, position: number): [start: number, end: number] {
  const end = bytes.indexOf(NEWLINE, position);
  return [bytes.lastIndexOf(NEWLINE, position) + 1, end < 0 ? bytes.length : end];
}

export type Range = [offset: number, length: number];

/** Reads the given ranges of a file, one after another. */
export function* readRanges(fs: Files, path: string, ranges: readonly Range[]): Generator<Buffer> {
  if (ranges.length === 0) return;
  const fd = fs.openSync(path, 'r');
  try {
    for (const [offset, length] of ranges) {
      const bytes = Buffer.allocUnsafe(length);
      yield bytes.subarray(0, fs.readSync(fd, bytes, 0, length, offset));
    }
  } finally {
    fs.closeSync(fd);
  }
}
