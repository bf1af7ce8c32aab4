import type { Context } from '../../jobs/context.ts';
import { migrate } from '../../jobs/migrate.ts';
import { changesAnything, planMigration } from '../../jobs/migration-plan.ts';
import { policyOf } from '../../jobs/policy.ts';
import { migratedLines, migrationJson, migrationLines } from '../../report/migrate.ts';
import type { Cli } from '../cli.ts';
import { type ConfirmFlags, type Proposal, propose, withConfirmation } from '../confirm.ts';
import { examples } from '../options.ts';
import type { Define } from '../program.ts';

export function migrationProposal(cli: Cli, ctx: Context): Proposal {
  const plan = planMigration(ctx, policyOf(ctx));
  return {
    plan: (screen) => migrationLines(screen, ctx.claudeDir, plan),
    nothingToDo: plan.files.some(changesAnything) ? undefined : 'Nothing to migrate.',
    question: 'Migrate?',
    async apply() {
      cli.forWriting(ctx);
      await migrate(ctx, plan);
      return () => migratedLines(plan);
    },
    json: () => migrationJson(plan),
    problems: () => plan.problems,
  };
}

export const define: Define = (command, cli) => {
  withConfirmation(command.description('archive the legacy todos/ folder, convert it to task lists, and clear it'));
  examples(command, 'migrate --dry-run').action(async (flags: ConfirmFlags) => {
    const ctx = await cli.context();
    if (!cli.nothingYet(ctx)) await propose(cli, flags, migrationProposal(cli, ctx));
  });
};
