import { copySync, outputFileSync, removeSync } from 'fs-extra/esm';
import type { Paths } from '../config/paths.ts';
import { pathFlags } from '../config/paths.ts';
import { setValue } from '../config/write.ts';
import { isRecord } from '../model/collections.ts';
import { failIfBlocked } from '../model/errors.ts';
import { shellCommand } from '../model/shell.ts';
import { fieldsIn, readText, statIfPresent } from '../system/files.ts';
import { mustRun, runProgram } from '../system/programs.ts';
import type { Files } from '../system/system.ts';
import type { Installation } from './launch.ts';
import { isFromEarlierRelease, pluginLauncher, templatePath, whyTemporary, whyWrongUser } from './launch.ts';
import { whyShellCannotStart } from './locate.ts';

export const PLUGIN_NAME = 'taskkeeper';
const PLUGIN = `${PLUGIN_NAME}@${PLUGIN_NAME}`;
const HOOKS = 'hooks/hooks.json';
/** Claude Code puts this folder last on PATH, so the name must be no other program's. */
const LAUNCHER = 'bin/taskkeeper-plugin';

export const pluginDir = ({ dataDir }: Paths): string => `${dataDir}/plugin`;

/** The shell words with which the installed hooks start taskkeeper. Undefined where there is no plugin. */
export function pluginCommand(fs: Files, paths: Paths): string | undefined {
  const hooks = readText(fs, `${pluginDir(paths)}/${HOOKS}`);
  const command = hooks && /"command": ("(?:[^"\\]|\\.)* )hook"/.exec(hooks)?.[1];
  return command && JSON.parse(`${command}"`);
}

export const whyPluginCannotStart = (paths: Paths, command: string): string | undefined =>
  whyShellCannotStart(`${command} --version`, { ...process.env, CLAUDE_PLUGIN_ROOT: pluginDir(paths) });

/** Claude Code reads a local plugin in place, so it gets a copy that no upgrade of the package moves. */
export class Plugin {
  readonly dir: string;
  readonly #installation: Installation;
  readonly #env: NodeJS.ProcessEnv;

  constructor(installation: Installation) {
    const { paths, env } = installation;
    this.#installation = installation;
    this.dir = pluginDir(paths);
    // Setting CLAUDE_CONFIG_DIR moves `.claude.json` as well, even where it names the default directory.
    this.#env = paths.profile || env.CLAUDE_CONFIG_DIR ? { ...env, CLAUDE_CONFIG_DIR: paths.claudeDir } : env;
  }

  get installed(): boolean {
    return statIfPresent(this.#installation.fs, `${this.dir}/${HOOKS}`) !== undefined;
  }

  #missingClient(): string | undefined {
    const { status, output } = runProgram(this.#env, 'claude', '--version');
    return status === 0 ? undefined : `The plugin is installed and removed through Claude Code, and ${output}.`;
  }

  #whyUnsuitable(): string | undefined {
    return whyWrongUser(this.#installation) ?? whyTemporary(this.#installation);
  }

  /** Why it cannot be installed from here, if it cannot. */
  obstacle(): string | undefined {
    return this.#whyUnsuitable() ?? this.#missingClient();
  }

  /** The launcher comes first, since sessions are running the hooks meanwhile. */
  #writeFiles(): void {
    outputFileSync(`${this.dir}/${LAUNCHER}.new`, pluginLauncher(this.#installation), { mode: 0o755 });
    this.#installation.fs.renameSync(`${this.dir}/${LAUNCHER}.new`, `${this.dir}/${LAUNCHER}`);
    const source = templatePath(this.#installation, 'plugin');
    copySync(source, this.dir, { filter: (file) => file !== `${source}/bin` });
  }

  /** Claude Code also notes the folder for this machine alone. In settings that machines share, it would be wrong on the others. */
  #takePathOutOfSettings(): void {
    const { fs, paths } = this.#installation;
    const file = `${paths.claudeDir}/settings.json`;
    const { extraKnownMarketplaces: known } = fieldsIn(fs, file);
    if (!isRecord(known) || !(PLUGIN_NAME in known)) return;
    setValue(fs, file, ['extraKnownMarketplaces', ...(Object.keys(known).length > 1 ? [PLUGIN_NAME] : [])], undefined);
  }

  install(): void {
    const fresh = !this.installed;
    this.#writeFiles();
    try {
      mustRun(this.#env, 'claude', 'plugin', 'marketplace', 'add', this.dir);
      mustRun(this.#env, 'claude', 'plugin', 'install', PLUGIN);
      // It fails where the plugin is enabled already.
      runProgram(this.#env, 'claude', 'plugin', 'enable', PLUGIN);
      this.#takePathOutOfSettings();
    } catch (error) {
      if (fresh) removeSync(this.dir);
      throw error;
    }
  }

  /** Rewrites a plugin of these very paths that is from an earlier release, or cannot start. Says whether it did. */
  update(): boolean {
    const { fs, paths } = this.#installation;
    const command = pluginCommand(fs, paths);
    if (!command || this.#whyUnsuitable()) return false;
    const launcher = readText(fs, `${this.dir}/${LAUNCHER}`) ?? command;
    if (!launcher.includes(`${shellCommand(...pathFlags(paths))} `)) return false;
    if (!isFromEarlierRelease(launcher) && !whyPluginCannotStart(paths, command)) return false;
    this.#writeFiles();
    return true;
  }

  /** False where it was not installed. */
  uninstall(): boolean {
    failIfBlocked(whyWrongUser(this.#installation));
    if (this.installed) failIfBlocked(this.#missingClient());
    // Each fails where the user has removed that part already.
    const steps = [
      ['uninstall', PLUGIN],
      ['marketplace', 'remove', PLUGIN_NAME],
    ];
    const removed = steps.map((args) => runProgram(this.#env, 'claude', 'plugin', ...args).status === 0);
    const was = this.installed || removed.includes(true);
    removeSync(this.dir);
    return was;
  }
}
