import path from 'node:path';
import { expectDirectory } from '../../archive/capture/record.ts';
import { isListName, listDir, WATERMARK } from '../../claude/layout.ts';
import { scanAt } from '../../claude/lists.ts';
import { underLock } from '../../claude/locks.ts';
import { readList } from '../../claude/snapshot.ts';
import { makeStagingFolder, moveIntoTasks } from '../../claude/staging.ts';
import { Failure } from '../../model/errors.ts';
import type { FileCopy, Snapshot } from '../../model/snapshot.ts';
import { NEW_FILE_MODE } from '../../model/task.ts';
import { SECOND } from '../../model/time.ts';
import { lstatIfPresent } from '../../system/files.ts';
import type { Files } from '../../system/system.ts';
import { dirIdOf } from '../../system/system.ts';
import type { GatedContext } from '../retention/gate.ts';

export type NewFile = Pick<FileCopy, 'name' | 'content' | 'mode'>;

/** Makes the folder `name` in `parent` and writes files into it. Names from an archive are not trusted to stay inside. */
export function writeFolder(
  fs: Files,
  parent: string,
  name: string,
  files: readonly (NewFile & { mtime?: number | undefined })[],
) {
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
  files: readonly (NewFile & { mtime?: number | undefined })[];
  /** The generation that it continues. */
  generationId?: number | undefined;
  /** Its age, where it is not to count as new. A file may have its own. */
  mtime?: number | undefined;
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
        files.map((file) => ({ ...file, mtime: file.mtime ?? mtime })),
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

export const watermarkFile = (id: number): NewFile => ({
  name: WATERMARK,
  content: Buffer.from(String(id)),
  mode: NEW_FILE_MODE,
});

/** Adds files to a list on disk, under its lock. `choose` sees the list as it is then; each file arrives by a rename. */
export function addFiles(ctx: GatedContext, name: string, choose: (list: Snapshot) => readonly NewFile[]) {
  const { fs } = ctx.sys;
  return withBuildFolder(ctx, (buildFolder) =>
    underLock(ctx, name, undefined, () => {
      const scan = scanAt(ctx.sys, listDir(ctx, name));
      const list = scan && readList(fs, name, scan);
      if (!list || scan.problem)
        throw new Failure(
          `${name} cannot be read whole: ${scan?.problem ?? 'it is not a plain folder'}. Nothing was added.`,
        );
      const files = choose(list);
      const built = writeFolder(fs, buildFolder, name, files);
      for (const file of files) {
        const target = `${scan.path}/${file.name}`;
        if (file.name.includes('/')) fs.mkdirSync(path.dirname(target), { recursive: true });
        if (file.name === WATERMARK || !lstatIfPresent(fs, target)) fs.renameSync(`${built}/${file.name}`, target);
      }
      return files;
    }),
  );
}
