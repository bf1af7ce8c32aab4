import { captureAndSettle, catchUp } from '../../jobs/capture/catch-up.ts';
import { chooseLists } from '../../jobs/inventory/catalog.ts';
import { narrows } from '../../jobs/inventory/selection.ts';
import { despiteDamage } from '../../jobs/open-archive.ts';
import { problemWith } from '../../model/errors.ts';
import { capturedLines } from '../../render/capture.ts';
import type { Define } from '../cli.ts';
import type { SelectorFlags } from '../options.ts';
import { examples, selectionOf, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  examples(withSelectors(command.description('copy lists into the archive now, and remove none')), 'archive');
  command.action(async (patterns: string[], flags: SelectorFlags) => {
    const surroundings = await cli.surroundings();
    if (cli.hasNothingYet(surroundings)) return;
    const selection = selectionOf(cli, patterns, flags);
    const chosen = narrows(selection) ? chooseLists(await cli.context(), selection) : undefined;
    const names = chosen?.map(({ name }) => name);
    cli.beforeWriting(surroundings);
    const captured = await despiteDamage(
      surroundings,
      async (ctx) => ({ ...(await catchUp(ctx, { names })), archive: ctx.archive.file }),
      {
        async rescue(ctx, damage) {
          const rescued = await captureAndSettle(ctx, { names });
          return {
            ...rescued,
            erased: 0,
            archive: ctx.archive.file,
            problems: [problemWith('archive', damage), ...rescued.problems],
          };
        },
      },
    );
    await cli.result(
      () => captured,
      (screen) => capturedLines(screen, captured, captured.archive),
    );
    cli.problems(captured.problems);
  });
};
