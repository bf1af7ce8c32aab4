import type { Archive } from '../archive/archive.ts';
import type { OpenOptions } from '../archive/open.ts';
import { archiveFile, openArchive } from '../archive/open.ts';
import { property, setProperty } from '../archive/properties.ts';
import type { Paths } from '../config/paths.ts';
import { realPath } from '../config/paths.ts';
import { Failure, ignoringErrors } from '../model/errors.ts';
import { fromHome, underHome } from '../model/project.ts';
import { statIfPresent } from '../system/files.ts';
import type { System } from '../system/system.ts';

/** Whether an archive that has served one Claude directory may serve this one: it is the same, or the other has gone. */
function mayServe({ fs }: System, { home, claudeDir }: Paths, served: { path: string; home: string }): boolean {
  const movedWithHome = underHome(fromHome(served.path, served.home), home);
  const own = realPath(fs, claudeDir);
  const isThere = ignoringErrors(['EACCES'], () => statIfPresent(fs, served.path)) !== undefined;
  return !isThere || [served.path, movedWithHome].some((path) => realPath(fs, path) === own);
}

/** Opens the archive of a Claude directory. One archive never serves two, whose lists would pass for each other's. */
export function openArchiveOf(sys: System, paths: Paths, options: Pick<OpenOptions, 'write' | 'waitMs'>): Archive {
  const { home, claudeDir, dataDir } = paths;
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
    return archive;
  } catch (error) {
    archive.close();
    throw error;
  }
}
