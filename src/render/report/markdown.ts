import { greatest } from '../../model/collections.ts';
import type { Report } from '../../model/report.ts';
import type { FoundTask } from '../../model/search.ts';
import { plain } from '../markdown.ts';
import { protectionWords } from '../protection.ts';
import { clean } from '../safe-text.ts';
import type { Screen } from '../screen.ts';
import { commandText } from '../screen.ts';
import type { Item } from './content.ts';
import { attentionGroups, byProjectAndDay, periodWords, routineWords, runItems, savedCounts } from './content.ts';

/** A code span, which a longer run of backticks than any in it keeps whole. */
function code(text: string): string {
  const fence = '`'.repeat(greatest(text.match(/`+/g) ?? [], ({ length }) => length) + 1);
  return fence.length > 1 ? `${fence} ${clean(text)} ${fence}` : `\`${clean(text)}\``;
}

const itemLine = (screen: Screen, { what, detail, command }: Item) =>
  `- ${plain(what)} (${plain(detail)})${command ? `: ${code(commandText(screen, command))}` : ''}\n`;

function* taskSection(
  screen: Screen,
  report: Report,
  title: string,
  mark: string,
  tasks: readonly FoundTask[],
): Generator<string> {
  if (tasks.length > 0) yield `\n## ${title}\n`;
  for (const { project, days } of byProjectAndDay(screen, report, tasks)) {
    yield `\n### ${plain(project)}\n\n`;
    for (const [day, ofDay] of days) {
      yield `- ${day}\n`;
      for (const { subject } of ofDay) yield `  - [${mark}] ${plain(subject)}\n`;
    }
  }
}

export function* reportMarkdown(screen: Screen, report: Report): Generator<string> {
  const { protection } = report.status;
  yield `# taskkeeper report, ${periodWords(report)}\n\n${plain(protectionWords(screen, protection)[0])}\n`;
  for (const { fix } of protection.problems) yield `\nFix: ${code(commandText(screen, fix))}\n`;
  for (const { title, items } of attentionGroups(screen, report)) {
    yield `\n## ${plain(title)}\n\n`;
    for (const item of items) yield itemLine(screen, item);
  }
  if (report.finished.length === 0) yield '\nNo task was finished in this period.\n';
  yield* taskSection(screen, report, 'Finished', 'x', report.finished);
  yield* taskSection(screen, report, 'Open', ' ', report.open);
  yield '\n## What taskkeeper did\n\n';
  for (const { words } of savedCounts(report)) yield `- ${words}\n`;
  for (const item of runItems(screen, report)) yield itemLine(screen, item);
  yield `- ${routineWords(report)}\n`;
}
