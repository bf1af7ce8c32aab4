import { groupBy, sum, unique } from '../model/collections.ts';
import { count } from '../model/numbers.ts';
import type { Erasure } from '../model/plan.ts';
import { explain } from '../model/reasons.ts';
import { heading, type Line, type Screen, type Span, table } from './screen.ts';
import { andMore, FEW, projectsOf, shortName } from './words.ts';

export function erasureLines(screen: Screen, { generations, left, todoFiles }: Erasure, verbose = false): Line[] {
  const rows = generations
    .slice(0, verbose ? undefined : FEW)
    .map((one): Span[] => [
      shortName(screen, one.generation > 1 ? `${one.name}@${one.generation}` : one.name),
      projectsOf(screen, one.projects),
      count(one.total, 'task'),
      one.title || one.firstSubject || '',
    ]);
  const lines: Line[] = [];
  if (generations.length > 0) {
    const what = `${count(unique(generations.map(({ name }) => name)).length, 'list')} and ${count(
      sum(generations, ({ total }) => total),
      'task',
    )}`;
    lines.push('', heading(`Erase from the archive ${what}`));
  }
  if (todoFiles.length > 0) lines.unshift('', heading(`Delete ${count(todoFiles.length, 'legacy todo file')}`));
  const leaving = [...groupBy(left, ({ reason }) => explain(reason))].flatMap(([words, members]) => {
    const names = unique(members.map(({ name }) => name));
    const shown = names.slice(0, verbose ? undefined : FEW);
    return [`  ${words}: ${shown.join(', ')}`, ...andMore(names.length - shown.length, '--json has them all', '    ')];
  });
  return [
    ...lines,
    ...table(screen, [{ shrinkTo: 14 }, { shrinkTo: 14 }, { right: true }, { shrinkTo: 12 }], rows, '  '),
    ...andMore(generations.length - rows.length, '--json has them all'),
    ...(left.length > 0 ? ['', heading('Leave in the archive'), ...leaving] : []),
  ];
}

export const erasureJson = ({ generations, left, todoFiles }: Erasure) => ({
  lists: generations.map(({ name, generation, total }) => ({ name, generation, tasks: total })),
  left: left.map(({ name, reason }) => ({ name, reason: explain(reason), code: reason.code })),
  todoFiles,
});
