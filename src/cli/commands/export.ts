import { isRescuing } from '../../archive/repair/rescue.ts';
import { listBackups } from '../../jobs/backup/backups.ts';
import type { Context } from '../../jobs/context.ts';
import { exportArchive, exportFiles, exportLists, writeNew } from '../../jobs/queries/export.ts';
import { damageOf, rebuildPrivately } from '../../jobs/upkeep/repair.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import { jsonPieces } from '../../render/json.ts';
import { listsMarkdown } from '../../render/markdown.ts';
import { exportJson } from '../../render/show.ts';
import type { Cli, Define } from '../cli.ts';
import { choice, examples, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';
import { formatFor, outputPath } from '../output-file.ts';

const FORMATS = ['files', 'json', 'markdown', 'sqlite'] as const;

/** The archive, or all that can be read of a damaged one. */
async function readableArchive(cli: Cli): Promise<{ ctx: Context; problems: Problem[] }> {
  const surroundings = await cli.surroundings();
  const isDamaged = isRescuing(cli.paths.dataDir) || damageOf(surroundings, false);
  if (isDamaged) return rebuildPrivately(surroundings);
  const ctx = await cli.context();
  const message =
    'the archive has yet to take in this backup, so the export may lack its tasks and erasures. Run: taskkeeper doctor --fix';
  return {
    ctx,
    problems: listBackups(ctx)
      .unheld.slice(0, 1)
      .map((subject) => ({ subject, message })),
  };
}

export const define: Define = (command, cli) => {
  withSelectors(command.description('write lists out as files, JSON, Markdown or an archive of their own'))
    .addOption(choice('--format <format>', 'what to write (default: by the ending of --to)', FORMATS))
    .option('--to <path>', 'where to write it; it never overwrites (default for json and markdown: stdout)');
  examples(command, 'export --format markdown --project .', 'export --format sqlite --to backup.db');
  command.action(
    async (patterns: string[], flags: SelectorFlags & { format?: (typeof FORMATS)[number]; to?: string }) => {
      const { ctx, problems } = await readableArchive(cli);
      cli.problems(problems);
      const selection = selectionOf(cli, patterns, flags);
      const format = formatFor(cli, flags, FORMATS, flags.to === undefined ? 'markdown' : 'files');
      const to = flags.to === undefined ? undefined : outputPath(cli, flags.to);
      let lists: number;
      if (format === 'json' || format === 'markdown') {
        const chosen = exportLists(ctx, selection);
        const pieces = format === 'json' ? jsonPieces(exportJson(chosen), 2) : listsMarkdown(cli.screen, chosen);
        if (to === undefined) return cli.print(pieces);
        writeNew(to, pieces);
        lists = chosen.length;
      } else {
        if (to === undefined) throw new Failure(`--format ${format} needs --to PATH.`, 'usage');
        lists = format === 'files' ? exportFiles(ctx, selection, to) : await exportArchive(ctx, selection, to);
      }
      await cli.result(
        () => ({ format, to, lists }),
        () => [`Wrote ${count(lists, 'list')} to ${to}.`],
      );
    },
  );
};
