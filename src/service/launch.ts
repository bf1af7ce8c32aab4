import path from 'node:path';
import { type Paths, pathFlags } from '../config/paths.ts';
import { Failure } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { finding } from '../model/finding.ts';
import { statIfPresent } from '../system/files.ts';
import { isRootInOthersHome } from '../system/ownership.ts';
import type { Files } from '../system/system.ts';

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

/** Homebrew's `Cellar/<name>/<version>` goes with each upgrade, and `opt/<name>` follows it. */
function stablePath(fs: Files, file: string): string {
  const linked = file.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return statIfPresent(fs, linked) ? linked : file;
}

/**
 * The daemon waits on the disk, and a busy one would hold 25 MB more for garbage and for V8's optimiser. Both flags are
 * among Node's documented options, since one that a later Node did not know would keep the service from starting.
 */
const NODE_FLAGS = { daemon: ['--max-semi-space-size=1', '--jitless'], hook: [] };

export function launchOf({ fs, node, script, paths, env }: Installation, command: keyof typeof NODE_FLAGS): Launch {
  const argv = [stablePath(fs, node), ...NODE_FLAGS[command], stablePath(fs, script), ...pathFlags(paths), command];
  const unwritable = argv.find((word) => /\p{Cc}/u.test(word));
  if (unwritable) throw new Failure(`A service file cannot hold a path with a control character: ${unwritable}`);
  // The config may be missing only where it is the default one, so the default must be the same there.
  const configHome = !paths.configRequired && env.XDG_CONFIG_HOME;
  return { argv, env: configHome ? { XDG_CONFIG_HOME: path.resolve(configHome) } : {} };
}

/** Why nothing lasting may point at this copy, if that is so. */
export const whyTemporary = ({ script }: Installation): string | undefined =>
  /\/(_npx|pnpm\/dlx|dlx-[^/]*|bunx-[^/]*)\//.test(script)
    ? `This taskkeeper runs from the npx cache, which can be emptied at any time (${script}). Install it with "npm install -g", and run this again.`
    : undefined;

/** Compares what an installed service or plugin runs with what is there now. */
export function checkLaunch(
  installation: Installation,
  what: 'service' | 'plugin',
  file: string,
  argv: string[],
): Finding[] {
  const programs = argv
    .filter((word) => word !== '/usr/bin/env' && !word.startsWith('--'))
    .slice(0, 2)
    .filter((word) => path.isAbsolute(word));
  const missing = programs.find((program) => !statIfPresent(installation.fs, program));
  const flag = (name: string) => (argv.includes(name) ? argv[argv.indexOf(name) + 1] : undefined);
  const dataDir = flag('--data-dir') ?? installation.paths.dataDir;
  const fix = `taskkeeper ${what} install`;
  if (missing) {
    const consequence = `The ${what} cannot start, so it captures nothing.`;
    return [finding('error', what, file, `it runs ${missing}, which is gone`, consequence, fix)];
  }
  if (dataDir === installation.paths.dataDir) return [];
  const consequence = 'What it captures is not in the archive that this command reads.';
  return [finding('warning', what, file, `it writes to ${dataDir}`, consequence, fix)];
}

/** Root's service manager and Claude Code are not this home's, and would leave files that its user cannot change. */
export const whyWrongUser = ({ paths }: Installation): string | undefined =>
  isRootInOthersHome(paths.home)
    ? `${paths.home} belongs to another user. Run this as that user, and not as root.`
    : undefined;
