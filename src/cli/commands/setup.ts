import { Option } from 'commander';
import { enablesTaskTools, TASK_TOOLS_SWITCH, userSettingsFile } from '../../claude/settings.ts';
import { transcriptPaths } from '../../claude/transcript-files.ts';
import { setValue } from '../../config/write.ts';
import { catchUp } from '../../jobs/capture/catch-up.ts';
import type { Context } from '../../jobs/context.ts';
import { checkCapturers, checkPlugin } from '../../jobs/health/capturers.ts';
import { checkProtection } from '../../jobs/health/protection.ts';
import { readStatus } from '../../jobs/queries/status.ts';
import { policyOf } from '../../jobs/retention/policy-in-force.ts';
import { planPurge } from '../../jobs/retention/purge.ts';
import { Failure, problemWith } from '../../model/errors.ts';
import { isProtected } from '../../model/health.ts';
import { count } from '../../model/numbers.ts';
import { changesAnything } from '../../model/plan.ts';
import { capturedLines } from '../../render/capture.ts';
import { planLines } from '../../render/purge.ts';
import { heading } from '../../render/screen.ts';
import { installedLines, pluginInstalledLines } from '../../render/service.ts';
import { foundLines, setupDoneLines } from '../../render/setup.ts';
import { Plugin } from '../../service/plugin.ts';
import { Service } from '../../service/service.ts';
import type { Cli, Define } from '../cli.ts';
import type { Proposal } from '../confirm.ts';
import { installService } from '../install-service.ts';
import { examples } from '../options.ts';
import { EXIT } from '../terminal.ts';
import { migrationProposal } from './migrate.ts';
import { recoveryProposal } from './recover.ts';

/** One that `needsConsent` is taken only on a typed yes. */
type Step = Omit<Proposal, 'json'> & { needsConsent?: boolean };
const STEPS = ['archive', 'recover', 'migrate', 'service', 'plugin', 'tools'] as const;

function stepsFor(cli: Cli, ctx: Context, yes: boolean): Record<(typeof STEPS)[number], () => Step | Promise<Step>> {
  return {
    archive: () => ({
      plan: () => ['Copies every list into the archive. It removes nothing.'],
      nothingToDo: undefined,
      question: 'Archive now?',
      async apply() {
        cli.forWriting(ctx);
        const captured = await catchUp(ctx);
        cli.problems(captured.problems);
        return (screen) => capturedLines(screen, captured, ctx.archive.file);
      },
    }),
    recover: () => recoveryProposal(cli, ctx, { yes }),
    migrate: () => migrationProposal(cli, ctx),
    service() {
      const service = new Service(cli.installation);
      const working = service.installed && checkCapturers(ctx).state === 'working';
      const { period } = policyOf(ctx);
      return {
        plan(screen) {
          const due = planPurge(ctx);
          return [
            `Runs a daemon that copies each task as it is written. It also archives and removes the lists that expire (${count(period.days, 'idle day')}).`,
            ...(changesAnything(due)
              ? [
                  'Its first pass, which starts at once, has this to do:',
                  '',
                  ...planLines(screen, ctx.claudeDir, period, due, false),
                  '',
                ]
              : ['Nothing has expired yet.']),
          ];
        },
        nothingToDo: working ? 'It is installed and running.' : service.obstacle(),
        question: `Install the ${service.platform} user service?`,
        async apply() {
          const pid = await installService(cli, ctx, service);
          return (screen) => installedLines(screen, service, pid);
        },
      };
    },
    plugin() {
      const plugin = new Plugin(cli.installation);
      return {
        plan: () => [
          'Adds a hook to Claude Code that tells taskkeeper which list a session uses, and captures it even with the daemon down.',
        ],
        nothingToDo: plugin.installed && !checkPlugin(ctx)?.problem ? 'It is installed.' : plugin.obstacle(),
        question: 'Install the plugin?',
        async apply() {
          cli.forWriting(ctx);
          plugin.install();
          return pluginInstalledLines;
        },
      };
    },
    tools: () => ({
      plan: () => [
        `Newer models have no task tools unless ${TASK_TOOLS_SWITCH} is set, and then make no tasks. This sets it in Claude Code's settings. The tools take some context in every session, so --yes leaves this out.`,
      ],
      nothingToDo: enablesTaskTools(ctx) ? 'The task tools are on.' : undefined,
      question: 'Turn on the task tools?',
      needsConsent: true,
      async apply() {
        setValue(ctx.sys.fs, userSettingsFile(ctx), ['env', TASK_TOOLS_SWITCH], '1');
        return () => ['The task tools are on, from the next session.'];
      },
    }),
  };
}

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
