import os from 'node:os';
import path from 'node:path';
import envPaths from 'env-paths';
import { unique } from '../model/collections.ts';
import { ABSENT, Failure, ignoringErrors } from '../model/errors.ts';
import { isInside } from '../model/project.ts';
import { shortHash } from '../system/digest.ts';
import { statIfPresent } from '../system/files.ts';
import type { Files } from '../system/system.ts';

export interface Paths {
  home: string;
  claudeDir: string;
  dataDir: string;
  /** Holds the data directory of each Claude directory for which none is named. */
  dataRoot: string;
  configFile: string;
  /** The other places where it may come to be. */
  otherConfigFiles: string[];
  /** The user named the config file, so it must exist. */
  configRequired: boolean;
  /** Tells this Claude directory from others, in the names of its data folder and service. Unset for `~/.claude`. */
  profile: string | undefined;
}

export interface PathFlags {
  claudeDir?: string | undefined;
  dataDir?: string | undefined;
  config?: string | undefined;
}

export const logFile = (dataDir: string): string => `${dataDir}/daemon.log`;

/** The options that make another taskkeeper process use the same paths. */
export const pathFlags = ({ claudeDir, dataDir, configFile }: Paths): string[] => [
  '--claude-dir',
  claudeDir,
  '--data-dir',
  dataDir,
  '--config',
  configFile,
];

/** An absolute path, with a leading `~` that no shell has expanded taken as the home. */
export const absolute = (given: string, home: string): string => path.resolve(given.replace(/^~(?=\/|$)/, () => home));

/** The path with its links resolved, also those that lead nowhere just now. On macOS it has the letter case of the disk. */
export function realPath(fs: Files, given: string): string {
  const real = ignoringErrors([...ABSENT, 'EACCES'], () =>
    process.platform === 'darwin' ? fs.realpathSync.native(given) : fs.realpathSync(given),
  );
  if (real) return real;
  const parent = realPath(fs, path.dirname(given));
  const target = ignoringErrors([...ABSENT, 'EACCES', 'EINVAL'], () => fs.readlinkSync(given));
  return target ? realPath(fs, path.resolve(parent, target)) : path.join(parent, path.basename(given));
}

/** What is in these is captured and removed. */
export const sweptFolders = (claudeDir: string): string[] => [`${claudeDir}/tasks`, `${claudeDir}/todos`];

export function resolvePaths(fs: Files, flags: PathFlags, env: NodeJS.ProcessEnv): Paths {
  if ([flags.claudeDir, flags.dataDir, flags.config].includes('')) {
    throw new Failure('--claude-dir, --data-dir and --config cannot be empty.', 'usage');
  }
  const home = os.homedir();
  const defaults = envPaths('taskkeeper', { suffix: '' });
  const claudeDir = absolute(flags.claudeDir || env.CLAUDE_CONFIG_DIR || '~/.claude', home);
  const real = realPath(fs, claudeDir);
  const label =
    path
      .basename(real)
      .replace(/[^A-Za-z0-9]+/g, '-')
      .replace(/^-|-$/g, '')
      .slice(0, 40) || 'claude';
  const profile = real === realPath(fs, `${home}/.claude`) ? undefined : `${label}-${shortHash(real)}`;
  const dataDir = absolute(
    flags.dataDir || env.TASKKEEPER_DATA_DIR || `${defaults.data}/${profile ?? 'default'}`,
    home,
  );
  if (sweptFolders(claudeDir).some((swept) => isInside(realPath(fs, dataDir), realPath(fs, swept)))) {
    throw new Failure(`The data directory ${dataDir} is in a folder that gets swept. Choose another.`, 'usage');
  }
  const named = flags.config || env.TASKKEEPER_CONFIG;
  // On macOS, people with dotfiles keep it where Linux has it.
  const usual = unique(
    [defaults.config, `${env.XDG_CONFIG_HOME || `${home}/.config`}/taskkeeper`].map((dir) =>
      path.resolve(dir, 'config.json'),
    ),
  );
  const configRequired = Boolean(named) && !usual.includes(absolute(named ?? '', home));
  const configFile = configRequired
    ? absolute(named ?? '', home)
    : (usual.find((file) => statIfPresent(fs, file)) ?? (usual[0] as string));
  const otherConfigFiles = configRequired ? [] : usual.filter((file) => file !== configFile);
  return {
    home,
    claudeDir,
    dataDir,
    dataRoot: path.resolve(defaults.data),
    configFile,
    configRequired,
    otherConfigFiles,
    profile,
  };
}
