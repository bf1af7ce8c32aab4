import { show } from '../../jobs/queries/show.ts';
import { showJson, showLines } from '../../render/show.ts';
import type { Define } from '../cli.ts';
import { examples } from '../options.ts';

export const define: Define = (command, cli) => {
  command
    .description("show a list's tasks, wiped ones too")
    .argument('<list>', 'a name or a unique prefix; NAME@2 for a given generation')
    .option('--history', 'also show every change');
  examples(command, 'show 7abc13e9', 'show my-list@1 --history');
  command.action(async (text: string, flags: { history?: boolean }) => {
    const list = show(await cli.context(), text, flags.history);
    await cli.result(
      () => showJson(cli.screen, list),
      (screen) => showLines(screen, list),
    );
    for (const file of list.unparsed) cli.warn([`${file} is not a task in valid JSON. The archive keeps it as it is.`]);
  });
};
