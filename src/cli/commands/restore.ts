import { Option } from 'commander';
import { targetList } from '../../jobs/inventory/current-list.ts';
import { chooseOne, matchesSeveral, narrows } from '../../jobs/inventory/selection.ts';
import type { RestoreOptions } from '../../jobs/restore/restore.ts';
import { restore, restoreAll } from '../../jobs/restore/restore.ts';
import { Failure } from '../../model/errors.ts';
import type { Restored } from '../../model/restore.ts';
import { openCommand, restoredAllLines, restoredLines } from '../../render/restore.ts';
import type { Define } from '../cli.ts';
import type { SelectorFlags } from '../options.ts';
import { examples, newListName, requireSelector, selectionOf, withFilters } from '../options.ts';

export const define: Define = (command, cli) => {
  withFilters(command.description('put lists back from the archive; it never overwrites'))
    .argument('[lists...]', 'names, globs or unique prefixes; NAME@2 for a given generation')
    .addOption(new Option('--as <name>', 'as a new list of this name').argParser(newListName).conflicts('into'))
    .option('--into <list>', 'add the tasks to another list, under new ids; "current" is the list in use')
    .option('--open', 'only the unfinished tasks, as pending and with no owner')
    .option('--deleted', 'also the tasks that were deleted');
  examples(command, 'restore 7abc13e9', 'restore my-list@1 --as my-old-list', 'restore --project . --state open');
  command.action(async (patterns: string[], flags: RestoreOptions & SelectorFlags) => {
    requireSelector(patterns, flags);
    const ctx = await cli.context();
    const selection = selectionOf(cli, patterns, flags);
    const [text = ''] = patterns;
    const isOne = patterns.length === 1 && !narrows({ ...selection, patterns: [] }) && !matchesSeveral(ctx, text);
    if (!isOne && flags.as) throw new Failure('--as takes one list.', 'usage');
    if (isOne) chooseOne(ctx, text); // A name that is not there is refused before an archive is made.
    const options = { ...flags, into: flags.into === undefined ? undefined : targetList(ctx, flags.into, cli.shell) };
    const commandFor = (restored: Restored) => openCommand(restored, ctx.paths);
    cli.forWriting(ctx);
    if (isOne) {
      const restored = await restore(ctx, text, options);
      return cli.result(
        () => ({ ...restored, command: commandFor(restored) }),
        (screen) => restoredLines(screen, restored, commandFor(restored), options),
      );
    }
    const { lists, problems } = await restoreAll(ctx, selection, options);
    await cli.result(
      () => ({ lists: lists.map((restored) => ({ ...restored, command: commandFor(restored) })), problems }),
      (screen) => restoredAllLines(screen, lists),
    );
    cli.problems(problems);
  });
};
