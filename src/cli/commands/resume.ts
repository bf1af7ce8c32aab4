import { findCurrent } from '../../jobs/inventory/current-list.ts';
import { resume, strandedToOpen } from '../../jobs/restore/resume.ts';
import type { Opening } from '../../model/restore.ts';
import { openCommand } from '../../render/restore.ts';
import { resumedLines, strandedJson, strandedLines } from '../../render/resume.ts';
import type { Define } from '../cli.ts';
import { examples } from '../options.ts';

export const define: Define = (command, cli) => {
  command
    .description("carry the open tasks that an earlier session left into the current session's list")
    .argument('[list]', "a name or a unique prefix (default: that of the session before, or this project's latest)");
  examples(command, 'resume', 'resume 7abc13e9').action(async (text: string | undefined) => {
    const ctx = await cli.context();
    if (cli.hasNothingYet(ctx)) return;
    const current = findCurrent(ctx, cli.shell);
    if (!current) {
      const lists = strandedToOpen(ctx, cli.shell.cwd, text);
      const commandFor = (opening: Opening) => openCommand(opening, ctx.paths);
      return cli.result(
        () => ({
          tasks: [],
          stranded: lists.map((one) => ({ ...strandedJson(one), command: commandFor(one.opening) })),
        }),
        (screen) => strandedLines(screen, lists, commandFor),
      );
    }
    cli.forWriting(ctx);
    const resumed = await resume(ctx, current, cli.shell.cwd, text);
    await cli.result(
      () => ({
        list: resumed.list,
        from: resumed.from?.name,
        tasks: resumed.tasks,
        stranded: resumed.others.map(strandedJson),
      }),
      (screen) => resumedLines(screen, resumed),
    );
  });
};
