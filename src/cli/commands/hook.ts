import type { Define } from '../cli.ts';
import { examples } from '../options.ts';
import { runHook } from '../run-hook.ts';

export const define: Define = (command, cli) => {
  examples(command.description("the plugin's entry point; it always exits 0 and prints nothing"), 'hook < event.json')
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => runHook(cli.flags));
};
