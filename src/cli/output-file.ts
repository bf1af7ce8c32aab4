import path from 'node:path';
import { archiveFile } from '../archive/open.ts';
import { realPath } from '../config/paths.ts';
import { Failure } from '../model/errors.ts';
import { isInside } from '../model/project.ts';
import { realSystem } from '../system/system.ts';
import type { Cli } from './cli.ts';

const BY_ENDING: Record<string, string> = {
  '.json': 'json',
  '.md': 'markdown',
  '.html': 'html',
  '.htm': 'html',
  '.db': 'sqlite',
  '.sqlite': 'sqlite',
};

/** The format that was named, else the one that the ending of `--to` or `--json` implies. */
export function formatFor<F extends string>(
  cli: Cli,
  flags: { format?: F; to?: string },
  formats: readonly F[],
  fallback: F,
): F {
  const implied = flags.to === undefined ? cli.json && 'json' : BY_ENDING[path.extname(flags.to).toLowerCase()];
  const format = flags.format ?? formats.find((one) => one === implied) ?? fallback;
  if (cli.json && flags.to === undefined && format !== 'json')
    throw new Failure(`With --json, --format ${format} needs --to.`, 'usage');
  return format;
}

/** The path for `--to`, which may be neither the archive nor a place where Claude Code would take it for a list. */
export function outputPath(cli: Cli, given: string | undefined): string | undefined {
  if (given === undefined) return undefined;
  const real = (file: string) => realPath(realSystem.fs, file);
  const to = cli.path(given);
  if (
    isInside(real(to), real(`${cli.paths.claudeDir}/tasks`)) ||
    real(to).startsWith(real(archiveFile(cli.paths.dataDir)))
  ) {
    throw new Failure(`--to ${given} is in tasks/ or is the archive. Choose another path.`, 'usage');
  }
  return to;
}
