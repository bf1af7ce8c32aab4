import type { Archive } from '../archive/db/archive.ts';
import { isDamage } from '../archive/db/archive.ts';
import { archiveFile } from '../archive/db/data-dir.ts';
import { property, setProperty } from '../archive/notes/properties.ts';
import type { OpenOptions } from '../archive/open/open.ts';
import { openArchive } from '../archive/open/open.ts';
import { refuseIfRescuing, rescueFile } from '../archive/repair/rescue.ts';
import type { Paths } from '../config/paths.ts';
import { realPath } from '../config/paths.ts';
import { Failure } from '../model/errors.ts';
import { fromHome, underHome } from '../model/project.ts';
import { statIfPresent, statIfVisible } from '../system/files.ts';
import type { System } from '../system/system.ts';
import type { Context, Surroundings } from './context.ts';

/** Whether an archive that has served one Claude directory may serve this one: it is the same, or the other has gone. */
function mayServe({ fs }: System, { home, claudeDir }: Paths, served: { path: string; home: string }): boolean {
  const movedWithHome = underHome(fromHome(served.path, served.home), home);
  const own = realPath(fs, claudeDir);
  const isThere = statIfVisible(fs, served.path) !== undefined;
  return !isThere || [served.path, movedWithHome].some((path) => realPath(fs, path) === own);
}

/** Opens the archive of a Claude directory. One archive never serves two, whose lists would pass for each other's. */
export function openArchiveOf(sys: System, paths: Paths, options: Pick<OpenOptions, 'write' | 'waitMs'>): Archive {
  const { home, claudeDir, dataDir } = paths;
  if (options.write) refuseIfRescuing(dataDir);
  const archive = openArchive({ ...options, file: archiveFile(dataDir), home });
  try {
    const served = property(archive, 'claudeDir');
    if (served && !mayServe(sys, paths, served)) {
      throw new Failure(
        `The archive in ${dataDir} is that of ${served.path}, and cannot serve ${claudeDir} too. Give each its own data directory: unset TASKKEEPER_DATA_DIR, or name another with --data-dir.`,
        'usage',
      );
    }
    // A path that leads nowhere may be a slip, and takes the archive from nobody.
    if (options.write && served?.path !== claudeDir && statIfPresent(sys.fs, claudeDir))
      setProperty(archive, 'claudeDir', { path: claudeDir, home });
    const { host } = sys.processes.space();
    if (options.write && property(archive, 'machine') !== host) setProperty(archive, 'machine', host);
    return archive;
  } catch (error) {
    archive.close();
    throw error;
  }
}

export const openRescue = ({ dataDir, home }: Paths, waitMs?: number): Archive =>
  openArchive({ file: rescueFile(dataDir), home, write: true, waitMs });

/** Lends `work` the archive for writing. Where that is or turns out to be damaged, `rescue` gets the fresh file instead. */
export async function despiteDamage<T>(
  surroundings: Surroundings,
  work: (ctx: Context) => Promise<T> | T,
  { rescue = work, waitMs }: { rescue?: (ctx: Context, damage: unknown) => Promise<T> | T; waitMs?: number } = {},
): Promise<T> {
  const { sys, paths } = surroundings;
  let archive: Archive | undefined;
  try {
    archive = openArchiveOf(sys, paths, { write: true, waitMs });
    return await work({ ...surroundings, archive });
  } catch (error) {
    if (!isDamage(error)) throw error;
    archive?.close();
    archive = openRescue(paths, waitMs);
    return await rescue({ ...surroundings, archive }, error);
  } finally {
    archive?.close();
  }
}
