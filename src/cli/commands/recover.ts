import { refuseIfBehindBackups } from '../../jobs/backup/backups.ts';
import type { Context } from '../../jobs/context.ts';
import { previewRecovery, recover } from '../../jobs/recover/recover.ts';
import { type ReplayOptions, replayTranscripts } from '../../jobs/recover/replay-transcripts.ts';
import { count } from '../../model/numbers.ts';
import { recoveryLines } from '../../render/recover.ts';
import type { Cli, Define } from '../cli.ts';
import { type ConfirmFlags, type Proposal, propose, withConfirmation } from '../confirm.ts';
import { examples, newListName } from '../options.ts';

/** Recovery only adds to the archive, so where nobody is to be asked there is no need to rehearse it. */
export async function recoveryProposal(
  cli: Cli,
  ctx: Context,
  { yes, dryRun }: ConfirmFlags,
  options?: ReplayOptions,
): Promise<Proposal> {
  refuseIfBehindBackups(ctx);
  const replayed = await replayTranscripts(ctx, options);
  const preview = yes && !dryRun ? undefined : previewRecovery(ctx, replayed);
  let result = preview;
  return {
    plan: (screen) => (preview ? recoveryLines(screen, preview, false) : []),
    nothingToDo: preview && preview.tasks + preview.revised === 0 ? 'Nothing to recover.' : undefined,
    question: preview?.tasks ? `Add ${count(preview.tasks, 'task')} to the archive?` : 'Update the archive?',
    async apply() {
      cli.forWriting(ctx);
      const done = await recover(ctx, replayed);
      result = done;
      return (screen) => recoveryLines(screen, done, true).slice(0, preview ? 1 : undefined);
    },
    json: () => ({ ...result }),
    problems: () => (result ?? replayed).problems,
  };
}

export const define: Define = (command, cli) => {
  withConfirmation(command.description('rebuild wiped tasks from transcripts, into the archive'))
    .argument('[sessions...]', 'session ids or unique prefixes (default: all)')
    .option('--as <name>', 'the named list that those sessions shared', newListName);
  examples(command, 'recover', 'recover 7abc13e9 cb148ebb --as my-list');
  command.action(async (sessions: string[], flags: ConfirmFlags & { as?: string }) => {
    const ctx = await cli.context();
    if (!cli.hasNothingYet(ctx))
      await propose(cli, flags, await recoveryProposal(cli, ctx, flags, { sessions, as: flags.as }));
  });
};
