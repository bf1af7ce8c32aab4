import { listNameFor } from '../../model/list-name.ts';
import type { Report, ReportedList } from '../../model/report.ts';
import { listCommand } from '../../model/shell.ts';
import type { Change } from '../../model/shown-list.ts';
import { isFinished, isOpen } from '../../model/task.ts';
import { expiringThatMatters, projectLabel } from '../report/content.ts';
import { clean } from '../safe-text.ts';
import type { Screen } from '../screen.ts';
import { commandText, textOf } from '../screen.ts';
import { descriptionOf, notesOn } from '../tasks.ts';
import { dateOf, dateTime, fateOf, shortName } from '../words.ts';

// The tasks as the page's script reads them: a line of JSON for each list, followed by one for each of its tasks.

const cleanLines = (lines: readonly string[]) => lines.map(clean).join('\n');

/** No text can end the element that this is in. */
const line = (value: object) => `${JSON.stringify(value).replaceAll('<', '\\u003c')}\n`;

/** Values that are short enough to repeat in a task's history. */
const TOLD = ['status', 'owner', 'subject'] as const;

function changeWords({ at, event, task, fields = [] }: Change): string {
  const told = fields.map((field) => {
    const known = TOLD.find((one) => one === field);
    return known && task?.[known] ? `${field}: ${task[known]}` : field;
  });
  return clean(`${dateTime(at)} ${told.length > 0 ? told.join('; ') : event}`);
}

function commandFor(
  { generation: { name, label, generation }, left, nameIsTaken }: ReportedList,
  marks: readonly string[],
): string {
  if (nameIsTaken) return listCommand('restore', `${name}@${generation}`, '--as', `${listNameFor(name)}-${generation}`);
  if (left) return listCommand('restore', label);
  return listCommand(marks.includes('expiring') ? 'pin' : marks.includes('stranded') ? 'resume' : 'show', name);
}

export function* taskData(screen: Screen, report: Report): Generator<string> {
  const stranded = new Set(report.stranded.map(({ generation }) => generation.id));
  const expiring = new Set(expiringThatMatters(report).map(({ name }) => name));
  const runs = Map.groupBy(
    report.runs.flatMap(({ id, events }) => events.map(({ subject, action }) => ({ subject, action, id }))),
    ({ subject }) => subject,
  );
  for (const list of report.lists.values()) {
    const { id, name, label, projects, title } = list.generation;
    const ofRuns = (runs.get(name) ?? []).flatMap((run) =>
      run.action === 'refreshed' ? [] : `run ${run.id} ${run.action}`,
    );
    const marks = [
      ...(stranded.has(id) ? ['stranded'] : []),
      ...(list.fate && expiring.has(name) ? ['expiring'] : []),
      ...ofRuns,
    ];
    yield line({
      name,
      label: clean(shortName(screen, label)),
      title: clean(title ?? ''),
      project: clean(projectLabel(screen, projects[0])),
      fate: clean(textOf(fateOf(screen, list))),
      command: clean(commandText(screen, commandFor(list, marks))),
      marks,
    });
    const finishedIds = list.finishedIds();
    for (const { task, history, saved, superseded } of list.tasks()) {
      yield line({
        id: task.id,
        subject: clean(task.subject),
        description: cleanLines(descriptionOf(task)),
        activeForm: task.activeForm && clean(task.activeForm),
        status: superseded
          ? 'moved'
          : (task.closed ?? (task.gone === 'deleted' && !isFinished(task) ? 'deleted' : clean(task.status))),
        open: isOpen(task) || undefined,
        at: task.changedAt,
        day: dateOf(task.changedAt),
        notes: clean(notesOn(task, finishedIds)),
        history: history.map(changeWords),
        saved,
      });
    }
  }
}
