import type { IndexedList } from '../../archive/read/disk-index.ts';
import { indexedTasks } from '../../archive/read/disk-index.ts';
import { listDir } from '../../claude/layout.ts';
import { readList } from '../../claude/snapshot.ts';
import { whyUnusable } from '../../claude/task-format.ts';
import { unique } from '../../model/collections.ts';
import type { Finding } from '../../model/finding.ts';
import { finding } from '../../model/finding.ts';
import { MAX_NESTING, nestsTooDeep, parseJson } from '../../model/json.ts';
import type { InspectedList } from '../../model/list.ts';
import { editCommand, listCommand, shellCommand } from '../../model/shell.ts';
import type { FileCopy } from '../../model/snapshot.ts';
import { hashes, isFinished, parseTask, taskBytes, taskIdOf } from '../../model/task.ts';
import { withEdges } from '../../policy/carry.ts';
import { deadlocked } from '../../policy/cycles.ts';
import { mayCopy } from '../../policy/rules.ts';
import type { Context } from '../context.ts';
import { inspectAll, scanOf } from '../inventory/inspect.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { rulesOf } from '../retention/policy-in-force.ts';

/** What `doctor --fix` does to one list: files that it rewrites, and stale locks that it removes. */
export interface ListMend {
  list: InspectedList;
  rewrites: { before: FileCopy; after: Buffer }[];
  locks: string[];
}

const firstFew = (ids: readonly string[]) => hashes(ids.slice(0, 10)) + (ids.length > 10 ? ', …' : '');

export const mayBeInUse = (list: InspectedList, { inUse }: Inventory): boolean =>
  list.live || list.busy || (list.kind === 'named' && inUse.unknownLiveList);

function checkList(
  ctx: Context,
  list: InspectedList,
  indexed: IndexedList | undefined,
  inUse: boolean,
  mendable: boolean,
) {
  const findings: Finding[] = [];
  const mend: ListMend = { list, rewrites: [], locks: [] };
  const dir = listDir(ctx, list.name);
  const scan = scanOf(ctx, list);
  const found = (
    check: string,
    problem: string,
    consequence: string,
    fix: string,
    canMend = false,
    severity: Finding['severity'] = 'warning',
  ) => {
    const fixable = canMend && mendable;
    const command = fixable ? 'taskkeeper doctor --fix' : fix;
    findings.push({ ...finding(severity, check, list.name, problem, consequence, command), fixable });
  };

  const needsReading = scan.entries.some(({ name }) => name.endsWith('.json'));
  const files = needsReading ? readList(ctx.sys.fs, list.name, scan).files : [];
  if (scan.problem) {
    found(
      'unreadable-list',
      scan.problem,
      'It is never purged, and its copy is not whole.',
      shellCommand('ls', '-la', dir),
    );
  }
  const ids = new Set(scan.entries.map(({ name }) => taskIdOf(name)));
  const tasks = files.flatMap((file) => {
    const task = parseTask(file.name, file.content);
    if (!task && nestsTooDeep(parseJson(file.content))) {
      const problem = `${file.name} nests deeper than the limit of ${MAX_NESTING} levels`;
      found(
        'too-deep',
        problem,
        'It is kept as bytes, and is not shown or searched.',
        editCommand(`${dir}/${file.name}`),
      );
    }
    const after = task && taskBytes(withEdges(task, (id) => (ids.has(id) ? id : undefined)));
    const why = whyUnusable(file.name, file.content);
    const missing = unique(task?.blocks ?? [], task?.blockedBy ?? []).filter((id) => !ids.has(id));
    const canMend = after !== undefined && !whyUnusable(file.name, after);
    const edit = editCommand(`${dir}/${file.name}`);
    if (why)
      found(
        'hidden-task',
        `${file.name} ${why}`,
        'Claude Code hides it or cannot update it, and says nothing.',
        edit,
        canMend,
      );
    if (missing.length > 0) {
      const problem = `${file.name} has edges to missing tasks: ${firstFew(missing)}`;
      found('missing-edge', problem, 'A task that waits on a missing one shows as blocked for ever.', edit, canMend);
    }
    if (canMend && (why || missing.length > 0)) mend.rewrites.push({ before: file, after });
    return task ?? [];
  });

  const unfinished = tasks.filter((task) => !isFinished(task));
  const stuck = deadlocked(unfinished);
  if (stuck.length > 0) {
    const problem = `${firstFew(stuck)} wait on a cycle of dependencies`;
    found(
      'cycle',
      problem,
      'None of them can start until one is completed or deleted.',
      listCommand('show', list.name),
    );
  }
  for (const { name } of list.busy ? [] : scan.locks) {
    mend.locks.push(name);
    const consequence = 'Claude Code takes it over; an older client fails on it.';
    found(
      'stale-lock',
      `${name} was left by a process that died`,
      consequence,
      shellCommand('rmdir', `${dir}/${name}`),
      true,
    );
  }
  const begun = inUse ? [] : unfinished.filter(({ status }) => status === 'in_progress');
  const closed = begun.length > 0 ? indexedTasks(ctx.archive, indexed).closed : {};
  const claimed = begun.flatMap(({ id }) => (closed[id] ? [] : id));
  if (claimed.length > 0) {
    const fix = listCommand('resume', list.name);
    found(
      'stranded',
      `${firstFew(claimed)} in progress, with no live session`,
      'Nobody is working on them, and no new session sees them.',
      fix,
      false,
      'note',
    );
  }
  return { findings, mends: mendable && mend.rewrites.length + mend.locks.length > 0 ? [mend] : [] };
}

/** Checks every list. Only one that can be archived first, and is not in use, is to be mended. */
export function checkLists(ctx: Context, inventories: Iterable<Inventory>): { findings: Finding[]; mends: ListMend[] } {
  const rules = rulesOf(ctx);
  const findings: Finding[] = [];
  const mends: ListMend[] = [];
  for (const inventory of inventories) {
    for (const list of inspectAll(ctx, inventory)) {
      const inUse = mayBeInUse(list, inventory);
      const archivable = !list.problem && mayCopy(list.name, list.origin, rules);
      const result = checkList(ctx, list, inventory.index.get(list.name), inUse, !inUse && archivable);
      for (const one of result.findings) findings.push(one);
      mends.push(...result.mends);
    }
  }
  return { findings, mends };
}
