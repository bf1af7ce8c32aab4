import { Option } from 'commander';
import { transcriptPaths } from '../../claude/transcript-files.ts';
import { setValue } from '../../config/write.ts';
import type { Context } from '../../jobs/context.ts';
import { checkProtection } from '../../jobs/health/protection.ts';
import { readStatus } from '../../jobs/queries/status.ts';
import { policyOf } from '../../jobs/retention/policy-in-force.ts';
import { Failure, problemWith } from '../../model/errors.ts';
import { isProtected } from '../../model/health.ts';
import { count } from '../../model/numbers.ts';
import { heading } from '../../render/screen.ts';
import { foundLines, setupDoneLines } from '../../render/setup.ts';
import type { Cli, Define } from '../cli.ts';
import { examples } from '../options.ts';
import { STEPS, stepsFor } from '../setup-steps.ts';
import { EXIT } from '../terminal.ts';

/** An administrator's period binds `tasks/`. The archive is the user's own copy, so only the user can bind it. */
async function offerCeiling(cli: Cli, ctx: Context, yes: boolean): Promise<void> {
  const { ceilingDays } = policyOf(ctx).period;
  if (ceilingDays === undefined || ctx.config.archive.keepDays !== undefined) return;
  cli.say([
    '',
    `An administrator keeps task lists for ${count(ceilingDays, 'day')} at most. The archive keeps them for ever, unless archive.keepDays is set.`,
  ]);
  if (yes) {
    throw new Failure(
      `Nothing was changed. Say how long copies may be kept: set archive.keepDays in ${ctx.paths.configFile} to ${ceilingDays}, or to "forever", and run this again.`,
      'config',
    );
  }
  if ((await cli.ask(`Forget archived lists ${count(ceilingDays, 'day')} after they leave the disk? [y/N]`)) !== 'y')
    return;
  setValue(ctx.sys.fs, ctx.paths.configFile, ['archive', 'keepDays'], ceilingDays);
}

export const define: Define = (command, cli) => {
  command
    .description('protect your tasks, step by step: archive, recover, migrate, service, plugin, task tools')
    .option('-y, --yes', 'take every step that is possible here but the last, without asking')
    .addOption(new Option('--skip <steps...>', 'leave out these steps').choices(STEPS));
  examples(command, 'setup', 'setup --yes --skip plugin').action(
    async ({ yes = false, skip = [] }: { yes?: boolean; skip?: string[] }) => {
      const ctx = await cli.context();
      policyOf(ctx); // Invalid settings stop the command before its first step.
      cli.say(foundLines(cli.screen, readStatus(ctx), transcriptPaths(ctx, false).length));
      if (!yes && !cli.interactive)
        throw new Failure('Nothing was changed: there is no terminal to ask on. Add --yes to take every step.');
      await offerCeiling(cli, ctx, yes);
      const steps: Record<string, string> = {};
      for (const [index, [name, prepare]] of Object.entries(stepsFor(cli, ctx, yes)).entries()) {
        steps[name] = 'skipped';
        if (skip.includes(name) || ctx.signal?.aborted) continue;
        cli.say(['', heading(`Step ${index + 1} of ${STEPS.length}: ${name}`)]);
        try {
          const step = await prepare();
          cli.say(step.nothingToDo ? [step.nothingToDo] : step.plan(cli.screen));
          const byDefault = step.needsConsent ? 'n' : 'y';
          const question = `${step.question} ${step.needsConsent ? '[y/N]' : '[Y/n]'}`;
          const answer = step.nothingToDo ? 'n' : (!yes && (await cli.ask(question))) || byDefault;
          if (answer === 'q') {
            process.exitCode = EXIT.failed;
            break;
          }
          if (answer === 'y') {
            cli.say((await step.apply())(cli.screen));
            steps[name] = 'done';
          }
          cli.problems(step.problems?.() ?? []);
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          steps[name] = 'failed';
          cli.problems([problemWith(name, error)]);
        }
      }
      const protection = checkProtection(ctx);
      await cli.result(
        () => ({ steps, protected: isProtected(protection), capture: protection.state, archive: ctx.archive.file }),
        (screen) => setupDoneLines(screen, protection),
      );
    },
  );
};
