import type { Define } from '../cli.ts';
import { examples } from '../options.ts';
import { runSessionStart } from '../run-session-start.ts';

export const define: Define = (command, cli) => {
  examples(
    command.description("the plugin's entry point at the start of a session; it always exits 0"),
    'session-start < event.json',
  )
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => runSessionStart(cli.flags));
};
