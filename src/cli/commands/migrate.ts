import type { Context } from '../../jobs/context.ts';
import { carryOut } from '../../jobs/retention/apply-plan.ts';
import { planMigration } from '../../jobs/todos/migrate.ts';
import { problemsIn } from '../../model/outcome.ts';
import { changesAnything } from '../../model/plan.ts';
import { migratedLines, migrationJson, migrationLines } from '../../render/migrate.ts';
import type { Cli, Define } from '../cli.ts';
import { type ConfirmFlags, type Proposal, propose, withConfirmation } from '../confirm.ts';
import { examples } from '../options.ts';

export function migrationProposal(cli: Cli, ctx: Context): Proposal {
  const plan = planMigration(ctx);
  let outcome = plan;
  return {
    plan: (screen) => migrationLines(screen, ctx.claudeDir, plan),
    nothingToDo: changesAnything(plan) ? undefined : 'Nothing to migrate.',
    question: 'Migrate?',
    async apply() {
      cli.forWriting(ctx);
      outcome = await carryOut(ctx, 'migrate', plan);
      return () => migratedLines(outcome);
    },
    json: () => migrationJson(outcome),
    problems: () => problemsIn(outcome),
  };
}

export const define: Define = (command, cli) => {
  withConfirmation(command.description('archive the legacy todos/ folder, convert it to task lists, and clear it'));
  examples(command, 'migrate --dry-run').action(async (flags: ConfirmFlags) => {
    const ctx = await cli.context();
    if (!cli.hasNothingYet(ctx)) await propose(cli, flags, migrationProposal(cli, ctx));
  });
};
