import { outputFileSync, removeSync } from 'fs-extra/esm';
import { logFile } from '../config/paths.ts';
import { failIfBlocked } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import { decode } from '../model/json.ts';
import { readSmall, statIfPresent } from '../system/files.ts';
import { checkLaunch, type Installation, launchOf, templatePath, whyTemporary, whyWrongUser } from './launch.ts';
import { launchd } from './launchd.ts';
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
    const { fs, paths } = this.#installation;
    const template = fs.readFileSync(templatePath(this.#installation, this.#manager.template), 'utf8');
    return this.#manager.render(template, {
      ...launchOf(this.#installation, 'daemon'),
      name: this.name,
      logFile: logFile(paths.dataDir),
    });
  }

  /** Writes the file and starts the service afresh. The data directory must exist, since launchd logs into it. */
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

  check(): Finding[] {
    const text = readSmall(this.#installation.fs, this.file);
    return text ? checkLaunch(this.#installation, 'service', this.file, this.#manager.commandIn(decode(text))) : [];
  }
}
