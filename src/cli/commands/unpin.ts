import { unpin } from '../../jobs/retention/pin.ts';
import type { Define } from '../cli.ts';
import { examples, requireSelector, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  examples(withSelectors(command.description('let pinned lists expire again')), 'unpin my-list');
  command.action(async (patterns: string[], flags: SelectorFlags) => {
    requireSelector(patterns, flags);
    const ctx = await cli.context();
    if (ctx.archive.exists) cli.forWriting(ctx);
    const unpinned = unpin(ctx, selectionOf(cli, patterns, flags));
    await cli.result(
      () => ({ unpinned }),
      () => [unpinned.length > 0 ? `Unpinned ${unpinned.join(', ')}.` : 'None of those lists is pinned.'],
    );
  });
};
