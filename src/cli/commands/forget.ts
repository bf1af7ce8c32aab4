import { Option } from 'commander';
import { isBlocked, planForget, planForgetTask } from '../../jobs/erasure/forget.ts';
import { carryOut } from '../../jobs/retention/apply-plan.ts';
import { Failure } from '../../model/errors.ts';
import { problemsIn } from '../../model/outcome.ts';
import { changesAnything } from '../../model/plan.ts';
import { erasureJson, forgetLines, forgottenLines } from '../../render/erasure.ts';
import type { Define } from '../cli.ts';
import { type ConfirmFlags, propose, withConfirmation } from '../confirm.ts';
import { finishBeforePlanning } from '../finish-interrupted.ts';
import {
  exactSelectionOf,
  examples,
  requireSelector,
  type SelectorFlags,
  wholeNumber,
  withSelectors,
} from '../options.ts';
import { EXIT } from '../terminal.ts';

export const define: Define = (command, cli) => {
  withConfirmation(withSelectors(command.description('erase lists, or one task, from the archive for good'))).addOption(
    new Option('--task <id>', 'only this task of one list')
      .argParser(wholeNumber)
      .conflicts(['project', 'state', 'kind']),
  );
  examples(command, 'forget my-old-list', 'forget my-list --task 3', 'forget --project ~/code/app');
  command.action(async (patterns: string[], flags: SelectorFlags & ConfirmFlags & { task?: number }) => {
    requireSelector(patterns, flags);
    const [first = '', second] = patterns;
    if (flags.task && second !== undefined) throw new Failure('--task takes one list.', 'usage');
    const ctx = await cli.context();
    await finishBeforePlanning(cli, ctx, flags);
    const plan = flags.task
      ? planForgetTask(ctx, first, String(flags.task), !flags.yes)
      : planForget(ctx, exactSelectionOf(cli, patterns, flags));
    let outcome = plan;
    await propose(cli, flags, {
      plan: (screen) => forgetLines(screen, plan),
      nothingToDo: changesAnything(plan) ? undefined : 'Nothing to forget.',
      question: 'Erase?',
      async apply() {
        cli.forWriting(ctx);
        outcome = await carryOut(ctx, 'forget', plan);
        if (outcome.erasures.some(isBlocked)) process.exitCode = EXIT.partial;
        return () => forgottenLines(plan, outcome);
      },
      json: () => ({ ...erasureJson(outcome), task: flags.task?.toString() }),
      problems: () => problemsIn(outcome),
    });
  });
};
