import type { Generation } from '../model/generation.ts';
import { leavingOf } from '../model/list-entry.ts';
import { count } from '../model/numbers.ts';
import { explain } from '../model/reasons.ts';
import type { Change, ExportedList, ShownList } from '../model/shown-list.ts';
import type { ShownTask } from '../model/task.ts';
import { isFinished } from '../model/task.ts';
import { eachLargeAs, iso } from './json.ts';
import { fateJson } from './lists.ts';
import { heading, type Line, type Screen, type Span, styled, textOf } from './screen.ts';
import { table } from './table.ts';
import { descriptionOf, markOf, notesOn, taskJson } from './tasks.ts';
import { dateOf, dateTime, displayPath, fateOf, relative, shortName } from './words.ts';

function taskLines(task: ShownTask, finishedIds: ReadonlySet<string>): Line[] {
  const notes = notesOn(task, finishedIds);
  return [
    [markOf(task), ' ', styled('bold', `#${task.id}`), ` ${task.subject}`, styled('dim', notes && `  (${notes})`)],
    ...descriptionOf(task).map((line) => `    ${line}`),
  ];
}

function changeRow({ at, file, event, task, fields = [] }: Change): Span[] {
  const values = fields.map(
    (field) =>
      `${field}: ${[task?.[field as 'subject'] ?? '']
        .flat()
        .map((v) => (typeof v === 'string' ? v : JSON.stringify(v)))
        .join(', ')}`,
  );
  return [styled('dim', dateTime(at)), task ? `#${task.id}` : file, event, values.join('; ') || (task?.subject ?? '')];
}

const LEFT_BECAUSE = {
  taskkeeper: 'taskkeeper removed it',
  sweep: "Claude Code's sweep, or something else, removed it",
  'claude-purge': '"claude purge" removed it',
  overwritten: 'other tasks took its ids',
  disk: 'it has left the disk',
  todos: 'it was converted from todos',
  transcript: 'it was recovered from transcripts',
};

/** What becomes of a list, or became of it, and why. */
function fateAndReason(screen: Screen, { generation, fate }: ShownList) {
  if (!fate) {
    const left = leavingOf(generation);
    return {
      words: `${textOf(fateOf(screen, { left }))}, ${dateOf(left.at)}`,
      reason: left.machine ? "it was imported from that machine's archive" : LEFT_BECAUSE[left.by ?? left.source],
    };
  }
  const noCopy =
    fate.removal === 'delete' ? `; a "delete" rule${fate.rule ? ` (rule ${fate.rule})` : ''} forbids any copy` : '';
  return { words: textOf(fateOf(screen, { fate })), reason: explain(fate.reason) + noCopy };
}

export function showLines(screen: Screen, list: ShownList): Line[] {
  const { generation, others, onDisk, tasks, unparsed, history } = list;
  const finishedIds = new Set(tasks.filter(isFinished).map(({ id }) => id));
  const { words, reason } = fateAndReason(screen, list);
  const { name, kind, projects, title, completed, total, activeAt } = generation;
  const facts = [
    `${kind} list`,
    onDisk ? 'on disk' : 'in the archive only',
    `${completed} of ${total} done`,
    `active ${relative(screen, activeAt)}`,
  ];
  const more = others.map(
    (other) =>
      `${shortName(screen, name)}@${other.generation} (${count(other.total, 'task')}, ${dateOf(other.activeAt)})`,
  );
  return [
    heading(others.length > 0 ? `${name}@${generation.generation}` : name),
    ...(title ? [title] : []),
    ...projects.map((project) => displayPath(screen, project)),
    [styled('dim', facts.join(', '))],
    `Fate: ${reason.startsWith(`${words}:`) ? reason : `${words} (${reason})`}`,
    '',
    ...(tasks.length + unparsed.length > 0
      ? tasks.flatMap((task) => taskLines(task, finishedIds))
      : [
          generation.highId > 0
            ? 'The archive holds none of its tasks: they were gone before a copy was made, forgotten, or lost to damage. "taskkeeper recover" may rebuild those that were not forgotten.'
            : 'It has never held a task.',
        ]),
    ...(history
      ? ['', heading('History'), ...table(screen, [{}, {}, {}, { shrinkTo: 10 }], history.map(changeRow))]
      : []),
    ...(more.length > 0 ? ['', `Other generations: ${more.join(', ')}`] : []),
  ];
}

function generationJson({ title, activeAt, ...rest }: Generation) {
  const { uid, name, generation, kind, state, source, projects, sessions, machine } = rest;
  return {
    uid,
    name,
    generation,
    kind,
    state,
    source,
    title: title || undefined,
    projects,
    sessions,
    machine,
    activeAt: iso(activeAt),
  };
}

export const showJson = (screen: Screen, list: ShownList) => {
  const { generation, others, tasks, history, fate, ...rest } = list;
  const { leftAt, leftBy } = generation;
  return {
    ...generationJson(generation),
    ...rest,
    fate: { ...(fate ? fateJson(fate) : { leftAt: iso(leftAt), leftBy }), reason: fateAndReason(screen, list).reason },
    otherGenerations: others.map((other) => other.generation),
    tasks: tasks.map(taskJson),
    history: history?.map((change) => ({ ...change, at: iso(change.at) })),
  };
};

export const exportJson = (lists: readonly ExportedList[]) => ({
  lists: eachLargeAs(lists, (list) => ({ ...generationJson(list), tasks: eachLargeAs(list.tasks(), taskJson) })),
});
