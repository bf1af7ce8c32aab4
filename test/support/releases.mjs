// Earlier releases, built from this repository's history.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import Database from 'better-sqlite3';
import { afterAll, beforeAll } from 'vitest';
import { BIN, ROOT, scratchDir } from './sandbox.mjs';

const COMMITS = { '0.1.0': 'ad44501', '0.2.0': 'f9b3403' };

/** Builds a release for one test file. Returns a function that does `work` with the release in this build's place. */
export function useRelease(version) {
  let checkout;
  beforeAll(() => {
    checkout = scratchDir();
    execFileSync('tar', ['-xC', checkout], {
      input: execFileSync('git', ['archive', COMMITS[version]], { cwd: ROOT, maxBuffer: 2 ** 28 }),
    });
    fs.symlinkSync(`${ROOT}node_modules`, `${checkout}/node_modules`);
    execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: checkout });
  });
  afterAll(() => fs.rmSync(checkout, { recursive: true }));

  return async (box, work) => {
    box.bin = `${checkout}/dist/taskkeeper.cjs`;
    try {
      return await work();
    } finally {
      box.bin = BIN;
    }
  };
}

export function pragma(file, name) {
  const db = new Database(file, { fileMustExist: true });
  try {
    return db.pragma(name, { simple: true });
  } finally {
    db.close();
  }
}
