import type { ConvertedList } from '../../archive/capture/converted-lists.ts';
import { hasVersionFromDisk, storeConvertedList } from '../../archive/capture/converted-lists.ts';
import type { Archive } from '../../archive/db/archive.ts';
import type { MayStore } from '../../archive/notes/forgotten.ts';
import { recordsOf } from '../../archive/read/generations.ts';
import { taskKeys } from '../../archive/read/tasks.ts';
import { changeOrigin } from '../../archive/rows/origins.ts';
import type { Departure, StoredFile } from '../../archive/rows/versions.ts';
import { filesOf, taskIn, versionsOf } from '../../archive/rows/versions.ts';
import type { ReplayedTask } from '../../claude/replay.ts';
import { greatest, once, unique } from '../../model/collections.ts';
import type { Generation } from '../../model/generation.ts';
import { mergeOrigins, type Origin } from '../../model/origin.ts';
import { LOG_DELAY } from '../../model/session-work.ts';
import type { Task } from '../../model/task.ts';
import { isFinished, taskBytes, taskFile, taskFileName, tasksIn } from '../../model/task.ts';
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

const isOlderThanTask = (archive: Archive, held: StoredFile, { since }: ReplayedTask) =>
  versionsOf(archive, held).some(({ mtime }) => mtime < since - LOG_DELAY);

/** The file that a generation has under a task's id, unless it was there before the task was made. */
function heldSinceMade(archive: Archive, home: Home, one: ReplayedTask): StoredFile | undefined {
  const held = heldIn(home, one);
  return held && (one.onlyInSnapshots || !isOlderThanTask(archive, held, one)) ? held : undefined;
}

const holdsSinceMade = (archive: Archive, home: Home, one: ReplayedTask) =>
  isSameTask(heldSinceMade(archive, home, one), one);

/** Whether that file was the task by the time of its last call, whatever it has been reworded to since. */
function holdsFromItsTime(archive: Archive, home: Home, one: ReplayedTask): boolean {
  const held = heldSinceMade(archive, home, one);
  const early = held ? versionsOf(archive, held).filter(({ mtime }) => mtime <= one.at + LOG_DELAY) : [];
  return tasksIn(early).some(({ subject }) => one.subjects.has(subject));
}

/** A file server's clock may be behind the transcript's, so this counts at any time. */
function holdsSameWords(archive: Archive, home: Home, one: ReplayedTask): boolean {
  const held = heldIn(home, one);
  return isSameTask(held, one) && taskIn(archive, held)?.description === one.task.description;
}

/** The generation that each life of a list was. Ids start again with each life, and a subject may be used again too. */
function homesOf(archive: Archive, generations: readonly Home[], lives: readonly ReplayedTask[][]) {
  const bestSignFirst: ((home: Home, life: ReplayedTask[]) => boolean)[] = [
    (home, life) => life.some((one) => holdsFromItsTime(archive, home, one)),
    (home, life) => life.some((one) => holdsSinceMade(archive, home, one)),
    (home, life) => life.some((one) => holdsSameWords(archive, home, one)),
    (home, life) => home.generation.highId > 0 && !life.some((one) => heldIn(home, one)),
  ];
  const homes = new Map<ReplayedTask[], Home>();
  const free = new Set(generations);
  for (const fits of bestSignFirst) {
    for (const life of lives.filter((one) => !homes.has(one)).reverse()) {
      const lastChange = greatest(life, ({ at }) => at);
      const distance = ({ generation }: Home) => Math.abs(generation.activeAt - lastChange);
      const home = [...free].sort((a, b) => distance(a) - distance(b)).find((one) => fits(one, life));
      if (home && free.delete(home)) homes.set(life, home);
    }
  }
  return homes;
}

/**
 * Where the tasks of one life go. A transcript does not show a restore, so its life can be two: a task that another generation
 * has captured stays there, and one whose id an earlier task has at `home` goes into a new generation.
 */
