import { planUndo, undo } from '../../jobs/retention/undo.ts';
import { undoJson, undoneLines, undoPlanLines } from '../../render/undo.ts';
import type { Define } from '../cli.ts';
import type { ConfirmFlags } from '../confirm.ts';
import { propose, withConfirmation } from '../confirm.ts';
import { examples, wholeNumber } from '../options.ts';

export const define: Define = (command, cli) => {
  withConfirmation(command.description('put back all that the last purge or pass removed')).argument(
    '[run]',
    'the number of another run, as "report" shows it',
    wholeNumber,
  );
  examples(command, 'undo', 'undo 12 --dry-run').action(async (run: number | undefined, flags: ConfirmFlags) => {
    const ctx = await cli.context();
    const plan = planUndo(ctx, run);
    let result = plan;
    await propose(cli, flags, {
      plan: (screen) => undoPlanLines(screen, plan),
      nothingToDo: plan.lists.length + plan.todoFiles.length > 0 ? undefined : 'Nothing to put back.',
      question: 'Put them back?',
      async apply() {
        cli.forWriting(ctx);
        result = await undo(ctx, plan);
        return (screen) => undoneLines(screen, plan, result);
      },
      json: () => undoJson(result),
      problems: () => result.problems,
    });
  });
};
