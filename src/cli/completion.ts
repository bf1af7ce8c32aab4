import type { Command } from 'commander';
import { DEFAULTS } from '../config/defaults.ts';
import { knownNames } from '../jobs/inventory/selection.ts';
import type { Cli } from './cli.ts';
import { examples } from './options.ts';

/** Adds `completion SHELL`, which prints a script, and the hidden `complete`, which that script calls. */
export async function addCompletion(program: Command, cli: Cli, args: readonly string[]): Promise<void> {
  const { default: tab } = await import('@bomb.sh/tab/commander');
  const completions = tab(program, { completionCommandName: 'completion' });
  const script = program.commands.find((command) => command.name() === 'completion') as Command;
  examples(
    script.description('print the completion script for a shell'),
    'completion fish > ~/.config/fish/completions/taskkeeper.fish',
  );

  let names: string[] = [];
  program.hook('preAction', async (_program, command) => {
    if (command.name() !== 'complete') return;
    // The words that are being completed may choose another Claude directory.
    const given = (flag: string) => (args.slice(0, -1).includes(flag) && args[args.indexOf(flag) + 1]) || undefined;
    cli.flags = { claudeDir: given('--claude-dir'), dataDir: given('--data-dir') };
    // Only names that no shell would act on.
    names = await cli.context({ config: DEFAULTS }).then(
      (ctx) => [...knownNames(ctx)].filter((name) => /^\w[\w.@-]*$/.test(name)),
      () => [],
    );
  });
  const listNames = (complete: (value: string, description: string) => void) => {
    for (const name of names) complete(name, '');
  };
  for (const command of completions.commands.values()) {
    for (const argument of command.arguments.values())
      if (argument.name.startsWith('list')) argument.handler = listNames;
    const into = command.options.get('into');
    if (into) into.handler = listNames;
  }
}
