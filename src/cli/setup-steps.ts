import { enablesTaskTools, TASK_TOOLS_SWITCH, userSettingsFile } from '../claude/settings.ts';
import { setValue } from '../config/write.ts';
import { catchUp } from '../jobs/capture/catch-up.ts';
import type { Context } from '../jobs/context.ts';
import { checkCapturers, checkPlugin } from '../jobs/health/capturers.ts';
import { policyOf } from '../jobs/retention/policy-in-force.ts';
import { planPurge } from '../jobs/retention/purge.ts';
import { count } from '../model/numbers.ts';
import { changesAnything } from '../model/plan.ts';
import { capturedLines } from '../render/capture.ts';
import { planLines } from '../render/purge.ts';
import { installedLines, pluginInstalledLines } from '../render/service.ts';
import { Plugin } from '../service/plugin.ts';
import { Service } from '../service/service.ts';
import type { Cli } from './cli.ts';
import { migrationProposal } from './commands/migrate.ts';
import { recoveryProposal } from './commands/recover.ts';
import type { Proposal } from './confirm.ts';
import { installService } from './install-service.ts';

/** One that `needsConsent` is taken only on a typed yes. */
type Step = Omit<Proposal, 'json'> & { needsConsent?: boolean };

export const STEPS = ['archive', 'recover', 'migrate', 'service', 'plugin', 'tools'] as const;

export function stepsFor(
  cli: Cli,
  ctx: Context,
  yes: boolean,
): Record<(typeof STEPS)[number], () => Step | Promise<Step>> {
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
