import { Option } from 'commander';
import { targetList } from '../../jobs/inventory/current-list.ts';
import { chooseOne } from '../../jobs/inventory/selection.ts';
import { type RestoreOptions, restore } from '../../jobs/restore/restore.ts';
import { openCommand, restoredLines } from '../../render/restore.ts';
import type { Define } from '../cli.ts';
import { examples, newListName } from '../options.ts';

export const define: Define = (command, cli) => {
  command
    .description('put a list back from the archive; it never overwrites')
    .argument('<list>', 'a name or a unique prefix; NAME@2 for a given generation')
    .addOption(new Option('--as <name>', 'as a new list of this name').argParser(newListName).conflicts('into'))
    .option('--into <list>', 'add its tasks to another list, under new ids; "current" is the list in use')
    .option('--open', 'only the unfinished tasks, as pending and with no owner')
    .option('--deleted', 'also the tasks that were deleted from it');
  examples(command, 'restore 7abc13e9', 'restore my-list@1 --as my-old-list', 'restore 7abc13e9 --open --into current');
  command.action(async (text: string, flags: RestoreOptions) => {
    const ctx = await cli.context();
    chooseOne(ctx, text); // A name that is not there is refused before an archive is made.
    const into = flags.into === undefined ? undefined : targetList(ctx, flags.into, process.env, process.cwd());
    cli.forWriting(ctx);
    const restored = await restore(ctx, text, { ...flags, into });
    const open = openCommand(restored, ctx.paths.profile && ctx.claudeDir);
    await cli.result(
      () => ({ ...restored, command: open }),
      (screen) => restoredLines(screen, restored, open, { ...flags, into }),
    );
  });
};
