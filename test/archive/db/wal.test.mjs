import fs from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { bytesWithWal, replayWal } from '../../../src/archive/db/wal.ts';
import { closedLater, scratch } from '../archives.mjs';

const FRAME = 24 + 4096;

/** A database whose WAL has two commits, of which the second makes it grow. */
function twoCommits() {
  const path = `${scratch()}/test.db`;
  const db = closedLater(new Database(path));
  db.exec("PRAGMA synchronous = OFF; CREATE TABLE t (a); PRAGMA journal_mode = WAL; INSERT INTO t VALUES ('first')");
  const first = db.serialize();
  db.exec('INSERT INTO t VALUES (randomblob(9000))');
  return { path, first, second: db.serialize(), base: fs.readFileSync(path), wal: fs.readFileSync(`${path}-wal`) };
}

const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes.at(at) ^ 1, bytes.length + at, bytes.length + at + 1);

test.for([
  ['is whole', (wal) => wal, 'second'],
  ['lacks its last byte', (wal) => wal.subarray(0, -1), 'first'],
  ['ends within the header of a frame', (wal) => wal.subarray(0, 10 - FRAME), 'first'],
  ['lacks its last commit mark', (wal) => wal.subarray(0, -FRAME), 'first'],
  ['has a torn page before its last commit', (wal) => flipped(wal, -FRAME - 100), 'first'],
  ['has a wrong first checksum', (wal) => flipped(wal, 16 - FRAME), 'first'],
  ['has a wrong second checksum', (wal) => flipped(wal, 20 - FRAME), 'first'],
  ['is only a header', (wal) => wal.subarray(0, 32), 'base'],
  ['is less than a header', (wal) => wal.subarray(0, 3), 'base'],
])('a WAL that %s gives what was committed', ([, change, state]) => {
  const states = twoCommits();
  expect(replayWal(states.base, change(states.wal)).equals(states[state])).toBe(true);
});

test('a database is read with the WAL beside it, and one that is not there is empty', () => {
  const { path, second } = twoCommits();
  expect([bytesWithWal(path).equals(second), bytesWithWal(`${path}.absent`).length]).toEqual([true, 0]);
});

test('a WAL from a big-endian machine is replayed too', () => {
  const { base, wal, second } = twoCommits();
  let [low, high] = [0, 0];
  const sum = (start, end) => {
    for (let at = start; at < end; at += 8) {
      low = (low + wal.readUInt32BE(at) + high) >>> 0;
      high = (high + wal.readUInt32BE(at + 4) + low) >>> 0;
    }
  };
  wal.writeUInt32BE(0x377f0683);
  sum(0, 24);
  for (let at = 32; at < wal.length; at += FRAME) {
    sum(at, at + 8);
    sum(at + 24, at + FRAME);
    wal.writeUInt32BE(low, at + 16);
    wal.writeUInt32BE(high, at + 20);
  }
  expect(replayWal(base, wal).equals(second)).toBe(true);
});
