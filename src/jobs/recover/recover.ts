import type { Archive } from '../../archive/archive.ts';
import { setBookmark } from '../../archive/bookmarks.ts';
import { dropRecovered, storeConvertedList } from '../../archive/converted-lists.ts';
import { rowsOf } from '../../archive/generations.ts';
import { rehearse } from '../../archive/rehearse.ts';
import { taskKeys, tasksOf } from '../../archive/tasks.ts';
import { forgottenAt, forgottenUpTo } from '../../archive/tombstones.ts';
import { missingTasks } from '../../archive/totals.ts';
import { type Departure, type FileRow, filesOf } from '../../archive/versions.ts';
import type { ReplayedTask } from '../../claude/replay.ts';
import { greatest, sum } from '../../model/collections.ts';
import type { Origin } from '../../model/list.ts';
import type { Recovery } from '../../model/recovery.ts';
import { isFinished, taskFileName } from '../../model/task.ts';
import { asIfCaptured, capture, copyAllowed } from '../capture/capture.ts';
import type { Context } from '../context.ts';
import { rulesOf } from '../retention/policy-in-force.ts';
import { storeTodoList, type TodoList, taskFile, todoGenerations, unforgotten } from '../todos/todo-lists.ts';
import type { ReplayedTranscripts } from './replay-transcripts.ts';

const keyOf = (id: string | number, subject: string) => `${id} ${subject}`;

/** Tests a task against what the archive holds in other lists, and against what it has forgotten. */
function admission(archive: Archive, rebuilt: ReplayedTranscripts) {
  const captured = new Set<string>();
  const homes = new Map<string, string>();
  for (const { id, subject, list, shared } of taskKeys(archive)) {
    homes.set(keyOf(id, subject), list);
    if (shared) captured.add(keyOf(id, subject));
  }
  for (const { name, lives } of rebuilt.lists) {
    for (const { task, subjects, onlyInSnapshots } of lives.flatMap((life) => [...life.values()])) {
      if (!onlyInSnapshots) for (const subject of subjects) homes.set(keyOf(task.id, subject), name);
    }
  }
  return (name: string, { task: { id }, subjects, onlyInSnapshots }: ReplayedTask) => {
    const admitted = [...subjects].every((subject) => {
      const key = keyOf(id, subject);
      if (
        captured.has(key) ||
        (forgottenAt(archive, 'task', name, subject) ?? forgottenAt(archive, 'shared', id, subject))
      )
        return false;
      return !onlyInSnapshots || ((homes.get(key) ?? name) === name && !forgottenAt(archive, 'glimpsed', id, subject));
    });
    if (admitted) for (const subject of subjects) homes.set(keyOf(id, subject), name);
    return admitted;
  };
}

/** The generation that one life of a list was: one that shares a task with it, else the newest that has room for it. */
function homeOf(archive: Archive, name: string, life: readonly ReplayedTask[], used: ReadonlySet<number>) {
  const candidates = rowsOf(archive, name)
    .filter((row) => row.source !== 'todos' && !used.has(row.id))
    .map((row) => ({ row, files: filesOf(archive, row.id) }));
  const held = (files: Map<string, FileRow>, { task }: ReplayedTask) => files.get(taskFileName(task.id));
  return (
    candidates.find(({ files }) => life.some((one) => one.subjects.has(held(files, one)?.subject as string))) ??
    candidates.find(({ row, files }) => row.high_id > 0 && !life.some((one) => held(files, one)))
  );
}

function storeList(
  ctx: Context,
  list: ReplayedTranscripts['lists'][number],
  admits: ReturnType<typeof admission>,
): number {
  const { archive } = ctx;
  const { name, origin, formerNames } = list;
  const upTo = forgottenUpTo(archive, [name, ...origin.sessions], origin.projects);
  const used = new Set<number>();
  return sum(list.lives.toReversed(), (byId) => {
    const life = [...byId.values()];
    const home = homeOf(archive, name, life, used);
    if (home) used.add(home.row.id);
    const isNew = ({ task }: ReplayedTask) => !home?.files.has(taskFileName(task.id));
    const buried = ({ subjects }: ReplayedTask) =>
      formerNames.some((former) => [...subjects].some((subject) => forgottenAt(archive, 'task', former, subject)));
    const tasks = life.filter((one) => one.since > upTo && !buried(one) && admits(name, one));
    if (tasks.length === 0) return 0;
    const wiped = home?.row.source === 'disk' || life.every(({ task, deleted }) => deleted || isFinished(task));
    const departure = (one: ReplayedTask): Departure => (one.deleted ? 'deleted' : wiped ? 'wiped' : 'list');
    const files = tasks.map((one) => ({ ...taskFile(one.task, one.at), gone: departure(one) }));
    const activeAt = greatest(tasks, ({ at }) => at);
    const generationId = home?.row.id;
    used.add(
      storeConvertedList(
        archive,
        { name, generationId, listSource: 'transcript', source: 'transcript', origin, activeAt, files },
        ctx.sys.now(),
      ),
    );
    return tasks.filter(isNew).length;
  });
}

function storeTodos({ archive, sys }: Context, list: TodoList): number {
  if (list.at <= forgottenUpTo(archive, [list.name], list.origin.projects)) return 0;
  const tasks = unforgotten(archive, list.name, list.tasks);
  const held = todoGenerations(archive, list.name).flatMap(({ id }) => tasksOf(archive, id));
  const subjects = new Set(held.map(({ subject }) => subject));
  const fresh = tasks.filter(({ subject }) => !subjects.has(subject));
  const adding = held.every(({ recovered }) => recovered) ? tasks : fresh;
  if (adding.length > 0) storeTodoList(archive, { ...list, tasks: adding }, 'transcript', sys.now());
  return fresh.length;
}

function store(ctx: Context, rebuilt: ReplayedTranscripts): Recovery {
  const { archive } = ctx;
  const { lists: taskLists, todos, bookmarks, ...counts } = rebuilt;
  const rules = rulesOf(ctx);
  const lists: Recovery['lists'] = [];
  const add = ({ name, origin }: { name: string; origin: Origin }, storing: () => number) => {
    const tasks = copyAllowed(name, origin, rules) ? storing() : 0;
    if (tasks > 0) lists.push({ name, project: origin.projects[0], title: origin.title, tasks });
  };
  for (const name of taskLists.flatMap(({ formerNames }) => formerNames)) dropRecovered(archive, name);
  const admits = taskLists.length > 0 ? admission(archive, rebuilt) : () => false;
  for (const list of taskLists) add(list, () => storeList(ctx, list, admits));
  for (const list of todos) add(list, () => storeTodos(ctx, list));
  for (const [path, bookmark] of bookmarks) setBookmark(archive, path, bookmark);
  return { ...counts, lists, tasks: sum(lists, ({ tasks }) => tasks), beyondRecovery: missingTasks(archive) };
}

/** What `recover` would add. It changes nothing. */
export const previewRecovery = (ctx: Context, rebuilt: ReplayedTranscripts): Recovery =>
  rehearse(ctx.archive, () => asIfCaptured(ctx, {}, () => store(ctx, rebuilt)));

/** Adds the rebuilt tasks that the archive lacks. What is on disk is captured first, so that it is never doubled. */
export async function recover(ctx: Context, rebuilt: ReplayedTranscripts): Promise<Recovery> {
  await capture(ctx);
  return ctx.archive.write(() => store(ctx, rebuilt));
}
