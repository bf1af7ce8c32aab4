import type { Command } from 'commander';
import type { Problem } from '../model/errors.ts';
import type { Line, Screen } from '../render/screen.ts';
import type { Cli } from './cli.ts';
import { EXIT } from './terminal.ts';

export interface ConfirmFlags {
  dryRun?: boolean;
  yes?: boolean;
}

export const withConfirmation = (command: Command): Command =>
  command.option('-n, --dry-run', 'print the plan, and change nothing').option('-y, --yes', 'do not ask');

export interface Proposal {
  plan(screen: Screen): readonly Line[];
  /** What to say where the plan holds no change. Unset where it does. */
  nothingToDo: string | undefined;
  /** The question, or a dialogue of one's own. */
  question: string | (() => Promise<boolean>);
  apply(): Promise<(screen: Screen) => readonly Line[]>;
  /** Called once, last. */
  json(): object;
  problems?(): readonly Problem[];
}

/** Shows a plan, and carries it out if the user has said yes or now does. Says whether it did. */
export async function propose(cli: Cli, { dryRun, yes }: ConfirmFlags, proposal: Proposal): Promise<boolean> {
  const { nothingToDo, question } = proposal;
  const asking = !dryRun && !yes && nothingToDo === undefined;
  if (!cli.json || (asking && cli.interactive)) cli.say(proposal.plan(cli.screen));
  const ask = async () => (typeof question === 'string' ? (await cli.ask(`${question} [y/N]`)) === 'y' : question());
  const applied = !dryRun && nothingToDo === undefined && (yes || (cli.interactive && (await ask()))) === true;
  let closing: (screen: Screen) => readonly Line[] = () => [nothingToDo ?? 'This was a dry run: nothing was changed.'];
  if (applied) closing = await proposal.apply();
  else if (asking) {
    process.exitCode = EXIT.failed;
    closing = () => [];
    cli.warn([
      cli.interactive
        ? 'Nothing was changed.'
        : 'Nothing was changed: there is no terminal to ask on. Add --yes to go ahead.',
    ]);
  }
  await cli.result(() => ({ applied, ...proposal.json() }), closing);
  cli.problems(proposal.problems?.() ?? []);
  return applied;
}
