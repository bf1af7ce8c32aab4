import { exportArchive, exportFiles, exportLists, writeNew } from '../../jobs/queries/export.ts';
import { Failure } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import { jsonPieces } from '../../render/json.ts';
import { listsMarkdown } from '../../render/markdown.ts';
import { exportJson } from '../../render/show.ts';
import type { Define } from '../cli.ts';
import { choice, examples, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';
import { formatFor, outputPath } from '../output-file.ts';

const FORMATS = ['files', 'json', 'markdown', 'sqlite'] as const;

export const define: Define = (command, cli) => {
  withSelectors(command.description('write lists out as files, JSON, Markdown or an archive of their own'))
    .addOption(choice('--format <format>', 'what to write (default: by the ending of --to)', FORMATS))
    .option('--to <path>', 'where to write it; it never overwrites (default for json and markdown: stdout)');
  examples(command, 'export --format markdown --project .', 'export --format sqlite --to backup.db');
  command.action(
    async (patterns: string[], flags: SelectorFlags & { format?: (typeof FORMATS)[number]; to?: string }) => {
      const ctx = await cli.context();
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
