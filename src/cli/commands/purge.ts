import { Option } from 'commander';
import type { Context } from '../../jobs/context.ts';
import { finishInterrupted, hasInterruptedWork } from '../../jobs/retention/crash-recovery.ts';
import { policyOf } from '../../jobs/retention/policy-in-force.ts';
import { applyPurge, type DiskPlan, isEmptyPlan, type PurgeRequest, planPurge } from '../../jobs/retention/purge.ts';
import { Failure } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import { keep, removes } from '../../model/plan.ts';
import { problemsIn } from '../../model/reasons.ts';
import { shellCommand } from '../../model/shell.ts';
import { keepPointerTargets } from '../../policy/plan.ts';
import { decisionLines, outcomeLines, planJson, planLines } from '../../render/purge.ts';
import { command as toRun } from '../../render/screen.ts';
import type { Cli, Define } from '../cli.ts';
import { type ConfirmFlags, propose, withConfirmation } from '../confirm.ts';
import { duration, examples, type SelectorFlags, selectionOf, withSelectors } from '../options.ts';

interface Flags extends SelectorFlags, ConfirmFlags {
  olderThan?: number;
  interactive?: boolean;
  delete?: boolean;
  save?: string;
  plan?: string;
  verbose?: boolean;
}

/** Asks about each list in turn, and keeps those that are declined. Says whether anything is left to do. */
async function askEach(cli: Cli, plan: DiskPlan): Promise<boolean> {
  let answer = '';
  for (const decision of plan.decisions.filter(removes)) {
    if (answer !== 'a' && answer !== 'q') {
      cli.say(decisionLines(cli.screen, decision));
      answer = await cli.ask(
        `${decision.action === 'delete' ? 'Delete, with no copy' : 'Archive and remove'}? [y]es, [N]o, [a]ll the rest, [q]uit`,
      );
    }
    if (answer !== 'y' && answer !== 'a') Object.assign(decision, keep(decision.list, { code: 'declined' }));
  }
  keepPointerTargets(plan.decisions);
  const { erasure } = plan;
  if (erasure) {
    const onDisk = new Set(plan.decisions.map(({ list }) => list.name));
    const more = erasure.project || erasure.generations.some(({ name }) => !onDisk.has(name));
    if (
      more &&
      (answer === 'q' || (await cli.ask('Also erase what the plan shows of lists that are not on disk? [y/N]')) !== 'y')
    ) {
      plan.erasure = {
        generations: erasure.generations.filter(({ name }) => onDisk.has(name)),
        todoFiles: [],
        left: [],
      };
    } else if (more) return true;
  }
  return plan.decisions.some(removes);
}

async function requestOf(cli: Cli, ctx: Context, patterns: string[], flags: Flags): Promise<PurgeRequest> {
  if (flags.plan === undefined)
    return { ...selectionOf(cli, patterns, flags), olderThan: flags.olderThan, delete: flags.delete };
  if (patterns.length > 0) throw new Failure('--plan takes its lists from the file, so name none.', 'usage');
  return (await import('../../jobs/retention/saved-plan.ts')).loadPlan(ctx, cli.path(flags.plan));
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
    policyOf(ctx); // Invalid settings stop the command before it touches anything.
    if (!dryRun && (flags.yes || cli.interactive) && hasInterruptedWork(ctx)) {
      cli.forWriting(ctx);
      cli.problems(await finishInterrupted(ctx));
    }
    const plan = planPurge(ctx, request);
    if (flags.save !== undefined)
      (await import('../../jobs/retention/saved-plan.ts')).savePlan(ctx, plan, cli.path(flags.save));
    const going = plan.decisions.filter(removes).length;
    await propose(
      cli,
      { ...flags, dryRun },
      {
        plan: (screen) => planLines(screen, ctx.claudeDir, plan, flags.verbose ?? false),
        nothingToDo: isEmptyPlan(plan) ? 'Nothing to purge.' : undefined,
        question: flags.interactive
          ? () => askEach(cli, plan)
          : going > 0
            ? `Purge ${count(going, 'list')}?`
            : 'Erase?',
        async apply() {
          const planned = plan.decisions.filter(removes);
          cli.forWriting(ctx);
          await applyPurge(ctx, plan);
          return (screen) => outcomeLines(screen, plan, planned);
        },
        json: () => planJson(plan),
        problems: () => [...plan.problems, ...problemsIn(plan.decisions)],
      },
    );
    if (flags.save !== undefined && !cli.json)
      cli.say([toRun('Saved. Carry it out with: ', shellCommand('taskkeeper', 'purge', '--plan', flags.save))]);
  });
};
