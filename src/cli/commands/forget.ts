import { Option } from 'commander';
import { applyForget, planForget, planForgetTask } from '../../jobs/erasure/forget.ts';
import { Failure } from '../../model/errors.ts';
import { erasureJson, erasureLines } from '../../render/erasure.ts';
import { heading, styled } from '../../render/screen.ts';
import type { Define } from '../cli.ts';
import { type ConfirmFlags, propose, withConfirmation } from '../confirm.ts';
import { examples, requireSelector, type SelectorFlags, selectionOf, wholeNumber, withSelectors } from '../options.ts';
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
    const plan = flags.task
      ? planForgetTask(ctx, first, String(flags.task), !flags.yes)
      : planForget(ctx, selectionOf(cli, patterns, flags));
    const { task, generations } = plan;
    await propose(cli, flags, {
      plan: (screen) => [
        ...(task
          ? [heading(`Erase task #${task.id} of ${generations[0]?.name}`), `  ${task.subject}`]
          : erasureLines(screen, plan).slice(1)),
        ...(generations.length > 0 ? ['', [styled('red', 'What is erased cannot be brought back.')]] : []),
      ],
      nothingToDo: generations.length > 0 || plan.project ? undefined : 'Nothing to forget.',
      question: 'Erase?',
      async apply() {
        cli.forWriting(ctx);
        await applyForget(ctx, plan);
        if (plan.left.some(({ reason }) => reason.code === 'on-disk')) process.exitCode = EXIT.partial;
        return () => [
          "Erased. recover and migrate will not bring it back. Claude Code's own transcripts are untouched.",
        ];
      },
      json: () => ({ ...erasureJson(plan), task: task?.id }),
    });
  });
};
