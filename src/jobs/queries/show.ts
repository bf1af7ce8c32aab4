import { generationsOf } from '../../archive/read/generations.ts';
import { historyOf, lastVersions, tasksOf } from '../../archive/read/tasks.ts';
import type { ShownList } from '../../model/shown-list.ts';
import { parseTask, taskFileName, taskIdOf } from '../../model/task.ts';
import { asIfCaptured } from '../capture/as-if-captured.ts';
import type { Context } from '../context.ts';
import { chooseOne, generationNamed } from '../inventory/selection.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';
import { changesIn } from './history.ts';
import { listEntries } from './list.ts';

/** One list: what the archive holds of it, brought up to date from the disk. */
export function show(ctx: Context, text: string, withHistory = false): ShownList {
  const { archive } = ctx;
  const { name, generation: number } = chooseOne(ctx, text);
  const [entry] = listEntries(ctx, { patterns: [name] }, policyOrKeepAll(ctx).policy).entries;
  return asIfCaptured(
    ctx,
    { names: [name], rules: [] },
    () => {
      const generation = generationNamed(ctx, name, number);
      const tasks = tasksOf(archive, generation.id);
      const taskFiles = new Set(tasks.map(({ id }) => taskFileName(id)));
      const others = lastVersions(archive, generation.id).filter(
        (file) => !taskFiles.has(file.name) && (file.gone !== 'deleted' || taskIdOf(file.name)),
      );
      return {
        generation,
        others: generationsOf(archive, name).filter(({ id }) => id !== generation.id),
        onDisk: generation.leftAt === undefined,
        fate: generation.leftAt === undefined ? entry?.fate : undefined,
        tasks,
        otherFiles: others.map((file) => file.name),
        unparsed: others.flatMap((file) =>
          taskIdOf(file.name) && !parseTask(file.name, file.content) ? file.name : [],
        ),
        history: withHistory ? changesIn(historyOf(archive, generation.id)) : undefined,
      };
    },
    [name],
  );
}
