import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { Failure, messageOf } from '../model/errors.ts';
import { shellCommand } from '../model/shell.ts';
import { render } from '../render/screen.ts';
import { isBug } from '../system/crash.ts';
import type { Define } from './cli.ts';
import { Cli } from './cli.ts';
import { examples } from './options.ts';
import { EXIT } from './terminal.ts';

type Loaders = Record<string, () => Promise<{ define: Define }>>;

const HIDDEN = 'For the plugin';

/** By heading in the help. Each is loaded only when it is named, since start-up is most of the time on a real directory. */
const GROUPS: Record<string, Loaders> = {
  Everyday: {
    status: () => import('./commands/status.ts'),
    list: () => import('./commands/list.ts'),
    show: () => import('./commands/show.ts'),
    search: () => import('./commands/search.ts'),
    resume: () => import('./commands/resume.ts'),
    dismiss: () => import('./commands/dismiss.ts'),
    restore: () => import('./commands/restore.ts'),
    report: () => import('./commands/report.ts'),
  },
  Retention: {
    purge: () => import('./commands/purge.ts'),
    undo: () => import('./commands/undo.ts'),
    pin: () => import('./commands/pin.ts'),
    unpin: () => import('./commands/unpin.ts'),
    assign: () => import('./commands/assign.ts'),
    migrate: () => import('./commands/migrate.ts'),
  },
  'The archive': {
    archive: () => import('./commands/archive.ts'),
    recover: () => import('./commands/recover.ts'),
    forget: () => import('./commands/forget.ts'),
    import: () => import('./commands/import.ts'),
    export: () => import('./commands/export.ts'),
  },
  'Setting up': {
    setup: () => import('./commands/setup.ts'),
    doctor: () => import('./commands/doctor.ts'),
    service: () => import('./commands/service.ts'),
    plugin: () => import('./commands/plugin.ts'),
    daemon: () => import('./commands/daemon.ts'),
    config: () => import('./commands/config.ts'),
  },
  [HIDDEN]: {
    hook: () => import('./commands/hook.ts'),
    'session-start': () => import('./commands/session-start.ts'),
  },
};

const withGlobals = (command: Command) =>
  command
    .option('--claude-dir <dir>', 'the Claude directory (default: $CLAUDE_CONFIG_DIR, or ~/.claude)')
    .option('--data-dir <dir>', 'where the archive is kept (default: $TASKKEEPER_DATA_DIR, or your data folder)')
    .option('--config <file>', 'the config file (default: $TASKKEEPER_CONFIG, or in your config folder)')
    .option('--json', 'print one JSON document');

async function build(cli: Cli, args: readonly string[]): Promise<{ program: Command; args: string[] }> {
  const program = withGlobals(new Command('taskkeeper'))
    .description("Keeps Claude Code's task lists: archives them before they are wiped, and expires them on your terms.")
    .version(version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({
      outputError: (text, write) => write(render({ ...cli.screen, width: Infinity }, text.trimEnd().split('\n'))),
    });
  examples(program, 'setup', 'purge --dry-run', 'search --status completed --since 7d --project .');
  const { operands, unknown } = program.parseOptions([...args]);
  const { json = false, ...flags } = program.opts();
  const named = program.options.flatMap((option) =>
    flags[option.attributeName()] ? [`${option.long}`, flags[option.attributeName()]] : [],
  );
  Object.assign(cli, { json, flags, program: shellCommand('taskkeeper', ...named) });
  const bare = operands.length + unknown.length === 0;
  const [name = ''] = bare ? ['status'] : operands;
  const known = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, name));
  for (const [group, commands] of Object.entries(GROUPS)) {
    for (const [each, load] of Object.entries(commands)) {
      if (!known || each === name)
        (await load()).define(program.command(each, { hidden: group === HIDDEN }).helpGroup(`${group}:`), cli);
    }
  }
  program.commandsGroup('Setting up:').helpCommand(true);
  if (!known) await (await import('./completion.ts')).addCompletion(program, cli, args);
  return { program, args: bare ? [...args, name] : [...args] };
}

/** Every command, for the man page. */
export const wholeProgram = async (): Promise<Command> => (await build(new Cli(), ['--help'])).program;

/** The one place where an error becomes words and an exit code. */
async function fail(cli: Cli, error: unknown): Promise<void> {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
    if (cli.json && error.exitCode !== 0) await cli.printJson({ error: error.message });
    return;
  }
  process.exitCode = error instanceof Failure ? EXIT[error.kind] : EXIT.failed;
  const stack = isBug(error) ? (error.stack?.split('\n').slice(1) ?? []) : [];
  cli.error(messageOf(error), stack);
  if (cli.json) await cli.printJson({ error: messageOf(error) });
}

export async function run(given: readonly string[]): Promise<void> {
  const cli = new Cli();
  try {
    if (process.platform === 'win32')
      throw new Failure('taskkeeper runs on Linux and macOS, and not on Windows: use it under WSL.');
    const { program, args } = await build(cli, given);
    await program.parseAsync(args, { from: 'user' });
    if (cli.hasWritten) await (await import('./update-installed.ts')).updateInstalled(cli);
  } catch (error) {
    await fail(cli, error);
  } finally {
    cli.close();
  }
}
