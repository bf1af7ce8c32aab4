import { copySync, outputFileSync, removeSync } from 'fs-extra/esm';
import { failIfBlocked } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { decode } from '../model/json.ts';
import { shellCommand, shellWord } from '../model/shell.ts';
import { readSmall, statIfPresent } from '../system/files.ts';
import { mustRun, runProgram } from '../system/programs.ts';
import { checkLaunch, type Installation, launchOf, templatePath, whyTemporary, whyWrongUser } from './launch.ts';

const MARKETPLACE = 'taskkeeper';
const PLUGIN = `taskkeeper@${MARKETPLACE}`;
const HOOKS = 'hooks/hooks.json';

/** Claude Code reads a local plugin in place, so it gets a copy that no upgrade of the package moves. */
export class Plugin {
  readonly dir: string;
  readonly #installation: Installation;
  readonly #env: NodeJS.ProcessEnv;

  constructor(installation: Installation) {
    const { paths, env } = installation;
    this.#installation = installation;
    this.dir = `${paths.dataDir}/plugin`;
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

  /** Why it cannot be installed from here, if it cannot. */
  obstacle(): string | undefined {
    return whyWrongUser(this.#installation) ?? whyTemporary(this.#installation) ?? this.#missingClient();
  }

  install(): void {
    const { argv, env } = launchOf(this.#installation, 'hook');
    const variables = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)} `);
    const source = templatePath(this.#installation, 'plugin');
    const hooks = this.#installation.fs.readFileSync(`${source}/${HOOKS}`, 'utf8');
    const fresh = !this.installed;
    copySync(`${source}/.claude-plugin`, `${this.dir}/.claude-plugin`);
    outputFileSync(
      `${this.dir}/${HOOKS}`,
      hooks.replaceAll('"taskkeeper hook"', () => JSON.stringify(variables.join('') + shellCommand(...argv))),
    );
    try {
      mustRun(this.#env, 'claude', 'plugin', 'marketplace', 'add', this.dir);
      mustRun(this.#env, 'claude', 'plugin', 'install', PLUGIN);
    } catch (error) {
      if (fresh) removeSync(this.dir);
      throw error;
    }
  }

  /** False where it was not installed. */
  uninstall(): boolean {
    failIfBlocked(whyWrongUser(this.#installation));
    if (this.installed) failIfBlocked(this.#missingClient());
    // Each fails where the user has removed that part already.
    const steps = [
      ['uninstall', PLUGIN],
      ['marketplace', 'remove', MARKETPLACE],
    ];
    const removed = steps.map((args) => runProgram(this.#env, 'claude', 'plugin', ...args).status === 0);
    const was = this.installed || removed.includes(true);
    removeSync(this.dir);
    return was;
  }

  check(): Finding[] {
    const file = `${this.dir}/${HOOKS}`;
    const bytes = readSmall(this.#installation.fs, file);
    const command = bytes && /"command": ("(?:[^"\\]|\\.)*")/.exec(decode(bytes))?.[1];
    if (!command) return [];
    const words = String(JSON.parse(command)).match(/(?:'[^']*'|\\.|[^\s'])+/g) ?? [];
    const argv = words.filter((word) => !/^\w+=/.test(word)).map((word) => word.replace(/'([^']*)'|\\(.)/g, '$1$2'));
    return checkLaunch(this.#installation, 'plugin', file, argv);
  }
}
