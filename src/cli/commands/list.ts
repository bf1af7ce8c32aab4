import { pinnedNames } from '../../archive/notes/marks.ts';
import { listEntries, listExpiring } from '../../jobs/queries/list.ts';
import { policyOrKeepAll } from '../../jobs/retention/policy-in-force.ts';
import type { ListEntry } from '../../model/list-entry.ts';
import { eachAs } from '../../render/json.ts';
import { entryJson, expiringListLines, listLines } from '../../render/lists.ts';
import type { Define } from '../cli.ts';
import { duration, examples, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  withSelectors(command.description('list the task lists, on disk and archived'));
  command.option('--expiring <duration>', 'only those that expire within this time, unfinished work first', duration);
  command.option('--pinned', 'only those that are pinned');
  examples(command, 'list --project .', 'list --expiring 7d --state open');
  command.action(async (patterns: string[], flags: SelectorFlags & { expiring?: number; pinned?: boolean }) => {
    const ctx = await cli.context();
    if (cli.hasNothingYet(ctx)) return;
    const { policy, invalid } = policyOrKeepAll(ctx);
    const selection = selectionOf(cli, patterns, flags);
    const due =
      flags.expiring === undefined ? undefined : listExpiring(ctx, selection, policy, ctx.sys.now() + flags.expiring);
    const { entries: all, problems } = due ?? listEntries(ctx, selection, policy);
    const pins = flags.pinned && pinnedNames(ctx.archive);
    const isWanted = ({ name }: ListEntry) => !pins || pins.has(name);
    const [entries, expiring] = [all.filter(isWanted), due?.entries.filter(isWanted)];
    await cli.result(
      () => ({ lists: eachAs(entries, entryJson), problems }),
      (screen) =>
        entries.length === 0
          ? ['No lists.']
          : expiring
            ? expiringListLines(screen, expiring)
            : listLines(screen, entries),
    );
    cli.problems(problems);
    if (invalid) throw invalid;
  });
};
