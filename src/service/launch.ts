import path from 'node:path';
import { version } from '../../package.json';
import { type Paths, pathFlags } from '../config/paths.ts';
import { Failure } from '../model/errors.ts';
import { shellCommand, shellWord } from '../model/shell.ts';
import { statIfPresent } from '../system/files.ts';
import { isRootInOthersHome } from '../system/ownership.ts';
import type { Files } from '../system/system.ts';
import { locatingLines, namesVersion, SHELL } from './locate.ts';

/** This copy of taskkeeper, and the directories that it is to serve. */
export interface Installation {
  fs: Files;
  node: string;
  script: string;
  paths: Paths;
  env: NodeJS.ProcessEnv;
}

/** A command that needs nothing from the environment of a shell. */
export interface Launch {
  argv: string[];
  env: Record<string, string>;
}

export const templatePath = ({ script }: Installation, name: string): string => path.join(script, '../..', name);

/** Homebrew and pnpm keep each version in a folder of its own, and a link that follows upgrades. */
function stablePath(fs: Files, file: string): string {
  const linked = file
    .replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/')
    .replace(/\/(node_modules\/)?\.pnpm\/[^/]+\/node_modules\//, '/node_modules/');
  return statIfPresent(fs, linked) ? linked : file;
}

/**
 * A busy daemon would hold 30 MB more for garbage and for V8's threads. `--jitless` would spare another 15, but it is
 * experimental, and a flag that a later Node did not know would keep the daemon from starting.
 */
const DAEMON_FLAGS = ['--max-semi-space-size=1', '--v8-pool-size=1'];

function partsOf({ fs, node, script, paths, env }: Installation) {
  const parts = { node: stablePath(fs, node), script: stablePath(fs, script), flags: pathFlags(paths) };
  const unwritable = Object.values(parts)
    .flat()
    .find((word) => /\p{Cc}/u.test(word));
  if (unwritable) throw new Failure(`A service file cannot hold a path with a control character: ${unwritable}`);
  // The config may be missing only where it is the default one, so the default must be the same there.
  const configHome = !paths.configRequired && env.XDG_CONFIG_HOME;
  const variables: Launch['env'] = configHome ? { XDG_CONFIG_HOME: path.resolve(configHome) } : {};
  return { ...parts, variables };
}

/** `whenGone` is shell for a manager that cannot be left to start a missing program again. */
export function daemonLaunch(installation: Installation, whenGone?: string): Launch {
  const { node, script, flags, variables: env } = partsOf(installation);
  if (!whenGone && ![node, script].some(namesVersion))
    return { argv: [node, ...DAEMON_FLAGS, script, ...flags, 'daemon'], env };
  const launcher = [
    ...locatingLines(node, script, whenGone),
    `exec "$node" ${DAEMON_FLAGS.join(' ')} "$script" "$@"`,
  ].join('; ');
  return { argv: [SHELL, '-c', launcher, 'taskkeeper', ...flags, 'daemon'], env };
}

const CANNOT_START =
  'taskkeeper: NOT PROTECTED: it cannot start, since its Node or its package is gone. Install it again, and run: taskkeeper setup';

/** The plugin's `bin/taskkeeper-plugin`. Where it cannot start, only the start of a session says so: no hook may fail. */
export function pluginLauncher(installation: Installation): string {
  const { node, script, flags, variables } = partsOf(installation);
  const whenGone = `case $1 in hook) exit 0 ;; session-start) echo ${shellWord(JSON.stringify({ systemMessage: CANNOT_START }))}; exit 0 ;; esac`;
  return [
    `#!${SHELL}`,
    `# ${writtenBy('plugin')}`,
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`),
    ...locatingLines(node, script, whenGone),
    `exec "$node" "$script" ${shellCommand(...flags)} "$@"\n`,
  ].join('\n');
}

export const writtenBy = (what: 'service' | 'plugin'): string =>
  `Written by "taskkeeper ${what} install", which rewrites it. Version ${version}`;

/** Whether a file that an install wrote is from an earlier release. The first did not say. */
export const isFromEarlierRelease = (text: string): boolean =>
  (/which rewrites it\. Version ([\d.]+)/.exec(text)?.[1] ?? '0').localeCompare(version, 'en', { numeric: true }) < 0;

/** Why nothing lasting may point at this copy, if that is so. */
export const whyTemporary = ({ script }: Installation): string | undefined =>
  /\/(_npx|pnpm\/dlx|dlx-[^/]*|bunx-[^/]*)\//.test(script)
    ? `This taskkeeper runs from the npx cache, which can be emptied at any time (${script}). Install it with "npm install -g", and run this again.`
    : undefined;

/** Root's service manager and Claude Code are not this home's, and would leave files that its user cannot change. */
export const whyWrongUser = ({ paths }: Installation): string | undefined =>
  isRootInOthersHome(paths.home)
    ? `${paths.home} belongs to another user. Run this as that user, and not as root.`
    : undefined;
