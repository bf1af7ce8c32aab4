import fs from 'node:fs';
import path from 'node:path';
import { ensureDirSync, outputFileSync } from 'fs-extra/esm';
import { chunks } from '../model/collections.ts';
import { forFolderOwner } from './ownership.ts';

/** Writes a file, and makes its folder. */
export function writeFile(file: string, text: string, options?: fs.WriteFileOptions): void {
  forFolderOwner(file, () => outputFileSync(file, text, options));
}

/** Writes a private file piece by piece, and makes its folder. */
export function writePieces(file: string, pieces: Iterable<string>, flag: 'w' | 'wx'): void {
  const fd = forFolderOwner(file, () => {
    ensureDirSync(path.dirname(file));
    return fs.openSync(file, flag, 0o600);
  });
  try {
    for (const chunk of chunks(pieces)) fs.writeFileSync(fd, chunk);
  } finally {
    fs.closeSync(fd);
  }
}
