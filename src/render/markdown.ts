import type { Report } from '../model/report.ts';
import type { ExportedList } from '../model/shown-list.ts';
import { isFinished } from '../model/task.ts';
import { captureSentence, figures, reportTitle, sections } from './report.ts';
import { clean } from './safe-text.ts';
import type { Column, Screen } from './screen.ts';
import { descriptionOf, notesOn } from './tasks.ts';
import { dateOf, displayPath } from './words.ts';

const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

/** Text that no Markdown renderer takes for markup, a link or HTML. */
const plain = (text: string) =>
  clean(text)
    .trim()
    .replace(/[\\`*_[\]|~<>&$]/g, (char) => ENTITIES[char] ?? `\\${char}`)
    .replace(/^[#=+-]|(?<=^\d+)[.)](?= )/, '\\$&');

function table(columns: readonly Column[], rows: readonly string[][]): string {
  const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`;
  const header = [columns.map(({ title = '' }) => title), columns.map(({ right }) => (right ? '--:' : '---'))];
  return [...header, ...rows.map((row) => row.map(plain))].map(line).join('\n');
}

export function reportMarkdown(screen: Screen, report: Report): string {
  const parts = Object.values(sections(screen, report)).flatMap(({ title, columns, rows, none }) => [
    `## ${title}`,
    rows.length > 0 ? table(columns, rows) : none,
  ]);
  const summary = table([{ title: 'Figure' }, { title: 'Value', right: true }], figures(report));
  return `${[`# ${reportTitle(report)}`, plain(captureSentence(screen, report)), summary, ...parts].join('\n\n')}\n`;
}

export function* listsMarkdown(screen: Screen, lists: readonly ExportedList[]): Generator<string> {
  yield '# Task lists\n';
  for (const { label, title, projects, activeAt, tasks } of lists) {
    const items = tasks.flatMap((task) => {
      const notes = notesOn(task);
      const item = `- [${isFinished(task) ? 'x' : ' '}] **#${task.id}** ${plain(task.subject)}${notes && ` (${plain(notes)})`}`;
      return [item, ...descriptionOf(task).map((line) => `  > ${plain(line)}`)];
    });
    const about = [
      title,
      ...projects.map((project) => displayPath(screen, project)),
      `last active ${dateOf(activeAt)}`,
    ];
    yield `\n## ${plain(label)}\n\n${plain(about.filter(Boolean).join(' · '))}\n\n${items.join('\n')}\n`;
  }
}
