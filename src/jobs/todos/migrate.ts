import { bind, bindingOf } from '../../archive/notes/sessions.ts';
import { batches } from '../../model/collections.ts';
import { sessionOf } from '../../model/list-name.ts';
import type { Plan, TodoDecision } from '../../model/plan.ts';
import { changesTodo, EMPTY_PLAN, goes, kept } from '../../model/plan.ts';
import type { Reason } from '../../model/reasons.ts';
import { taskFile } from '../../model/task.ts';
import { planTodoFiles } from '../../policy/plan-todos.ts';
import { refuseIfBehindBackups } from '../backup/backups.ts';
import { BATCH_LISTS, capture } from '../capture/capture.ts';
import { readClock } from '../clock.ts';
import type { Context } from '../context.ts';
import { continueAfterBatch } from '../context.ts';
import type { Evidence } from '../inventory/evidence.ts';
import { readEvidence } from '../inventory/evidence.ts';
import type { NewList } from '../restore/write-lists.ts';
import { installLists } from '../restore/write-lists.ts';
import type { GatedContext } from '../retention/gate.ts';
import { policyOf } from '../retention/policy-in-force.ts';
import { readTodoFiles, TodoReader } from './todo-files.ts';
import { storeTodoList } from './todo-lists.ts';

/** Works out what `migrate` would do. It changes nothing. */
export function planMigration(ctx: Context): Plan {
  refuseIfBehindBackups(ctx);
  const circumstances = { policy: policyOf(ctx), clock: readClock(ctx), request: {} };
  const { todos, problems } = readTodoFiles(ctx, readEvidence(ctx));
  return { ...EMPTY_PLAN, todoFiles: planTodoFiles(todos, circumstances, true), problems };
}

const notConverted = (decision: TodoDecision, reason: Reason): TodoDecision => ({
  ...kept(decision, reason),
  copy: false,
  install: false,
});

async function convertBatch(
  ctx: GatedContext,
  evidence: Evidence,
  batch: readonly TodoDecision[],
): Promise<TodoDecision[]> {
  const { archive, sys } = ctx;
  const reader = new TodoReader(ctx, evidence);
  const lists: NewList[] = [];
  const converted = archive.write(() =>
    batch.map((decision) => {
      const { file, fingerprint } = decision.todo;
      const { todo, list, raw, generationId: holder } = reader.read(file) ?? {};
      if (!list || todo?.fingerprint !== fingerprint) return notConverted(decision, { code: 'changed' });
      const { name, at, tasks, origin } = list;
      const original = raw && [
        { name: `todos/${file}`, content: raw, mtime: at, mode: 0o600, gone: 'list' as const, endSeen: true },
      ];
      const generationId =
        holder ??
        storeTodoList(
          archive,
          { ...list, origin: evidence.origins.withTranscript(origin) },
          'todos',
          sys.now(),
          original,
        );
      if (decision.install)
        lists.push({ name, files: tasks.map((task) => taskFile(task, at)), generationId, mtime: at });
      return decision;
    }),
  );
  if (lists.length === 0) return converted;
  const installed = new Set(await installLists(ctx, lists));
  await capture(ctx, { names: [...installed] });
  return converted.map((decision) => ({ ...decision, install: decision.install && installed.has(decision.todo.name) }));
}

/** Writes down the projects of the files that are not copied, so that a rule still knows them once a transcript has gone. */
function noteProjects({ archive }: GatedContext, planned: readonly TodoDecision[]): void {
  const unnoted = planned.flatMap(({ todo: { name, projects, content }, copy }) => {
    const session = copy || content === 'empty' ? undefined : sessionOf(name);
    return session && projects[0] && !bindingOf(archive, session)?.project ? { session, project: projects[0] } : [];
  });
  if (unnoted.length === 0) return;
  archive.write(() => {
    for (const { session, project } of unnoted)
      bind(archive, { list: '', seenAt: 0, ...bindingOf(archive, session), session, project });
  });
}

/** Makes sure that the archive holds the files that are to be copied, and writes the lists. Returns how that came out. */
export async function convertTodoFiles(
  ctx: GatedContext,
  planned: readonly TodoDecision[],
): Promise<readonly TodoDecision[]> {
  const due = planned.filter((decision) => decision.copy && changesTodo(decision));
  noteProjects(
    ctx,
    planned.filter((decision) => !goes(decision) && decision.todo.content !== 'forgotten'),
  );
  if (due.length === 0) return planned;
  const evidence = readEvidence(ctx);
  const outcomes = new Map<string, TodoDecision>();
  for (const batch of batches(due, BATCH_LISTS)) {
    const results = (await continueAfterBatch(ctx, 'Converting todo files', outcomes.size, due.length))
      ? await convertBatch(ctx, evidence, batch)
      : batch.map((decision) => notConverted(decision, { code: 'interrupted' }));
    for (const result of results) outcomes.set(result.todo.file, result);
  }
  return planned.map((decision) => outcomes.get(decision.todo.file) ?? decision);
}
