import { listsOwingErasure } from '../../archive/erase/apply-tombstones.ts';
import { namesOf } from '../../archive/notes/forgotten.ts';
import { askedTombstones } from '../../archive/notes/tombstones.ts';
import { allRecords, archivedNames, generationsById } from '../../archive/read/generations.ts';
import type { ListDecision } from '../../model/plan.ts';
import { EMPTY_PLAN, isRemoval, type Plan, type Request } from '../../model/plan.ts';
import { chooseNames } from '../../policy/choose-names.ts';
import { planCopyErasures, planSavedErasures } from '../../policy/plan-erasures.ts';
import type { Circumstances } from '../../policy/plan-lists.ts';
import { planList } from '../../policy/plan-lists.ts';
import { planTodoDeletions } from '../../policy/plan-todos.ts';
import { keepDependents, keepPointerTargets, withoutTrustingClock } from '../../policy/safeguards.ts';
import { refuseIfBehindBackups } from '../backup/backups.ts';
import { asIfCaptured } from '../capture/as-if-captured.ts';
import { readClock } from '../clock.ts';
import type { Context } from '../context.ts';
import { obstaclesIn } from '../erasure/apply-erasures.ts';
import { expiredInArchive } from '../erasure/archive-expiry.ts';
import { withOtherCopies } from '../erasure/forget.ts';
import { Catalog } from '../inventory/catalog.ts';
import type { Evidence } from '../inventory/evidence.ts';
import { inspect } from '../inventory/inspect.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { readTodoFiles } from '../todos/todo-files.ts';
import { policyOf } from './policy-in-force.ts';

export interface PurgeRequest extends Omit<Request, 'names'> {
  patterns?: readonly string[] | undefined;
  allowPrefixes?: boolean | undefined;
}

/** Decides the fate of the lists, and inspects only those whose decision needs it. */
export function decideOnLists(
  ctx: Context,
  inventories: Iterable<Inventory>,
  circumstances: Circumstances,
): readonly ListDecision[] {
  const decideOn = (inventory: Inventory) =>
    inventory.lists.map(
      (list) => planList(list, circumstances) ?? planList(inspect(ctx, inventory, list), circumstances),
    );
  return keepPointerTargets(Array.from(inventories, decideOn).flat());
}

/** What a purge takes besides lists, as the request has it. */
function planBeyondLists(ctx: Context, evidence: Evidence, lists: Plan['lists'], circumstances: Circumstances): Plan {
  const { request, policy, clock } = circumstances;
  const { saved, names, olderThan, project, kind, state } = request;
  const todoDeletions = (erasesProject: boolean) =>
    planTodoDeletions(readTodoFiles(ctx, evidence, erasesProject).todos, circumstances, erasesProject);

  const onDisk = lists.map(({ list }) => list);
  if (saved) {
    const { erasesCopies, erasedProject, savedAt } = saved;
    const generations = generationsById(ctx.archive, saved.erasures.keys());
    const erasures = planSavedErasures(generations, saved, obstaclesIn(ctx, onDisk));
    return {
      ...EMPTY_PLAN,
      erasesCopies,
      erasedProject,
      savedAt,
      erasures,
      todoFiles: saved.todoFiles.size > 0 ? todoDeletions(false) : [],
    };
  }
  if (request.delete) {
    const erasedProject = olderThan === 0 && !names && !kind && !state ? project : undefined;
    const obstacles = obstaclesIn(ctx, onDisk);
    const erasures = planCopyErasures(allRecords(ctx.archive), lists, circumstances, obstacles);
    const deleted = lists.filter(isRemoval).map(({ list }) => list);
    return {
      ...EMPTY_PLAN,
      erasesCopies: true,
      erasedProject,
      erasures: withOtherCopies(ctx, erasures, obstacles, deleted),
      todoFiles: erasedProject ? todoDeletions(true) : [],
    };
  }
  if (names || olderThan !== undefined) return EMPTY_PLAN;
  // By itself, a purge takes all that a pass may have held back for it.
  const todoFiles = policy.rules.some(({ action }) => action === 'delete') ? todoDeletions(false) : [];
  const expired = { ...EMPTY_PLAN, todoFiles, erasures: expiredInArchive(ctx, onDisk, circumstances) };
  return clock.jumped ? withoutTrustingClock(expired) : expired;
}

/** Of the lists that are to be archived, those with forgotten tasks. A list's files may have come back since the last capture. */
function holdingForgotten(ctx: Context, decisions: readonly ListDecision[]): string[] {
  const archived = decisions.filter(isRemoval).flatMap(({ list, action }) => (action === 'archive' ? list : []));
  const asked = askedTombstones(ctx.archive);
  const names = archived.flatMap(({ name, origin, captured }) =>
    !captured && asked.concern(namesOf({ ...origin, name })) ? name : [],
  );
  const look = () => listsOwingErasure(ctx.archive);
  const owing = new Set(names.length > 0 ? asIfCaptured(ctx, { names }, look) : look());
  return archived.flatMap(({ name }) => (owing.has(name) ? name : []));
}

/** Works out what a purge would do. It changes nothing. */
export function planPurge(ctx: Context, { patterns = [], allowPrefixes, ...asked }: PurgeRequest = {}): Plan {
  refuseIfBehindBackups(ctx);
  const catalog = new Catalog(ctx);
  const known = () => new Set([...catalog.namesOnDisk, ...archivedNames(ctx.archive)]);
  const request = { ...asked, names: patterns.length > 0 ? chooseNames(patterns, known(), allowPrefixes) : undefined };
  const circumstances = { policy: policyOf(ctx), clock: readClock(ctx), request };
  const lists = decideOnLists(ctx, catalog.inventories(), circumstances);
  return keepDependents({
    ...planBeyondLists(ctx, catalog.evidence, lists, circumstances),
    lists,
    holdingForgotten: holdingForgotten(ctx, lists),
    problems: catalog.problems,
  });
}
