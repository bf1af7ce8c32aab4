import { chooseLists } from '../../jobs/inventory/catalog.ts';
import { pin } from '../../jobs/retention/pin.ts';
import { pinnedLines } from '../../render/lists.ts';
import type { Define } from '../cli.ts';
import { examples, requireSelector, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  examples(withSelectors(command.description("keep lists on disk, against Claude Code's sweep too")), 'pin my-list');
  command.action(async (patterns: string[], flags: SelectorFlags) => {
    requireSelector(patterns, flags);
    const ctx = await cli.context();
    const names = chooseLists(ctx, selectionOf(cli, patterns, flags)).map(({ name }) => name);
    cli.forWriting(ctx);
    const pinned = await pin(ctx, names);
    await cli.result(
      () => pinned,
      () => pinnedLines(pinned),
    );
    cli.problems(pinned.problems);
  });
};
