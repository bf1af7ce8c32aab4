import { isDeepStrictEqual } from 'node:util';
import type { Version } from '../../archive/read/tasks.ts';
import { goneOf } from '../../archive/read/tasks.ts';
import { unique } from '../../model/collections.ts';
import type { Change } from '../../model/shown-list.ts';
import type { Task } from '../../model/task.ts';
import { parseTask } from '../../model/task.ts';

const changedFields = (before: Task, after: Task) =>
  (unique(Object.keys(after), Object.keys(before)) as (keyof Task)[]).filter(
    (key) => !isDeepStrictEqual(before[key], after[key]),
  );

/** What happened to some files, from their versions in order. */
export function changesIn(versions: readonly Version[]): Change[] {
  const last = new Map<string, Task>();
  const endings = new Map<string, Change>();
  const lastBytes = new Map<string, Buffer>();
  // The same bytes are stored again where they have had another mtime.
  const isChange = ({ name, content }: Version) =>
    !lastBytes.get(name)?.equals(content) && lastBytes.set(name, content);
  const changes = versions.filter(isChange).map(({ name: file, content, mtime: at, source, gone, goneAt }): Change => {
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
