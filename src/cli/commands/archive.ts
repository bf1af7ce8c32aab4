import { catchUp } from '../../jobs/capture/catch-up.ts';
import { chooseLists } from '../../jobs/inventory/catalog.ts';
import { capturedLines } from '../../render/capture.ts';
import type { Define } from '../cli.ts';
import { examples, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  examples(withSelectors(command.description('copy lists into the archive now, and remove none')), 'archive');
  command.action(async (patterns: string[], flags: SelectorFlags) => {
    const ctx = await cli.context();
    if (cli.hasNothingYet(ctx)) return;
    const all = patterns.length + Object.keys(flags).length === 0;
    const names = all ? undefined : chooseLists(ctx, selectionOf(cli, patterns, flags)).lists.map(({ name }) => name);
    cli.forWriting(ctx);
    const captured = await catchUp(ctx, { names });
    await cli.result(
      () => ({ ...captured, archive: ctx.archive.file }),
      (screen) => capturedLines(screen, captured, ctx.archive.file),
    );
    cli.problems(captured.problems);
  });
};
