import type { Scan } from '../../claude/lists.ts';
import type { Problem } from '../../model/errors.ts';
import { problemWith } from '../../model/errors.ts';
import { removeAll } from '../../system/files.ts';
import type { Files } from '../../system/system.ts';

async function removePaths(
  fs: Files,
  trash: string,
  folders: readonly string[],
  files: readonly string[],
): Promise<Problem[]> {
  await removeAll(fs, 'unlink', files);
  await removeAll(fs, 'rmdir', folders);
  if ((await removeAll(fs, 'rmdir', [trash])).size === 0) return [];
  try {
    fs.rmSync(trash, { recursive: true, force: true });
    return [];
  } catch (error) {
    return [problemWith(trash, error)];
  }
}

/** Unlinks on the thread pool what the last check saw, and then whatever else is there. It holds only paths meanwhile, and never rejects. */
export function emptyTrash(
  fs: Files,
  trash: string,
  lists: readonly { name: string; scan: Scan }[],
): Promise<Problem[]> {
  const folders = lists.map(({ name }) => `${trash}/${name}`);
  const files = lists.flatMap(({ scan }, index) =>
    [...scan.litter, ...scan.entries.map(({ name }) => name)].map((name) => `${folders[index]}/${name}`),
  );
  return removePaths(fs, trash, folders, files);
}
