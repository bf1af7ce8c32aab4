import { memoised } from '../model/collections.ts';
import { fold } from '../model/fold.ts';
import type { FoundTask, Matches } from '../model/search.ts';
import { eachLargeAs } from './json.ts';
import type { Line, Screen } from './screen.ts';
import { asData, type Span, styled, textOf } from './screen.ts';
import { table } from './table.ts';
import { descriptionOf, markOf, taskJson } from './tasks.ts';
import { andMore, dateOf, projectsOf, shortName } from './words.ts';

/** A text in spans, with each place that folds to one of the words marked. */
function marked(text: string, words: readonly string[]): Span[] {
  const characters = text.match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
  const owners = characters.flatMap((character, index) => Array<number>(fold(character).length).fill(index));
  const folded = characters.map(fold).join('');
  const hits = new Set<number>();
  for (const word of words) {
    for (let at = folded.indexOf(word); at >= 0; at = folded.indexOf(word, at + 1))
      for (const index of owners.slice(at, at + word.length)) hits.add(index);
  }
  const runs: { text: string; isHit: boolean }[] = [];
  for (const [index, character] of characters.entries()) {
    const last = runs.at(-1);
    if (last?.isHit === hits.has(index)) last.text += character;
    else runs.push({ text: character, isHit: hits.has(index) });
  }
  return runs.map((run) => (run.isHit ? styled('inverse', run.text) : run.text));
}

/** Where a task matches, if its subject does not show that: a piece of its description or of its session's name. */
function whyItMatches({ width }: Screen, { words, lists, taskOf }: Matches, found: FoundTask): Line[] {
  const word = words.find((one) => !fold(found.subject).includes(one));
  const task = word === undefined ? undefined : taskOf(found);
  const texts = [task?.description, task?.activeForm, `Session: ${lists.get(found.listId)?.title}`];
  const text = task && texts.find((one) => fold(one ?? '').includes(word as string));
  if (!text) return [];
  const start = Math.max(0, fold(text).indexOf(word as string) - 20);
  const piece = text
    .slice(start, start + Math.min(width, 200) / 2)
    .replace(/\s+/g, ' ')
    .toWellFormed();
  return [[`${' '.repeat(12)}${start > 0 ? '…' : ''}`, ...marked(piece, words)]];
}

function* rowLines(screen: Screen, matches: Matches, withDescriptions: boolean): Generator<Line> {
  const { found, lists, words, taskOf } = matches;
  const dateCell = memoised((date: string) => styled('dim', date));
  const listCells = memoised((listId: number) => {
    const { label = '', projects = [] } = lists.get(listId) ?? {};
    return { name: shortName(screen, label), project: projectsOf(screen, projects) };
  });
  const rows = found.map((task): Span[] => {
    const { name, project } = listCells(task.listId);
    return [dateCell(dateOf(task.changedAt)), name, project, `#${task.number}`, markOf(task), task.subject];
  });
  const columns = [{}, { shrinkTo: 16 }, { shrinkTo: 16 }, { right: true }, {}, { shrinkTo: 24 }];
  let index = 0;
  for (const line of table(screen, columns, rows) as Iterable<Span[]>) {
    const one = found[index++] as FoundTask;
    const marksMatches = screen.color && words.length > 0;
    yield marksMatches ? [...line.slice(0, -1), ...marked(textOf(line.at(-1) ?? ''), words)] : line;
    const task = withDescriptions && taskOf(one);
    if (task) yield* descriptionOf(task).map((text) => `    ${text}`);
    else if (marksMatches) yield* whyItMatches(screen, matches, one);
  }
}

export function* matchLines(screen: Screen, matches: Matches, withDescriptions = false): Generator<Line> {
  yield* asData(screen, rowLines(screen, matches, withDescriptions));
  yield* andMore(matches.total - matches.found.length, 'raise --limit', '');
}

export function matchesJson({ found, total, lists, taskOf }: Matches) {
  const matchOf = (one: FoundTask) => {
    const [task, list] = [taskOf(one), lists.get(one.listId)];
    return task && { list: list?.label, projects: list?.projects, task: taskJson(task) };
  };
  return { matches: eachLargeAs(found, (one) => matchOf(one) ?? { list: null }), total };
}
