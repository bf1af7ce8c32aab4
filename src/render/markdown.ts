import type { ExportedList } from '../model/shown-list.ts';
import { isFinished } from '../model/task.ts';
import { clean } from './safe-text.ts';
import type { Screen } from './screen.ts';
import { descriptionOf, notesOn } from './tasks.ts';
import { dateOf, displayPath } from './words.ts';

const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

/** Text that no Markdown renderer takes for markup, a link or HTML. */
export const plain = (text: string) =>
  clean(text)
    .trim()
    .replace(/[\\`*_[\]|~<>&$]/g, (char) => ENTITIES[char] ?? `\\${char}`)
    .replace(/^[#=+-]|(?<=^\d+)[.)](?= )/, '\\$&');

export function* listsMarkdown(screen: Screen, lists: readonly ExportedList[]): Generator<string> {
  yield '# Task lists\n';
  for (const list of lists) {
    const { label, title, projects, activeAt } = list;
    const about = [
      title,
      ...projects.map((project) => displayPath(screen, project)),
      `last active ${dateOf(activeAt)}`,
    ];
    yield `\n## ${plain(label)}\n\n${plain(about.filter(Boolean).join(' · '))}\n\n`;
    const finishedIds = list.finishedIds();
    for (const task of list.tasks()) {
      const notes = notesOn(task, finishedIds);
      yield `- [${isFinished(task) ? 'x' : ' '}] **#${task.id}** ${plain(task.subject)}${notes && ` (${plain(notes)})`}\n`;
      for (const line of descriptionOf(task)) yield `  > ${plain(line)}\n`;
    }
  }
}
