import type { Generation } from '../model/list.ts';
import { count } from '../model/reasons.ts';
import type { Change, ExportedList, Matches, Restored, ShownList } from '../model/results.ts';
import { shellCommand, shellWord } from '../model/shell.ts';
import type { ShownTask, Task } from '../model/task.ts';
import { iso } from './lists.ts';
import { command, heading, type Line, type Screen, type Span, styled, table } from './screen.ts';
import { andMore, dateOf, dateTime, place, projectsOf, relative, shortName } from './words.ts';

const MARKS: Record<string, Span> = {
  completed: styled('green', '[x]'),
  in_progress: styled('yellow', '[~]'),
  pending: '[ ]',
};
const markOf = ({ status }: { status: string }) => MARKS[Object.hasOwn(MARKS, status) ? status : ''] ?? '[?]';
const hashes = (ids: readonly string[]) => ids.map((id) => `#${id}`).join(', ');

/** All there is to say of a task beyond its subject, description and mark. */
export function notesOn(task: ShownTask): string {
  const notes = [
    task.status !== 'completed' && task.status !== 'pending' && task.status.replace('_', ' '),
    task.owner && `owner ${task.owner}`,
    task.blockedBy.length > 0 && `blocked by ${hashes(task.blockedBy)}`,
    task.blocks.length > 0 && `blocks ${hashes(task.blocks)}`,
    task.gone,
    task.recovered && 'recovered',
  ];
  return notes.filter(Boolean).join('; ');
}

export const descriptionOf = ({ description, subject }: Task): string[] =>
  description.trim() === '' || description === subject ? [] : description.trimEnd().split(/\r?\n/);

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
    ...projects.map((project) => place(screen, project)),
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

const taskJson = (task: ShownTask) => ({ ...task, changedAt: iso(task.changedAt) });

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
  lists: lists.map((list) => ({ ...generationJson(list), tasks: list.tasks.map(taskJson) })),
});

export function matchLines(screen: Screen, { found, total, lists }: Matches): Line[] {
  const rows = found.map((task): Span[] => {
    const { label = '', projects = [] } = lists.get(task.listId) ?? {};
    const date = styled('dim', dateOf(task.changedAt));
    return [
      date,
      shortName(screen, label),
      projectsOf(screen, projects),
      `#${task.number}`,
      markOf(task),
      task.subject,
    ];
  });
  const columns = [{}, { shrinkTo: 16 }, { shrinkTo: 16 }, { right: true }, {}, { shrinkTo: 24 }];
  return [...table(screen, columns, rows), ...andMore(total - found.length, 'raise --limit', '')];
}

export function matchesJson({ found, total, lists, taskOf }: Matches) {
  const matches = found.flatMap((one) => {
    const task = taskOf(one);
    const list = lists.get(one.listId);
    return task ? { list: list?.label, projects: list?.projects, task: taskJson(task) } : [];
  });
  return { matches, total };
}

/** The command that opens a list in Claude Code. */
export function openCommand({ name, resumable, project }: Restored, claudeDir: string | undefined): string {
  const profile = claudeDir ? `CLAUDE_CONFIG_DIR=${shellWord(claudeDir)} ` : '';
  const claude = resumable
    ? shellCommand('claude', '--resume', name)
    : `CLAUDE_CODE_TASK_LIST_ID=${shellWord(name)} claude`;
  return `${project ? `${shellCommand('cd', project)} && ` : ''}${profile}${claude}`;
}

export function restoredLines(screen: Screen, restored: Restored, open: string): Line[] {
  const { name, tasks, alreadyThere, finished } = restored;
  const there = alreadyThere > 0 ? ` ${count(alreadyThere, 'was', 'were')} there already.` : '';
  const rows = tasks
    .slice(0, 20)
    .map(({ from, id, subject }) => [`#${id}`, styled('dim', from === id ? '' : `was #${from}`), subject]);
  return [
    [styled('green', `Restored ${count(tasks.length, 'task')} to ${name}.`), there],
    ...table(screen, [{ right: true }, {}, { shrinkTo: 10 }], rows, '  '),
    ...andMore(tasks.length - rows.length, ''),
    restored.live
      ? 'A running session uses this list, and sees them the next time it looks.'
      : command('Open it with: ', open),
    ...(finished
      ? [
          'Every task in it is completed, so Claude Code will wipe it again about 5 s after opening it. The archive keeps its copy.',
        ]
      : []),
  ];
}
