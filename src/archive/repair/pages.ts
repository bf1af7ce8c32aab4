// Reads rows straight from the pages of a SQLite file, as https://www.sqlite.org/fileformat.html lays them out. SQLite
// itself reaches a page only through those above it, so one bad page can hide thousands of good ones.

import { PAGE } from '../db/wal.ts';

const FILE_HEADER = 100;
const [INDEX_BRANCH, INDEX_LEAF, TABLE_LEAF] = [2, 10, 13];
const INTEGER_SIZES = [0, 1, 2, 3, 4, 6];

export type Cell = null | number | string | Buffer;

/** A row of some table, which has a `rowid`, or an entry of some index or of a table without rowids. */
export interface RawRow {
  rowid: number | undefined;
  cells: Cell[];
}

/** Reads one variable-length integer after another. */
function varints(bytes: Buffer, start: number) {
  const reader = {
    at: start,
    next(): number {
      for (let value = 0; ;) {
        const byte = bytes.readUInt8(reader.at++);
        value = value * 128 + (byte & 127);
        if (byte < 128) return value;
      }
    },
  };
  return reader;
}

function cellsOf(record: Buffer): Cell[] {
  const header = varints(record, 0);
  const headerEnd = header.next();
  let at = headerEnd;
  const take = (length: number) => {
    at += length;
    return record.subarray(at - length, at);
  };
  const cells: Cell[] = [];
  while (header.at < headerEnd) {
    const type = header.next();
    const size = INTEGER_SIZES[type];
    if (type >= 12) cells.push(type % 2 ? take((type - 13) / 2).toString() : take((type - 12) / 2));
    else if (size) cells.push(take(size).readIntBE(0, size));
    else if (type === 6) cells.push(Number(take(8).readBigInt64BE()));
    else if (type === 7) cells.push(take(8).readDoubleBE());
    else cells.push(type === 0 ? null : type - 8);
  }
  if (at !== record.length) throw new RangeError('the record does not add up');
  return cells;
}

function rowAt(page: Buffer, kind: number, start: number, pages: ReadonlyMap<number, Buffer>): RawRow {
  const head = varints(page, kind === INDEX_BRANCH ? start + 4 : start);
  const size = head.next();
  const rowid = kind === TABLE_LEAF ? head.next() : undefined;
  const most = kind === TABLE_LEAF ? PAGE - 35 : Math.floor(((PAGE - 12) * 64) / 255) - 23;
  const least = Math.floor(((PAGE - 12) * 32) / 255) - 23;
  const spilling = least + ((size - least) % (PAGE - 4));
  const local = size <= most ? size : spilling <= most ? spilling : least;
  const parts = [page.subarray(head.at, head.at + local)];
  let next = local < size ? page.readUInt32BE(head.at + local) : 0;
  for (let left = size - local; left > 0; left -= PAGE - 4) {
    const overflow = pages.get(next);
    if (!overflow || parts.length > pages.size) throw new RangeError('the rest of the record is lost');
    parts.push(overflow.subarray(4, 4 + Math.min(left, PAGE - 4)));
    next = overflow.readUInt32BE();
  }
  return { rowid, cells: cellsOf(Buffer.concat(parts)) };
}

/** Gives undefined where the bytes are not what they should be. */
const unlessGarbled = <T>(read: () => T): T | undefined => {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
};

/** The pages that the file has given up. They may still hold the rows that were deleted from them. */
function freePages(file: Buffer): Set<number> {
  const free = new Set<number>();
  unlessGarbled(() => {
    for (
      let trunk = file.readUInt32BE(32);
      trunk > 0 && !free.has(trunk);
      trunk = file.readUInt32BE((trunk - 1) * PAGE)
    ) {
      const page = file.subarray((trunk - 1) * PAGE, trunk * PAGE);
      const leaves = Array.from({ length: Math.min(PAGE, page.readUInt32BE(4)) }, (_, at) =>
        page.readUInt32BE(8 + 4 * at),
      );
      for (const number of [trunk, ...leaves]) free.add(number);
    }
  });
  return free;
}

function pagesInUse(file: Buffer): Map<number, Buffer> {
  const pages = new Map<number, Buffer>();
  const free = freePages(file);
  for (let number = 1; (number - 1) * PAGE < file.length; number++) {
    if (!free.has(number)) pages.set(number, file.subarray((number - 1) * PAGE, number * PAGE));
  }
  return pages;
}

/** Every row that can be read in the bytes of a database. */
export function* readableRows(file: Buffer): Generator<RawRow> {
  const pages = pagesInUse(file);
  for (const [number, page] of pages) {
    const start = number === 1 ? FILE_HEADER : 0;
    const kind = page[start] ?? 0;
    if (![INDEX_BRANCH, INDEX_LEAF, TABLE_LEAF].includes(kind)) continue;
    const pointers = start + (kind === INDEX_BRANCH ? 12 : 8);
    const count = Math.min(unlessGarbled(() => page.readUInt16BE(start + 3)) ?? 0, PAGE / 4);
    for (let index = 0; index < count; index++) {
      const row = unlessGarbled(() => rowAt(page, kind, page.readUInt16BE(pointers + 2 * index), pages));
      if (row) yield row;
    }
  }
}
