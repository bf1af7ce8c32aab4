import { greatest, sum } from '../model/collections.ts';
import { clean } from './safe-text.ts';
import type { Line, Screen, Span } from './screen.ts';
import { styled, textOf, widthOf } from './screen.ts';

export interface Column {
  title?: string;
  right?: boolean;
  /** The width down to which it may be cut to fit the screen. */
  shrinkTo?: number;
}

/** Wider cells are cut even in a pipe, since every row would be padded to them. */
const MAX_CELL = 300;

const GAP = 2;

function fit(columns: readonly Column[], widths: number[], room: number): void {
  for (let excess = sum(widths, Number) - room; excess > 0; excess--) {
    const slack = widths.map((width, index) => width - (columns[index]?.shrinkTo ?? width));
    const most = Math.max(...slack);
    const widest = most > 0 ? slack.indexOf(most) : widths.indexOf(Math.max(...widths));
    widths[widest] = Math.max(1, Number(widths[widest]) - 1);
  }
}

/** Rows in columns that line up by display width and fit the screen. */
export function* table(
  screen: Screen,
  columns: readonly Column[],
  rows: readonly Span[][],
  indent = '',
): Generator<Line> {
  const titled = columns.some(({ title }) => title)
    ? [columns.map(({ title = '' }) => styled('dim', title)), ...rows]
    : rows;
  // In a pipe the last column is neither padded nor cut, which saves measuring the longest texts.
  const free = screen.width === Infinity && !columns.at(-1)?.right ? columns.length - 1 : -1;
  const measured = columns.map((_, index) =>
    titled.map((row) => (index === free ? 1 : widthOf(textOf(row[index] ?? '')))),
  );
  const widths = measured.map((column) => Math.min(MAX_CELL, greatest(column, Number)));
  fit(columns, widths, screen.width - indent.length - GAP * (widths.filter(Boolean).length - 1));
  for (const [at, row] of titled.entries()) {
    const line: Span[] = [];
    let spaces = indent.length;
    for (let index = 0; index < row.length; index++) {
      const room = widths[index] as number;
      let span = row[index] as Span;
      let width = measured[index]?.[at] as number;
      if (width > room) {
        const text = cut(clean(textOf(span)), room);
        span = typeof span === 'string' ? text : styled(span.style, text);
        width = widthOf(text);
      }
      const before = columns[index]?.right ? room - width : 0;
      if (textOf(span) !== '') line.push(' '.repeat(spaces + before), span);
      spaces = textOf(span) !== '' ? room - width - before + GAP : spaces + (room && room + GAP);
    }
    yield line;
  }
}

/** The longest start of a text that fits with an ellipsis. The library's own cut overshoots in mixed scripts. */
function cut(text: string, limit: number): string {
  const start = (length: number) => text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
  let fits = 0;
  for (let step = 2 ** Math.ceil(Math.log2(limit + 1)); step >= 1; step /= 2) {
    if (widthOf(start(fits + step)) < limit) fits += step;
  }
  return `${start(fits)}…`;
}
