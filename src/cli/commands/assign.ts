import { realPath } from '../../config/paths.ts';
import { repositoryOf } from '../../config/projects.ts';
import { assign, planAssignment } from '../../jobs/inventory/assign.ts';
import type { Problem } from '../../model/errors.ts';
import { Failure } from '../../model/errors.ts';
import { count } from '../../model/numbers.ts';
import { EMPTY_PLAN } from '../../model/plan.ts';
import { assignmentLines } from '../../render/assign.ts';
import { erasureJson } from '../../render/erasure.ts';
import { statIfPresent } from '../../system/files.ts';
import type { Define } from '../cli.ts';
import type { ConfirmFlags } from '../confirm.ts';
import { propose, withConfirmation } from '../confirm.ts';
import type { SelectorFlags } from '../options.ts';
import { exactSelectionOf, examples, requireSelector, withSelectors } from '../options.ts';

export const define: Define = (command, cli) => {
  withConfirmation(
    withSelectors(
      command
        .description('set the project of lists, or follow a project that has moved')
        .argument('<path>', "the project's folder"),
    ),
  );
  examples(command, 'assign ~/code/app my-list', 'assign ~/code/new-name --project ~/code/old-name');
  command.action(async (folder: string, patterns: string[], flags: SelectorFlags & ConfirmFlags) => {
    if (folder.trim() === '') throw new Failure('The path cannot be empty. Write "." for this folder.', 'usage');
    requireSelector(patterns, flags);
    const ctx = await cli.context();
    const given = realPath(ctx.sys.fs, cli.path(folder));
    const project = repositoryOf(ctx.sys.fs, given) ?? given;
    const assignment = planAssignment(ctx, project, exactSelectionOf(cli, patterns, flags));
    const { names, sessions, forbidden, erasures } = assignment;
    const plan = { ...EMPTY_PLAN, erasures };
    const exists = statIfPresent(ctx.sys.fs, project) !== undefined;
    let problems: Problem[] = [];
    // It asks only where a copy would be erased.
    await propose(
      cli,
      { ...flags, yes: flags.yes || erasures.length === 0 },
      {
        plan: (screen) =>
          names.length > 0 ? assignmentLines(screen, { project, names, forbidden, exists }, plan) : [],
        nothingToDo: names.length + sessions.length > 0 ? undefined : 'No list matches.',
        question: 'Assign, and erase those copies?',
        async apply() {
          cli.forWriting(ctx);
          problems = await assign(ctx, assignment);
          const ofSessions = sessions.length > 0 ? ` and ${count(sessions.length, 'session')}` : '';
          return () => [`Assigned ${count(names.length, 'list')}${ofSessions}.`];
        },
        json: () => ({ project, lists: names, forbidden, erase: erasures.length > 0 ? erasureJson(plan) : undefined }),
        problems: () => problems,
      },
    );
  });
};
