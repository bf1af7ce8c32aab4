import type { Report } from '../../model/report.ts';
import { tally } from '../../model/run.ts';
import type { FoundTask } from '../../model/search.ts';
import { eachAs, iso } from '../json.ts';
import { entryJson } from '../lists.ts';
import { protectionJson } from '../protection.ts';
import { strandedJson } from '../resume.ts';
import { dateOf } from '../words.ts';
import { mondayOf, projectOfTask } from './content.ts';

export function reportJson(report: Report) {
  const { since, until, status, runs, saved, lists, bytesOnDisk } = report;
  const weeks = Map.groupBy(
    report.finished,
    (task) => `${dateOf(mondayOf(task.changedAt).getTime())} ${projectOfTask(report, task) ?? ''}`,
  );
  const taskOf = (task: FoundTask) => ({
    list: lists.get(task.listId)?.generation.label,
    project: projectOfTask(report, task),
    id: String(task.number),
    subject: task.subject,
    changedAt: iso(task.changedAt),
  });
  return {
    since: iso(since),
    until: iso(until),
    ...protectionJson(status.protection),
    totals: tally(runs.flatMap(({ events }) => events)),
    saved,
    stranded: eachAs(report.stranded, strandedJson),
    expiring: eachAs(report.expiring, entryJson),
    finished: [...weeks].map(([key, tasks]) => ({
      week: key.slice(0, 10),
      project: key.slice(11) || undefined,
      tasks: tasks.length,
    })),
    finishedTasks: eachAs(report.finished, taskOf),
    openTasks: eachAs(report.open, taskOf),
    space: { bytesOnDisk, archiveBytes: status.archive.bytes },
    runs: eachAs(runs, (run) => ({ ...run, at: iso(run.at) })),
  };
}
