import { buildReport } from '../../jobs/queries/report.ts';
import { Failure } from '../../model/errors.ts';
import type { Report } from '../../model/report.ts';
import { DAY } from '../../model/time.ts';
import { reportPage } from '../../render/html/page.ts';
import { jsonPieces } from '../../render/json.ts';
import { reportJson } from '../../render/report/json.ts';
import { reportMarkdown } from '../../render/report/markdown.ts';
import { reportLines } from '../../render/report/text.ts';
import { renderPieces, type Screen } from '../../render/screen.ts';
import { writePieces } from '../../system/write-files.ts';
import type { Define } from '../cli.ts';
import type { SelectorFlags } from '../options.ts';
import { choice, endMoment, examples, pastMoment, selectionOf, withSelectors } from '../options.ts';
import { formatFor, outputPath } from '../output-file.ts';

const WRITERS = {
  text: (screen: Screen, report: Report) => renderPieces(screen, reportLines(screen, report)),
  json: (_screen: Screen, report: Report) => jsonPieces(reportJson(report), 2),
  markdown: reportMarkdown,
  html: reportPage,
};
const FORMATS = Object.keys(WRITERS) as (keyof typeof WRITERS)[];

export const define: Define = (command, cli) => {
  withSelectors(command.description('report what needs you, what got done, and what taskkeeper did'))
    .addOption(choice('--format <format>', 'how to write it (default: by the ending of --to, or text)', FORMATS))
    .option('--since <when>', 'the start of the period: 7d, monday, 2026-12-24 (default: 30d)', pastMoment)
    .option('--until <when>', 'the end of the period; a day is included (default: now)', endMoment)
    .option('--to <file>', 'write it to a file');
  examples(command, 'report --since monday --project . --format markdown', 'report --to report.html');
  command.action(
    async (
      patterns: string[],
      flags: SelectorFlags & { format?: keyof typeof WRITERS; since?: number; until?: number; to?: string },
    ) => {
      const ctx = await cli.context();
      const format = formatFor(cli, flags, FORMATS, 'text');
      const to = flags.to === undefined ? undefined : outputPath(cli, flags.to);
      const { until = ctx.sys.now() + 1, since = until - 30 * DAY } = flags;
      if (since >= until && flags.until !== undefined) throw new Failure('--since must be before --until.', 'usage');
      const report = buildReport(ctx, selectionOf(cli, patterns, flags), since, until);
      const screen =
        to === undefined && format === 'text' ? cli.screen : { ...cli.screen, width: Infinity, color: false };
      const pieces = WRITERS[format](screen, report);
      if (to === undefined) return cli.print(pieces);
      writePieces(to, pieces, 'w');
      await cli.result(
        () => ({ format, to }),
        () => [`Wrote ${to}.`],
      );
    },
  );
};
