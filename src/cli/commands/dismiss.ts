import { listsNamedBy } from '../../jobs/inventory/selection.ts';
import { dismiss } from '../../jobs/restore/dismiss.ts';
import { dismissedLines } from '../../render/resume.ts';
import type { Define } from '../cli.ts';
import type { SelectorFlags } from '../options.ts';
import { exactSelectionOf, examples, requireSelector, wholeNumber, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  withSelectors(command.description('stop counting tasks as open; it changes no list'))
    .option('--task <id>', 'only this task', (text) => String(wholeNumber(text)))
    .option('--undo', 'count them as open again');
  examples(command, 'dismiss 7abc13e9', 'dismiss my-list --task 2', 'dismiss my-list --undo');
  command.action(async (patterns: string[], flags: SelectorFlags & { task?: string; undo?: boolean }) => {
    requireSelector(patterns, flags);
    const ctx = await cli.context();
    const selection = exactSelectionOf(cli, patterns, flags);
    listsNamedBy(ctx, selection); // A name that is not there is refused before an archive is made.
    cli.forWriting(ctx);
    const tasks = await dismiss(ctx, selection, flags);
    await cli.result(
      () => ({ tasks }),
      (screen) => dismissedLines(screen, tasks, flags.undo ?? false),
    );
  });
};
