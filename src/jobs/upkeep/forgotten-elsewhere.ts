import type { Archive } from '../../archive/db/archive.ts';
import type { Forgotten, IsForgotten } from '../../archive/notes/tombstones.ts';
import { allGenerations } from '../../archive/read/generations.ts';
import { printsOf } from '../../archive/read/prints.ts';
import { tasksOf } from '../../archive/read/tasks.ts';
import type { TaskAddress } from '../../archive/rows/identity.ts';
import { copiesOf } from '../../archive/rows/identity.ts';
import { groupBy } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import type { ErasureDecision } from '../../model/plan.ts';
import { erasure } from '../../policy/plan-erasures.ts';
import { taskErasure } from '../erasure/forget.ts';

/** Tombstones that name a list count only where the name is a session's, which is the same on every machine. */
function forgottenOf(archive: Archive, generation: Generation, isForgotten: IsForgotten): 'all' | TaskAddress[] {
  const { id: generationId, name, uid, kind, sessions, source } = generation;
  const prints = printsOf(archive, generation);
  if (isForgotten({ uid }) || prints.some(({ print }) => isForgotten({ print, takes: 'list' }))) return 'all';
  if (kind === 'session' && source !== 'todos' && isForgotten({ list: name }, generation.activeAt)) return 'all';
  const printsByTask = groupBy(prints, ({ id }) => id);
  const scopes = kind === 'session' ? [name] : sessions;
  const forgotten = tasksOf(archive, generationId).filter(({ id, subject, uid: own, carriedFrom, changedAt }) => {
    const versions = printsByTask.get(id) ?? [];
    const madeAt = versions.reduce((first, { mtime }) => Math.min(first, mtime), changedAt);
    const graves: Forgotten[] = [
      ...[own, carriedFrom ?? own].map((one) => ({ uid: one })),
      ...versions.map(({ print }) => ({ print, takes: 'task' as const })),
      ...scopes.map((list) => (source === 'todos' ? { list, subject } : { list, id, subject })),
    ];
    return graves.some((what) => isForgotten(what, madeAt));
  });
  return forgotten.flatMap(({ id }) => copiesOf(archive, { generationId, id }));
}

/** Plans the erasure of all in one archive that another was asked to forget. */
export function forgottenElsewhere(archive: Archive, isForgotten: IsForgotten | undefined): ErasureDecision[] {
  if (!isForgotten) return [];
  const generations = new Map(allGenerations(archive).map((generation) => [generation.id, generation]));
  const found = [...generations.values()].map((generation) => ({
    generation,
    forgotten: forgottenOf(archive, generation, isForgotten),
  }));
  const whole = new Set(found.flatMap(({ generation, forgotten }) => (forgotten === 'all' ? generation : [])));
  const tasks = new Map(
    found.flatMap(({ forgotten }) =>
      forgotten === 'all' ? [] : forgotten.map((task) => [`${task.generationId}#${task.id}`, task]),
    ),
  );
  const ofTasks = [...tasks.values()].flatMap(({ generationId, id }) => {
    const generation = generations.get(generationId) as Generation;
    return whole.has(generation) ? [] : taskErasure(archive, generation, id);
  });
  return [...[...whole].map((generation) => erasure(generation, { code: 'requested' })), ...ofTasks];
}
