import { Failure, messageOf } from '../model/errors.ts';
import { decode } from '../model/json.ts';
import { isInside } from '../model/project.ts';
import { readSmall, readText } from '../system/files.ts';
import type { Files } from '../system/system.ts';
import { DEFAULTS } from './defaults.ts';
import type { Paths } from './paths.ts';
import { absolute, sweptFolders } from './paths.ts';
import type { Config } from './schema.ts';

/** Reads the config. Only the default file may be missing, and a bad one never falls back to the defaults. */
export async function loadConfig(fs: Files, paths: Paths): Promise<{ config: Config; given: unknown }> {
  try {
    const bytes = readSmall(fs, paths.configFile);
    // An editor or a failed copy leaves such a file, and the defaults would undo every rule.
    if (bytes?.length === 0) throw new Error('the file is empty; write {} for the defaults');
    const parsed = bytes && (await import('./parse.ts')).parseConfig(decode(bytes));
    const backupDir = parsed?.config.backup.dir;
    // By its path alone, since a look at it may stall.
    if (backupDir && sweptFolders(paths.claudeDir).some((swept) => isInside(absolute(backupDir, paths.home), swept)))
      throw new Error('backup.dir is in a folder that gets swept');
    if (parsed) return parsed;
    if (paths.configRequired) throw new Error('there is no such file');
    return { config: DEFAULTS, given: {} };
  } catch (error) {
    throw new Failure(
      `The config in ${paths.configFile} is invalid: ${messageOf(error)}. Nothing was changed.`,
      'config',
    );
  }
}

/** A slip in the config must not cost tasks, so this throws only where it is unclear which copies the file forbids. */
export async function loadConfigForCapture(fs: Files, paths: Paths): Promise<Config> {
  try {
    return (await loadConfig(fs, paths)).config;
  } catch (error) {
    const rules = (await import('./parse.ts')).salvageRules(readText(fs, paths.configFile) ?? '');
    if (!rules) throw error;
    return { ...DEFAULTS, rules };
  }
}
