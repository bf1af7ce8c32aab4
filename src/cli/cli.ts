import type { Command } from 'commander';
import type { Archive } from '../archive/db/archive.ts';
import { archiveFile } from '../archive/db/data-dir.ts';
import { loadConfig } from '../config/load.ts';
import { absolute, type PathFlags, type Paths, resolvePaths } from '../config/paths.ts';
import type { Config } from '../config/schema.ts';
import type { Context, Surroundings } from '../jobs/context.ts';
import type { Shell } from '../jobs/inventory/current-list.ts';
import { openArchiveOf } from '../jobs/open-archive.ts';
import { once } from '../model/collections.ts';
import { Failure } from '../model/errors.ts';
import { displayPath } from '../render/words.ts';
import type { Installation } from '../service/launch.ts';
import { statIfPresent } from '../system/files.ts';
import { realSystem as sys } from '../system/system.ts';
import { Terminal } from './terminal.ts';

/** What one run of the command line gives its command: the paths, the terminal and a context for jobs. */
export class Cli extends Terminal {
  flags: PathFlags = {};
  hasWritten = false;
  readonly #paths = once(() => resolvePaths(sys.fs, this.flags, process.env));
  #archive: Archive | undefined;

  get paths(): Paths {
    return this.#paths();
  }

  get installation(): Installation {
    const script = sys.fs.realpathSync(process.argv[1] as string);
    return { fs: sys.fs, node: process.execPath, script, paths: this.paths, env: process.env };
  }

  get shell(): Shell {
    return { env: process.env, cwd: process.cwd() };
  }

  path(given: string): string {
    return absolute(given, this.paths.home);
  }

  #open(write: boolean): Archive {
    this.close();
    this.#archive = openArchiveOf(sys, this.paths, { write });
    return this.#archive;
  }

  async surroundings(given?: Config): Promise<Surroundings> {
    const { paths, progress } = this;
    if (statIfPresent(sys.fs, paths.claudeDir)?.isDirectory() === false) {
      throw new Failure(`The Claude directory ${paths.claudeDir} is not a directory.`, 'usage');
    }
    const config = given ?? (await loadConfig(sys.fs, paths)).config;
    return { sys, claudeDir: paths.claudeDir, paths, config, progress };
  }

  /** A context for jobs. Without `write` it creates nothing, and `forWriting` must come before a change. */
  async context(options: { write?: boolean; config?: Config } = {}): Promise<Context> {
    return { ...(await this.surroundings(options.config)), archive: this.#open(options.write ?? false) };
  }

  forWriting(ctx: Context): void {
    this.beforeWriting(ctx);
    ctx.archive = this.#open(true);
  }

  /** Makes the first signal to stop wait for the batch in hand. */
  beforeWriting(ctx: Surroundings): void {
    this.close();
    this.hasWritten = true;
    // Unlinks wait on the disk, so more of them at once than Node's four is faster. The pool is made on first use.
    process.env.UV_THREADPOOL_SIZE ??= '12';
    if (ctx.signal) return;
    const stopping = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stopping.abort());
    ctx.signal = stopping.signal;
  }

  /** Says so, kindly, where Claude Code has never run here and there is no archive either. */
  hasNothingYet({ claudeDir, paths }: Surroundings): boolean {
    if (statIfPresent(sys.fs, archiveFile(paths.dataDir)) || statIfPresent(sys.fs, claudeDir)) return false;
    this.say([
      `There is no Claude directory at ${displayPath(this.screen, claudeDir)} yet, so there is nothing to keep. Run Claude Code first, or name its directory with --claude-dir.`,
    ]);
    return !this.json;
  }

  close(): void {
    this.#archive?.close();
    this.#archive = undefined;
  }
}

/** Adds a command's options and action. Each file in `commands/` exports one. */
export type Define = (command: Command, cli: Cli) => void;
