import { Option } from 'commander';
import type { Context } from '../../jobs/context.ts';
import { carryOut } from '../../jobs/retention/apply-plan.ts';
import { policyOf } from '../../jobs/retention/policy-in-force.ts';
import { type PurgeRequest, planPurge } from '../../jobs/retention/purge.ts';
import { Failure } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import { problemsIn } from '../../model/outcome.ts';
import type { Outcome } from '../../model/plan.ts';
import { changesAnything, goes } from '../../model/plan.ts';
import { shellCommand } from '../../model/shell.ts';
import { outcomeLines, planJson, planLines } from '../../render/purge.ts';
import { command as toRun } from '../../render/screen.ts';
import { askEach } from '../ask-each.ts';
import type { Cli, Define } from '../cli.ts';
import { type ConfirmFlags, propose, withConfirmation } from '../confirm.ts';
import { finishBeforePlanning } from '../finish-interrupted.ts';
import { duration, exactSelectionOf, examples, type SelectorFlags, withSelectors } from '../options.ts';
import { outputPath } from '../output-file.ts';

interface Flags extends SelectorFlags, ConfirmFlags {
  olderThan?: number;
  interactive?: boolean;
  delete?: boolean;
  save?: string;
  plan?: string;
  verbose?: boolean;
}

async function requestOf(cli: Cli, ctx: Context, patterns: string[], flags: Flags): Promise<PurgeRequest> {
  if (flags.plan === undefined)
    return { ...exactSelectionOf(cli, patterns, flags), olderThan: flags.olderThan, delete: flags.delete };
  if (patterns.length > 0) throw new Failure('--plan takes its lists from the file, so name none.', 'usage');
  return { saved: (await import('../../jobs/retention/saved-plan.ts')).loadPlan(ctx, cli.path(flags.plan)) };
}

export const define: Define = (command, cli) => {
  withConfirmation(withSelectors(command.description('show what has expired, ask, then archive and remove it')))
    .option('--older-than <duration>', 'choose by this age, and not by the policy', duration)
    .addOption(new Option('-i, --interactive', 'ask about each list').conflicts(['yes', 'dryRun']))
    .option('--delete', 'keep no copy, and erase the copies that the archive has')
    .addOption(
      new Option('--save <file>', 'write the plan to a file, and change nothing').conflicts([
        'plan',
        'yes',
        'interactive',
      ]),
    )
    .addOption(
      new Option('--plan <file>', 'carry out a saved plan, and never more').conflicts([
        'project',
        'state',
        'kind',
        'olderThan',
        'delete',
      ]),
    )
    .option('-v, --verbose', 'name every list');
  examples(
    command,
    'purge --dry-run',
    'purge --older-than 14d --state finished',
    'purge --project ~/code/app --older-than 0d --delete',
  );
  command.action(async (patterns: string[], flags: Flags) => {
    const ctx = await cli.context();
    if (cli.hasNothingYet(ctx)) return;
    const dryRun = flags.dryRun || flags.save !== undefined;
    const request = await requestOf(cli, ctx, patterns, flags);
    const saveTo = flags.save === undefined ? undefined : outputPath(cli, flags.save);
    const { period } = policyOf(ctx);
    await finishBeforePlanning(cli, ctx, { ...flags, dryRun });
    const planned = planPurge(ctx, request);
    if (saveTo) (await import('../../jobs/retention/saved-plan.ts')).savePlan(ctx, planned, saveTo);
    let chosen = planned;
    let outcome: Outcome | undefined;
    const going = planned.lists.filter(goes).length;
    const askAboutEach = async () => {
      chosen = await askEach(cli, planned);
      return changesAnything(chosen);
    };
    await propose(
      cli,
      { ...flags, dryRun },
      {
        plan: (screen) => planLines(screen, ctx.claudeDir, period, planned, flags.verbose ?? false),
        nothingToDo: changesAnything(planned) ? undefined : 'Nothing to purge.',
        question: flags.interactive ? askAboutEach : going > 0 ? `Purge ${count(going, 'list')}?` : 'Erase?',
        async apply() {
          cli.forWriting(ctx);
          const done = await carryOut(ctx, 'purge', chosen);
          outcome = done;
          return (screen) => outcomeLines(screen, chosen, done);
        },
        json: () => planJson(period, outcome ?? chosen),
        problems: () => problemsIn(outcome ?? chosen),
      },
    );
    if (flags.save !== undefined && !cli.json)
      cli.say([toRun('Saved. Carry it out with: ', shellCommand('taskkeeper', 'purge', '--plan', flags.save))]);
  });
};
