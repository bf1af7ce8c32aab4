import type { Context } from '../../jobs/context.ts';
import { policyOf } from '../../jobs/retention/policy-in-force.ts';
import { migrate } from '../../jobs/todos/migrate.ts';
import { changesAnything, planMigration } from '../../jobs/todos/migration-plan.ts';
import { migratedLines, migrationJson, migrationLines } from '../../render/migrate.ts';
import type { Cli, Define } from '../cli.ts';
import { type ConfirmFlags, type Proposal, propose, withConfirmation } from '../confirm.ts';
import { examples } from '../options.ts';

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
    if (!cli.hasNothingYet(ctx)) await propose(cli, flags, migrationProposal(cli, ctx));
  });
};
