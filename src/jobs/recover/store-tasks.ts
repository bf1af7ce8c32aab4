import type { ConvertedList } from '../../archive/capture/converted-lists.ts';
import { hasVersionFromDisk, storeConvertedList } from '../../archive/capture/converted-lists.ts';
import type { Archive } from '../../archive/db/archive.ts';
import type { MayStore } from '../../archive/notes/forgotten.ts';
import { recordsOf } from '../../archive/read/generations.ts';
import { taskKeys } from '../../archive/read/tasks.ts';
import type { Departure, StoredFile } from '../../archive/rows/versions.ts';
import { filesOf, taskIn } from '../../archive/rows/versions.ts';
import type { ReplayedTask } from '../../claude/replay.ts';
import { greatest, once, unique } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import type { Task } from '../../model/task.ts';
import { isFinished, taskBytes, taskFile, taskFileName } from '../../model/task.ts';
import type { Context } from '../context.ts';
import type { ReplayedList } from './replay-transcripts.ts';

type Home = { generation: Generation; files: Map<string, StoredFile> };

const keyOf = (id: string | number, subject: string) => `${id} ${subject}`;

/**
 * Tests a task that a session has only seen, in a snapshot of a list that others wrote to. It is recovered only where
 * no other list has it, and then once.
 */
export function firstSightings(archive: Archive, lists: readonly ReplayedList[]) {
  const homes = once(() => {
    const known = new Map(taskKeys(archive).map(([id, subject, list]) => [keyOf(id, subject), list]));
    for (const { name, lives } of lists) {
      for (const { task, subjects, onlyInSnapshots } of lives.flatMap(({ tasks }) => tasks)) {
        if (!onlyInSnapshots) for (const subject of subjects) known.set(keyOf(task.id, subject), name);
      }
    }
    return known;
  });
  return (name: string, { task: { id }, subjects }: ReplayedTask): boolean => {
    const keys = [...subjects].map((subject) => keyOf(id, subject));
    if (keys.some((key) => (homes().get(key) ?? name) !== name)) return false;
    for (const key of keys) homes().set(key, name);
    return true;
  };
}

const heldIn = ({ files }: Home, { task }: ReplayedTask) => files.get(taskFileName(task.id));

const isSameTask = (held: StoredFile | undefined, { subjects }: ReplayedTask): held is StoredFile =>
  held?.subject != null && subjects.has(held.subject);

/** The generation that one life of a list was: the nearest in time that shares a task with it, or else has room for it. */
function homeOf(candidates: readonly Home[], life: readonly ReplayedTask[]): Home | undefined {
  const lastChange = greatest(life, ({ at }) => at);
  const nearestFirst = candidates.toSorted(
    (a, b) => Math.abs(a.generation.activeAt - lastChange) - Math.abs(b.generation.activeAt - lastChange),
  );
  return (
    nearestFirst.find((home) => life.some((one) => isSameTask(heldIn(home, one), one))) ??
    nearestFirst.find((home) => home.generation.highId > 0 && !life.some((one) => heldIn(home, one)))
  );
}

/** A captured task that has gone, with what the transcript shows to have happened to it after it was last seen. */
function asLastKnown(archive: Archive, held: StoredFile, { task, fieldsChangedAt }: ReplayedTask): Task | undefined {
  const captured = taskIn(archive, held);
  const later = [...fieldsChangedAt].filter(([, at]) => at > held.mtime).map(([field]) => [field, task[field]]);
  return captured && { ...captured, ...Object.fromEntries(later) };
}

/** What to store of a task, if anything. `departure` is how it went, where the archive has nothing on that. */
function fileFor(
  archive: Archive,
  held: StoredFile | undefined,
  one: ReplayedTask,
  departure: Departure,
  endSeen: boolean,
): ConvertedList['files'] {
  const gone = one.deleted ? 'deleted' : departure;
  if (!held || !hasVersionFromDisk(archive, held.id)) return [{ ...taskFile(one.task, one.at), gone, endSeen }];
  const task = held.gone !== null && isSameTask(held, one) && asLastKnown(archive, held, one);
  if (!task || !held.gone) return [];
  const changed = !taskBytes(task).equals(taskBytes(taskIn(archive, held) as Task));
  const deletedSince = one.deleted && one.at > held.mtime;
  const confirmsEnd = endSeen && held.gone === 'wiped' && !held.endSeen && !isFinished(task);
  if (!changed && !confirmsEnd && !(deletedSince && held.gone !== 'deleted')) return [];
  const file = changed ? taskFile(task, one.at) : { ...held, mtime: Math.max(held.mtime, held.goneAt ?? 0) };
  return [{ ...file, gone: deletedSince ? 'deleted' : held.gone, endSeen }];
}

/** Stores the tasks of a list that the archive lacks or has seen less of. Returns how many of each, and how many a rule forbids. */
export function storeTasks(
  { archive, sys }: Context,
  list: ReplayedList,
  permissionFor: MayStore,
  isFirstSighting: ReturnType<typeof firstSightings>,
) {
  const { name, formerNames, unplaced } = list;
  let candidates = recordsOf(archive, name)
    .filter((generation) => generation.source !== 'todos' && (generation.copied || permissionFor(generation).allowed))
    .reverse()
    .map((generation) => ({ generation, files: filesOf(archive, generation.id) }));
  const counts = { added: 0, revised: 0, withheld: 0 };
  const converted: ConvertedList[] = [];
  // The latest life has the first choice of a generation, and new generations are numbered from the oldest.
  for (const { tasks: life, origin } of list.lives.toReversed()) {
    const { allowed, untested, forgetsWords } = permissionFor({
      ...origin,
      name,
      sessions: unique(origin.sessions, formerNames),
      unplaced,
    });
    if (!allowed) {
      counts.withheld += life.length;
      continue;
    }
    const isForgottenTask = ({ task, subjects, since, onlyInSnapshots }: ReplayedTask) =>
      forgetsWords({ id: task.id, subjects: [...subjects], madeAt: since, seenOnly: onlyInSnapshots });
    const tasks = life.filter((one) => !isForgottenTask(one) && (!one.onlyInSnapshots || isFirstSighting(name, one)));
    if (tasks.length === 0) continue;
    const home = homeOf(candidates, tasks);
    candidates = candidates.filter((candidate) => candidate !== home);
    const wiped = home?.generation.source === 'disk' || life.every(({ task, deleted }) => deleted || isFinished(task));
    // Another session may have gone on with a task of a list that was shared.
    const files = tasks.flatMap((one) =>
      fileFor(archive, home && heldIn(home, one), one, wiped ? 'wiped' : 'list', !list.shared && !one.onlyInSnapshots),
    );
    const isRevision = (file: (typeof files)[number]) => {
      const held = home?.files.get(file.name);
      return (
        held?.gone &&
        (!held.content.equals(file.content) || held.gone !== file.gone || held.endSeen !== Number(file.endSeen))
      );
    };
    counts.added += files.filter((file) => !home?.files.has(file.name)).length;
    counts.revised += files.filter(isRevision).length;
    const activeAt = greatest(tasks, ({ at }) => at);
    const generationId = home?.generation.id;
    converted.unshift({
      name,
      generationId,
      listSource: 'transcript',
      source: 'transcript',
      origin,
      untested,
      activeAt,
      files,
    });
  }
  for (const life of converted) storeConvertedList(archive, life, sys.now());
  return counts;
}
