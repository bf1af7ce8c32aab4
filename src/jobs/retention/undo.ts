import path from 'node:path';
import { pinnedNames } from '../../archive/notes/marks.ts';
import { recordRun } from '../../archive/notes/runs.ts';
import { generationsById } from '../../archive/read/generations.ts';
import { archivedTodoFiles, filesWhenRemoved, removalsOf, removingRun } from '../../archive/read/removals.ts';
import { listDir } from '../../claude/layout.ts';
import { todosDir } from '../../claude/todos.ts';
import { batches, greatest, unique } from '../../model/collections.ts';
import { Failure, problemWith } from '../../model/errors.ts';
import type { Undoing } from '../../model/restore.ts';
import type { RunEvent } from '../../model/run.ts';
import { errorEvents } from '../../model/run.ts';
import { DAY, HOUR } from '../../model/time.ts';
import { retentionOf } from '../../policy/rules.ts';
import { lstatIfPresent } from '../../system/files.ts';
import { BATCH_LISTS, capture } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { continueAfterBatch } from '../context.ts';
import { takeInventory } from '../inventory/inventory.ts';
import { installLists } from '../restore/write-lists.ts';
import { throughGate } from './gate.ts';
import { policyOf } from './policy-in-force.ts';
import { refresh } from './refresh.ts';

/** Works out what putting back a run's removals takes. It changes nothing. */
export function planUndo(ctx: Context, runId: number | undefined): Undoing {
  const { archive, sys } = ctx;
  const run = removingRun(archive, runId);
  if (!run)
    throw new Failure(
      runId
        ? `There is no run ${runId}. "taskkeeper report" shows those on record.`
        : 'No purge or pass on record has removed anything.',
    );
  const removals = removalsOf(archive, run.id);
  const generations = new Map(
    generationsById(
      archive,
      removals.flatMap(({ generationId }) => generationId ?? []),
    ).map((one) => [one.id, one]),
  );
  const todos = archivedTodoFiles(
    archive,
    removals.flatMap(({ action, subject }) => (action === 'cleared' ? subject : [])),
  );
  const [policy, pins] = [policyOf(ctx), pinnedNames(archive)];
  const plan: Undoing = { run, lists: [], todoFiles: [], cameBack: [], beyondUndo: [], problems: [] };
  for (const { subject, action, generationId, touchedAt } of removals) {
    const [generation, content] = [generations.get(generationId ?? 0), todos.get(subject)];
    const place = content ? `${ctx.claudeDir}/${subject}` : listDir(ctx, subject);
    if ((generation || content) && lstatIfPresent(sys.fs, place)) plan.cameBack.push(subject);
    else if (content) plan.todoFiles.push({ file: subject, content });
    else if (generation) {
      const { days } = retentionOf({ ...generation, pinned: pins.has(subject) }, policy);
      const renewed = sys.now() - Math.max(touchedAt, generation.activeAt) >= days * DAY - HOUR;
      plan.lists.push({ name: subject, generationId: generation.id, touchedAt, renewed, tasks: generation.total });
    }
    // An empty todo file held nothing to put back.
    else if (action !== 'cleared') plan.beyondUndo.push(subject);
  }
  return { ...plan, beyondUndo: unique(plan.beyondUndo) };
}

/** Puts back what a plan names, each list by one rename. Whatever has come back meanwhile stays as it is. */
export function undo(ungated: Context, plan: Undoing): Promise<Undoing> {
  return throughGate(ungated, async (ctx) => {
    const { archive, sys } = ctx;
    const done: Undoing = { ...plan, lists: [], todoFiles: [], cameBack: [...plan.cameBack], problems: [] };
    for (const batch of batches(plan.lists, BATCH_LISTS)) {
      if (!(await continueAfterBatch(ctx, 'Putting back', done.lists.length, plan.lists.length))) {
        done.problems.push({ subject: 'undo', message: 'it was interrupted; run it again for the rest' });
        break;
      }
      await capture(ctx, { names: batch.map(({ name }) => name) });
      const free = batch.filter(({ name }) => !lstatIfPresent(sys.fs, listDir(ctx, name)));
      const lists = free.map(({ name, generationId, touchedAt, renewed }) => {
        const files = filesWhenRemoved(archive, generationId).map((file) => ({
          ...file,
          mtime: renewed ? undefined : file.mtime,
        }));
        return {
          name,
          generationId,
          files,
          mtime: renewed ? undefined : greatest(files, ({ mtime = 0 }) => mtime, touchedAt),
        };
      });
      const installed = new Set(await installLists(ctx, lists));
      done.lists.push(...batch.filter(({ name }) => installed.has(name)));
      done.cameBack.push(...batch.flatMap(({ name }) => (installed.has(name) ? [] : name)));
      await capture(ctx, { names: [...installed] });
      // A list that keeps its age may be older than Claude Code's own sweep allows.
      done.problems.push(...refresh(ctx, takeInventory(ctx, [...installed]), policyOf(ctx).period).problems);
    }
    for (const todo of plan.todoFiles) {
      try {
        sys.fs.mkdirSync(todosDir(ctx), { recursive: true });
        sys.fs.writeFileSync(`${todosDir(ctx)}/${path.basename(todo.file)}`, todo.content, { flag: 'wx', mode: 0o600 });
        done.todoFiles.push(todo);
      } catch (error) {
        done.problems.push(problemWith(todo.file, error));
      }
    }
    const events = done.lists.map(
      ({ name }): RunEvent => ({ subject: name, action: 'restored', reason: `undoes run ${plan.run.id}` }),
    );
    recordRun(archive, { job: 'undo', at: sys.now(), copied: 0, events: [...events, ...errorEvents(done.problems)] });
    return done;
  });
}