function placeTasks(
  archive: Archive,
  generations: readonly Home[],
  home: Home | undefined,
  life: readonly ReplayedTask[],
) {
  const homeOf = (one: ReplayedTask) => {
    const held = home && heldIn(home, one);
    if (home && (holdsSinceMade(archive, home, one) || holdsSameWords(archive, home, one))) return home;
    const capturedIn = generations.find((other) => holdsFromItsTime(archive, other, one));
    return capturedIn ?? (held && isOlderThanTask(archive, held, one) ? undefined : home);
  };
  return [...Map.groupBy(life, homeOf)].map(([home, tasks]) => ({ home, tasks }));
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
  // A restored task has been on disk with its recovered bytes.
  if (!held || (!hasVersionFromDisk(archive, held.id) && held.seenMtime === held.mtime))
    return [{ ...taskFile(one.task, one.at), gone, endSeen }];
  const task = held.gone !== null && isSameTask(held, one) && asLastKnown(archive, held, one);
  if (!task || !held.gone) return [];
  const changed = !taskBytes(task).equals(taskBytes(taskIn(archive, held) as Task));
  const deletedSince = one.deleted && one.at > held.seenMtime;
  const confirmsEnd = endSeen && held.gone === 'wiped' && !held.endSeen && !isFinished(task);
  if (!changed && !confirmsEnd && !(deletedSince && held.gone !== 'deleted')) return [];
  const file = changed ? taskFile(task, one.at) : { ...held, mtime: Math.max(held.mtime, held.goneAt ?? 0) };
  return [{ ...file, gone: deletedSince ? 'deleted' : held.gone, endSeen }];
}

const generationsOfList = (archive: Archive, name: string): Home[] =>
  recordsOf(archive, name)
    .filter(({ source }) => source !== 'todos')
    .reverse()
    .map((generation) => ({ generation, files: filesOf(archive, generation.id) }));

/** A title may be made of a task's words, so it goes only with the tasks. */
const addOrigin = (archive: Archive, { generation }: Home, origin: Origin) =>
  changeOrigin(archive, generation.id, (known) => mergeOrigins(known, { ...origin, title: undefined }));

/** Records the sessions and projects of a list's lives in their generations, and stores no task. */
export function storeOrigins(archive: Archive, { name, lives }: ReplayedList): void {
  const homes = homesOf(
    archive,
    generationsOfList(archive, name),
    lives.map(({ tasks }) => tasks),
  );
  for (const { tasks, origin } of lives) {
    const home = homes.get(tasks);
    if (home) addOrigin(archive, home, origin);
  }
}

/** Gives the project of a life that may not be copied to its copy from while that was unknown, so that the rule can be tested. */
function tellProject(archive: Archive, generations: readonly Home[], life: ReplayedTask[], origin: Origin): void {
  const home = homesOf(archive, generations, [life]).get(life);
  if (home?.generation.projects.length === 0 && life.some((one) => heldIn(home, one))) addOrigin(archive, home, origin);
}

/** Stores the tasks of a list that the archive lacks or has seen less of. Returns how many of each, and how many a rule forbids. */
export function storeTasks(
  { archive, sys }: Context,
  list: ReplayedList,
  permissionFor: MayStore,
  isFirstSighting: ReturnType<typeof firstSightings>,
) {
  const { name, formerNames, unplaced } = list;
  const generations = generationsOfList(archive, name).filter(
    ({ generation }) => generation.copied || permissionFor(generation).allowed,
  );
  const counts = { added: 0, revised: 0, withheld: 0 };
  const lives = list.lives.flatMap(({ tasks: life, origin }) => {
    const sessions = unique(origin.sessions, formerNames);
    const { allowed, untested, forgetsWords } = permissionFor({ ...origin, name, sessions, unplaced });
    if (!allowed) {
      counts.withheld += life.length;
      tellProject(archive, generations, life, origin);
      return [];
    }
    const isForgottenTask = ({ task, subjects, since, onlyInSnapshots }: ReplayedTask) =>
      forgetsWords({ id: task.id, subjects: [...subjects], madeAt: since, seenOnly: onlyInSnapshots });
    // A session that was resumed with another list has left its earlier tasks in its own.
    const ownLists = origin.sessions
      .flatMap((session) => (session === name ? [] : generationsOfList(archive, session)))
      .filter(({ generation }) => generation.source === 'disk');
    const isInOwnList = (one: ReplayedTask) => ownLists.some((home) => holdsFromItsTime(archive, home, one));
    const wanted = life.filter(
      (one) => !isForgottenTask(one) && !isInOwnList(one) && (!one.onlyInSnapshots || isFirstSighting(name, one)),
    );
    return wanted.length > 0 ? { life, wanted, origin, untested } : [];
  });
  const homes = homesOf(
    archive,
    generations,
    lives.map(({ wanted }) => wanted),
  );
  const parts = lives.flatMap(({ wanted, ...rest }) =>
    placeTasks(archive, generations, homes.get(wanted), wanted).map((part) => ({ ...part, ...rest })),
  );
  for (const { home, tasks, life, origin, untested } of parts) {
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
    storeConvertedList(
      archive,
      { name, generationId, listSource: 'transcript', source: 'transcript', origin, untested, activeAt, files },
      sys.now(),
    );
  }
  return counts;
}
