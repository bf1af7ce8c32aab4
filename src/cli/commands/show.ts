import { currentList } from '../../jobs/inventory/current-list.ts';
import { knownNames } from '../../jobs/inventory/selection.ts';
import { show } from '../../jobs/queries/show.ts';
import { MAX_NESTING } from '../../model/json.ts';
import { asData } from '../../render/screen.ts';
import { showJson, showLines } from '../../render/show.ts';
import type { Define } from '../cli.ts';
import { examples } from '../options.ts';

export const define: Define = (command, cli) => {
  command
    .description("show a list's tasks, wiped ones too")
    .argument('<list>', 'a name or a unique prefix; NAME@2 for a given generation; "current" for the list in use')
    .option('--history', 'also show every change');
  examples(command, 'show 7abc13e9', 'show current', 'show my-list@1 --history');
  command.action(async (text: string, flags: { history?: boolean }) => {
    const ctx = await cli.context();
    const isCurrent = text === 'current' && !knownNames(ctx).has(text);
    const name = isCurrent ? currentList(ctx, cli.shell) : text;
    if (isCurrent && !knownNames(ctx).has(name)) {
      return cli.result(
        () => ({ name, tasks: [] }),
        () => [`The current list is ${name}. It has no task yet.`],
      );
    }
    const list = show(ctx, name, flags.history);
    await cli.result(
      () => showJson(cli.screen, list),
      (screen) => asData(screen, showLines(screen, list)),
    );
    const kept = list.fate?.removal === 'delete' ? '' : ' The archive keeps it as it is.';
    for (const file of list.unparsed)
      cli.warn([`${file} is not a task in valid JSON, or nests over ${MAX_NESTING} levels deep.${kept}`]);
  });
};
