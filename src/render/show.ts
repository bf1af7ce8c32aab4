import type { Generation } from '../model/list.ts';
import { count } from '../model/numbers.ts';
import type { Change, ExportedList, ShownList } from '../model/shown-list.ts';
import type { ShownTask } from '../model/task.ts';
import { eachAs, iso } from './json.ts';
import { heading, type Line, type Screen, type Span, styled, table } from './screen.ts';
import { descriptionOf, markOf, notesOn, taskJson } from './tasks.ts';
import { dateOf, dateTime, displayPath, relative, shortName } from './words.ts';

function taskLines(task: ShownTask): Line[] {
  const notes = notesOn(task);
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

export function showLines(screen: Screen, { generation, others, onDisk, tasks, unparsed, history }: ShownList): Line[] {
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
    '',
    ...(tasks.length + unparsed.length > 0
      ? tasks.flatMap(taskLines)
      : [
          generation.highId > 0
            ? 'Its tasks were wiped before they could be copied. "taskkeeper recover" may rebuild them.'
            : 'It has never held a task.',
        ]),
    ...(history
      ? ['', heading('History'), ...table(screen, [{}, {}, {}, { shrinkTo: 10 }], history.map(changeRow))]
      : []),
    ...(more.length > 0 ? ['', `Other generations: ${more.join(', ')}`] : []),
  ];
}

const generationJson = ({
  name,
  generation,
  kind,
  state,
  source,
  title,
  projects,
  sessions,
  activeAt,
}: Generation) => ({
  name,
  generation,
  kind,
  state,
  source,
  title: title || undefined,
  projects,
  sessions,
  activeAt: iso(activeAt),
});

export const showJson = ({ generation, others, tasks, history, ...rest }: ShownList) => ({
  ...generationJson(generation),
  ...rest,
  otherGenerations: others.map((other) => other.generation),
  tasks: tasks.map(taskJson),
  history: history?.map((change) => ({ ...change, at: iso(change.at) })),
});

export const exportJson = (lists: readonly ExportedList[]) => ({
  lists: eachAs(lists, (list) => ({ ...generationJson(list), tasks: list.tasks.map(taskJson) })),
});
