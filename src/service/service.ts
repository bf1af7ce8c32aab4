import { outputFileSync, removeSync } from 'fs-extra/esm';
import { pathFlags } from '../config/paths.ts';
import { failIfBlocked } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { finding } from '../model/finding.ts';
import { readText, statIfPresent } from '../system/files.ts';
import {
  daemonLaunch,
  type Installation,
  isFromEarlierRelease,
  templatePath,
  whyTemporary,
  whyWrongUser,
} from './launch.ts';
import { launchd } from './launchd.ts';
import { SHELL, whyShellCannotStart } from './locate.ts';
import type { Manager } from './manager.ts';
import { systemd } from './systemd.ts';

const MANAGERS = { systemd, launchd };
export type Platform = keyof typeof MANAGERS;
export const PLATFORMS = Object.keys(MANAGERS) as Platform[];

/** The daemon's service for one Claude directory. */
export class Service {
  readonly name: string;
  readonly file: string;
  readonly platform: Platform;
  readonly #manager: Manager;
  readonly #installation: Installation;

  constructor(installation: Installation, platform: Platform = process.platform === 'darwin' ? 'launchd' : 'systemd') {
    const { profile } = installation.paths;
    this.name = profile ? `taskkeeper-${profile}` : 'taskkeeper';
    this.platform = platform;
    this.#manager = MANAGERS[platform];
    this.#installation = installation;
    this.file = this.#manager.fileOf(installation, this.name);
  }

  get advice(): string | undefined {
    return this.#manager.advice;
  }

  get installed(): boolean {
    return statIfPresent(this.#installation.fs, this.file) !== undefined;
  }

  pid(): number | undefined {
    return this.installed ? this.#manager.pidOf(this.#installation.env, this.name) : undefined;
  }

  /** Why it cannot be installed from here, if it cannot. */
  obstacle(): string | undefined {
    const unsuitable = whyWrongUser(this.#installation) ?? whyTemporary(this.#installation);
    if (unsuitable) return unsuitable;
    const cause = this.#manager.unreachable(this.#installation.env);
    return cause === undefined
      ? undefined
      : `No ${this.platform} user manager can be reached (${cause}). Run "taskkeeper daemon" under another supervisor, or use the plugin with "taskkeeper daemon --once" in cron.`;
  }

  text(): string {
    const { fs, env } = this.#installation;
    const template = fs.readFileSync(templatePath(this.#installation, this.#manager.template), 'utf8');
    return this.#manager.render(
      template,
      { ...daemonLaunch(this.#installation, this.#manager.whenGone), name: this.name },
      env,
    );
  }

  /** Writes the file and starts the service afresh. */
  async install(): Promise<void> {
    outputFileSync(this.file, this.text(), { mode: 0o644 });
    await this.#manager.start(this.#installation.env, this.name, this.file);
  }

  /** False where it was not installed. */
  uninstall(): boolean {
    if (!this.installed) return false;
    failIfBlocked(whyWrongUser(this.#installation));
    this.#manager.stop(this.#installation.env, this.name, () => removeSync(this.file));
    return true;
  }

  #installedText(): string {
    return readText(this.#installation.fs, this.file) ?? '';
  }

  #whyCannotStart(argv: readonly string[]): string | undefined {
    if (argv[0] === SHELL) return whyShellCannotStart(argv[2] ?? '', { PATH: '/usr/local/bin:/usr/bin:/bin' });
    const programs = argv.filter((word) => word !== '/usr/bin/env' && !word.startsWith('--')).slice(0, 2);
    const missing = programs.find(
      (program) => program.startsWith('/') && !statIfPresent(this.#installation.fs, program),
    );
    return missing && `it runs ${missing}, which is gone`;
  }

  /** Compares what the installed file runs with what is there now. */
  check(): Finding[] {
    const argv = this.#manager.commandIn(this.#installedText());
    const fix = 'taskkeeper service install';
    const obstacle = this.#whyCannotStart(argv);
    if (obstacle)
      return [
        finding('error', 'service', this.file, obstacle, 'The service cannot start, so it captures nothing.', fix),
      ];
    const dataDir = argv.includes('--data-dir') && argv[argv.indexOf('--data-dir') + 1];
    if (!dataDir || dataDir === this.#installation.paths.dataDir) return [];
    const consequence = 'What it captures is not in the archive that this command reads.';
    return [finding('warning', 'service', this.file, `it writes to ${dataDir}`, consequence, fix)];
  }

  /** Rewrites a service of these very paths that is from an earlier release, or cannot start. Says whether it did. */
  async update(): Promise<boolean> {
    const text = this.#installedText();
    const argv = this.#manager.commandIn(text);
    if (
      !argv.join('\0').includes(pathFlags(this.#installation.paths).join('\0')) ||
      !text.includes('which rewrites it')
    )
      return false;
    const isBroken = this.#whyCannotStart(argv) !== undefined;
    if ((!isBroken && !isFromEarlierRelease(text)) || this.obstacle()) return false;
    // One that somebody has stopped stays so.
    if (isBroken || this.pid()) await this.install();
    else outputFileSync(this.file, this.text(), { mode: 0o644 });
    return true;
  }
}
