import { buildReport } from '../../jobs/queries/report.ts';
import type { Report } from '../../model/report.ts';
import { DAY } from '../../model/time.ts';
import { reportPage } from '../../render/html/page.ts';
import { jsonPieces } from '../../render/json.ts';
import { reportMarkdown } from '../../render/markdown.ts';
import { reportJson, reportLines } from '../../render/report.ts';
import { renderPieces, type Screen } from '../../render/screen.ts';
import { writePieces } from '../../system/write-files.ts';
import type { Define } from '../cli.ts';
import { choice, examples, pastMoment } from '../options.ts';
import { formatFor, outputPath } from '../output-file.ts';

const WRITERS = {
  text: (screen: Screen, report: Report) => renderPieces(screen, reportLines(screen, report)),
  json: (_screen: Screen, report: Report) => jsonPieces(reportJson(report), 2),
  markdown: (screen: Screen, report: Report) => [reportMarkdown(screen, report)],
  html: reportPage,
};
const FORMATS = Object.keys(WRITERS) as (keyof typeof WRITERS)[];

export const define: Define = (command, cli) => {
  command
    .description('report what was finished, saved, removed and is about to expire')
    .addOption(choice('--format <format>', 'how to write it (default: by the ending of --to, or text)', FORMATS))
    .option('--since <when>', 'the start of the period: 7d, monday, 2026-12-24 (default: 30d)', pastMoment)
    .option('--to <file>', 'write it to a file');
  examples(command, 'report --since 7d', 'report --to report.html');
  command.action(async (flags: { format?: keyof typeof WRITERS; since?: number; to?: string }) => {
    const ctx = await cli.context();
    const format = formatFor(cli, flags, FORMATS, 'text');
    const to = flags.to === undefined ? undefined : outputPath(cli, flags.to);
    const report = buildReport(ctx, flags.since ?? ctx.sys.now() - 30 * DAY, format === 'html');
    const screen =
      to === undefined && format === 'text' ? cli.screen : { ...cli.screen, width: Infinity, color: false };
    const pieces = WRITERS[format](screen, report);
    if (to === undefined) return cli.print(pieces);
    writePieces(to, pieces, 'w');
    await cli.result(
      () => ({ format, to }),
      () => [`Wrote ${to}.`],
    );
  });
};
