import { sha256 } from '../../system/digest.ts';
import type { Range } from '../../system/lines.ts';
import type { Archive } from '../db/archive.ts';
import { AMONG } from '../db/archive.ts';

/** How far a transcript has been read, and where its task rows are. It holds no text, so there is none to forget. */
export interface Bookmark {
  /** The session's own list, a slash, and its teams' lists between slashes. Empty where some of it is still to be recovered. */
  list: string;
  size: number;
  mtime: number;
  inode: number;
  readTo: number;
  ranges: Range[];
}

export function bookmarkOf(archive: Archive, path: string): Bookmark | undefined {
  const row = archive.get<Omit<Bookmark, 'ranges'> & { ranges: string }>(
    'SELECT list, size, mtime, inode, read_to AS readTo, ranges FROM transcripts WHERE path_hash = ?',
    sha256(path),
  );
  return row && { ...row, ranges: JSON.parse(row.ranges) };
}

export function setBookmark(archive: Archive, path: string, { list, size, mtime, inode, readTo, ranges }: Bookmark) {
  archive.run(
    'INSERT OR REPLACE INTO transcripts (path_hash, list, size, mtime, inode, read_to, ranges) VALUES (?, ?, ?, ?, ?, ?, ?)',
    ...[sha256(path), list, size, mtime, inode, readTo, JSON.stringify(ranges)],
  );
}

/** Drops the bookmarks of all transcripts but these. */
export function keepBookmarksOf(archive: Archive, paths: readonly string[]): void {
  archive.run(`DELETE FROM transcripts WHERE NOT path_hash ${AMONG}`, JSON.stringify(paths.map(sha256)));
}
