import path from 'node:path';
import { SQLITE_HEADER } from '../archive/db/data-dir.ts';
import type { Paths } from '../config/paths.ts';
import { realPath } from '../config/paths.ts';
import { Failure } from '../model/errors.ts';
import { isInside } from '../model/project.ts';
import { statIfPresent } from '../system/files.ts';
import { readRanges } from '../system/lines.ts';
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

/** What Claude Code reads in its directory, and what taskkeeper keeps in its own. */
const CLAUDE_PARTS = /^(tasks|todos|projects|sessions|teams|state|settings\.json)(\/|$)/i;
const DATA_PARTS = /^(archive\.|daemon\.|remover\.|backup-record\.|(plugin|backups(\.local)?|damaged|told)(\/|$))/i;

function isDatabase(file: string): boolean {
  const { fs } = realSystem;
  if (!statIfPresent(fs, file)?.isFile()) return false;
  const [header] = readRanges(fs, file, [[0, SQLITE_HEADER.length]]);
  return header?.toString('latin1') === SQLITE_HEADER;
}

function whyNotWritable({ claudeDir, dataDir, configFile }: Paths, given: string): string | undefined {
  const real = (file: string) => realPath(realSystem.fs, file);
  const target = real(given);
  const isIn = (folder: string, parts: RegExp) => parts.test(path.relative(real(folder), target));
  const linkedParts = ['tasks', 'todos', 'settings.json'].map((part) => real(`${claudeDir}/${part}`));
  if (isIn(claudeDir, CLAUDE_PARTS) || linkedParts.some((part) => isInside(target, part)))
    return "among Claude Code's files";
  if (isIn(dataDir, DATA_PARTS) || target === real(configFile)) return "among taskkeeper's own files";
  return isDatabase(target) ? 'a database, such as an archive or a backup' : undefined;
}

/** The one guard for every file that the user names for output. Returns its absolute path. */
export function outputPath(cli: Cli, given: string): string {
  const to = cli.path(given);
  const obstacle = whyNotWritable(cli.paths, to);
  if (obstacle) throw new Failure(`${given} is ${obstacle}, so nothing was written. Choose another path.`, 'usage');
  return to;
}
