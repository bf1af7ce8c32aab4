import path from 'node:path';
import { expectDirectory } from '../../archive/record.ts';
import { isListName } from '../../claude/layout.ts';
import { dirIdOf } from '../../claude/lists.ts';
import { makeStagingFolder, moveIntoTasks } from '../../claude/staging.ts';
import { Failure } from '../../model/errors.ts';
import type { FileCopy } from '../../model/list.ts';
import { SECOND } from '../../model/time.ts';
import type { Files } from '../../system/system.ts';
import type { GatedContext } from '../retention/gate.ts';

export type NewFile = Pick<FileCopy, 'name' | 'content' | 'mode'>;

/** Makes the folder `name` in `parent` and writes files into it. Names from an archive are not trusted to stay inside. */
export function writeFolder(fs: Files, parent: string, name: string, files: readonly (NewFile & { mtime?: number })[]) {
  const folder = `${parent}/${name}`;
  const outside = files.find((file) => file.name.split('/').some((part) => ['', '.', '..'].includes(part)));
  if (!isListName(name) || outside) {
    throw new Failure(`The archive holds a name that leads out of its folder: ${name}/${outside?.name ?? ''}`);
  }
  fs.mkdirSync(folder);
  for (const { name: fileName, content, mode, mtime } of files) {
    const file = `${folder}/${fileName}`;
    if (fileName.includes('/')) fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { flag: 'wx', mode });
    if (mtime !== undefined) fs.utimesSync(file, mtime / SECOND, mtime / SECOND);
  }
  return folder;
}

/** Lends `work` a folder in the staging area, to build files in before they are renamed into place. */
export async function withBuildFolder<T>(ctx: GatedContext, work: (folder: string) => Promise<T> | T): Promise<T> {
  const folder = makeStagingFolder(ctx, 'new');
  try {
    return await work(folder);
  } finally {
    ctx.sys.fs.rmSync(folder, { recursive: true, force: true });
  }
}

export interface NewList {
  name: string;
  files: readonly NewFile[];
  /** The generation that it continues. */
  generationId?: number | undefined;
  /** Its age, where it is not to count as new. */
  mtime?: number;
}

/** Puts whole lists into `tasks/`, each by one rename. Returns those whose names were free. */
export function installLists(ctx: GatedContext, lists: readonly NewList[]): Promise<string[]> {
  const { archive, sys } = ctx;
  return withBuildFolder(ctx, (buildFolder) => {
    const built = lists.map(({ name, files, generationId, mtime }) => {
      const folder = writeFolder(
        sys.fs,
        buildFolder,
        name,
        files.map((file) => ({ ...file, mtime })),
      );
      if (mtime !== undefined) sys.fs.utimesSync(folder, mtime / SECOND, mtime / SECOND);
      return { name, folder, generationId, dirId: dirIdOf(sys, sys.fs.lstatSync(folder)) };
    });
    archive.write(() =>
      built.map(({ generationId, dirId }) => generationId && expectDirectory(archive, generationId, dirId)),
    );
    return built.flatMap(({ name, folder }) => (moveIntoTasks(ctx, folder, name) ? name : []));
  });
}
