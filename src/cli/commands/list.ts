import { catalog, newestFirst, oneByOne } from '../../jobs/catalog.ts';
import { policyOrHold } from '../../jobs/policy.ts';
import { expiringBy, urgentFirst } from '../../jobs/status.ts';
import { eachAs } from '../../report/clean.ts';
import { entryJson, listLines } from '../../report/lists.ts';
import { duration, examples, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';
import type { Define } from '../program.ts';

export const define: Define = (command, cli) => {
  withSelectors(command.description('list the task lists, on disk and archived'));
  command.option('--expiring <duration>', 'only those that expire within this time, unfinished work first', duration);
  examples(command, 'list --project .', 'list --expiring 7d --state open');
  command.action(async (patterns: string[], flags: SelectorFlags & { expiring?: number }) => {
    const ctx = await cli.context();
    if (cli.nothingYet(ctx)) return;
    const { policy, invalid } = policyOrHold(ctx);
    const { lists, fates, problems } = catalog(ctx, selectionOf(cli, patterns, flags), policy);
    const by = flags.expiring === undefined ? undefined : ctx.sys.now() + flags.expiring;
    const entries =
      by === undefined
        ? newestFirst(Array.from(oneByOne(lists), (list) => list.entry(fates)))
        : urgentFirst(Array.from(oneByOne(lists), (list) => expiringBy(list, fates, by) ?? []).flat());
    await cli.result(
      () => ({ lists: eachAs(entries, entryJson), problems }),
      (screen) => (entries.length > 0 ? listLines(screen, entries) : ['No lists.']),
    );
    cli.problems(problems);
    if (invalid) throw invalid;
  });
};
