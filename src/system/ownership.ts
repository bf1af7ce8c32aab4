import fs from 'node:fs';
import path from 'node:path';

const isRoot = () => process.getuid?.() === 0;
const statOf = (file: string) => fs.statSync(file, { throwIfNoEntry: false });

/**
 * Runs `create`, which makes `target` and any folders above it. What root makes in another user's folder is then handed
 * to that user, who could otherwise neither write nor remove it.
 */
export function forFolderOwner<T>(target: string, create: () => T): T {
  if (!isRoot()) return create();
  const missing: string[] = [];
  let above = path.resolve(target);
  let owner = statOf(above);
  while (!owner) {
    missing.push(above);
    above = path.dirname(above);
    owner = statOf(above);
  }
  const result = create();
  if (owner.uid !== 0) for (const made of missing) fs.lchownSync(made, owner.uid, owner.gid);
  return result;
}

/** Whether root is running in a home that is another user's. */
export const isRootInOthersHome = (home: string): boolean => isRoot() && Boolean(statOf(home)?.uid);
