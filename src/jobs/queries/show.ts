import { isDeepStrictEqual } from 'node:util';
import { generationsOf } from '../../archive/generations.ts';
import { goneOf, historyOf, lastVersions, tasksOf, type Version } from '../../archive/tasks.ts';
import { unique } from '../../model/collections.ts';
import type { Change, ShownList } from '../../model/shown-list.ts';
import { parseTask, type Task, taskFileName, taskIdOf } from '../../model/task.ts';
import { asIfCaptured } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { chooseOne, generationNamed } from '../inventory/selection.ts';
import { policyOrKeepAll } from '../retention/policy-in-force.ts';
import { Catalog } from './list.ts';

const changedFields = (before: Task, after: Task) =>
  (unique(Object.keys(after), Object.keys(before)) as (keyof Task)[]).filter(
    (key) => !isDeepStrictEqual(before[key], after[key]),
  );

function changesIn(versions: readonly Version[]): Change[] {
  const last = new Map<string, Task>();
  const endings = new Map<string, Change>();
  const changes = versions.map(({ name: file, content, mtime: at, source, gone, goneAt }): Change => {
    const before = last.get(file);
    const task = parseTask(file, content);
    if (task) last.set(file, task);
    const event = goneOf(gone);
    if (event) endings.set(file, { at: Math.max(at, goneAt ?? at), file, source, event, task: task ?? before });
    if (!task) return { at, file, source, event: 'written' };
    return {
      at,
      file,
      source,
      task,
      ...(before ? { event: 'changed', fields: changedFields(before, task) } : { event: 'created' }),
    };
  });
  return [...changes, ...endings.values()].sort((a, b) => a.at - b.at);
}

/** One list: what the archive holds of it, brought up to date from the disk. */
export function show(ctx: Context, text: string, withHistory = false): ShownList {
  const { archive } = ctx;
  const { name, generation: number } = chooseOne(ctx, text);
  const [entry] = new Catalog(ctx, { patterns: [name] }, policyOrKeepAll(ctx).policy).entries();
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
