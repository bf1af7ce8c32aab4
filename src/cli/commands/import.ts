import { listBackups } from '../../jobs/backup/backups.ts';
import { archiveAt, importArchive, planImport } from '../../jobs/upkeep/import.ts';
import { addsOrErases, importJson, importLines } from '../../render/upkeep.ts';
import type { Define } from '../cli.ts';
import type { ConfirmFlags } from '../confirm.ts';
import { propose, withConfirmation } from '../confirm.ts';
import { examples } from '../options.ts';

export const define: Define = (command, cli) => {
  withConfirmation(
    command.description("merge a backup, an export or another machine's archive into this one"),
  ).argument('<path>', 'an archive of any format, or the data directory that holds one');
  examples(command, 'import backup.db', 'import laptop.db --dry-run').action(
    async (given: string, flags: ConfirmFlags) => {
      const ctx = await cli.context();
      const file = archiveAt(ctx, cli.path(given));
      // Where nobody is to be asked, there is no need to rehearse it.
      const plan = flags.yes && !flags.dryRun ? undefined : planImport(ctx, file);
      let result = plan;
      await propose(cli, flags, {
        plan: (screen) => (plan ? importLines(screen, plan, false) : []),
        nothingToDo:
          plan && !addsOrErases(plan) && !listBackups(ctx).unheld.includes(file)
            ? 'The archive has all of it already.'
            : undefined,
        question: 'Import?',
        async apply() {
          cli.forWriting(ctx);
          const done = await importArchive(ctx, file);
          result = done;
          return (screen) => importLines(screen, done, true).slice(0, flags.yes ? undefined : 2);
        },
        json: () => (result ? importJson(result) : {}),
        problems: () => result?.problems ?? [],
      });
    },
  );
};
