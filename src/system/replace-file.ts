import { sync as writeFileAtomic } from 'write-file-atomic';
import { forFolderOwner } from './ownership.ts';

/** Writes a file so that a reader sees the old content or the new. A link to it is followed, and its owner is kept. */
export function replaceFile(file: string, text: string, options: { mode?: number; fsync?: boolean } = {}): void {
  forFolderOwner(file, () => writeFileAtomic(file, text, options));
}
