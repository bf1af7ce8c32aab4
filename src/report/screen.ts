import measure from 'fast-string-truncated-width';
import picocolors from 'picocolors';
import { greatest, sum } from '../model/collections.ts';
import { clean } from './clean.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Span = string | { text: string; style: Style };

/** A plain string is prose, which is wrapped. Spans are left on one line. */
export type Line = string | Span[];

/** Where text is shown. */
export interface Screen {
  /** `Infinity` for a pipe. */
  width: number;
  color: boolean;
  home: string;
  now: number;
}

export const styled = (style: Style, text: string): Span => ({ text, style });
export const heading = (text: string): Line => [styled('bold', text)];
export const command = (before: string, text: string): Line => [before, styled('cyan', text)];

export const textOf = (span: Span): string => (typeof span === 'string' ? span : span.text);
const widthOf = (text: string) => (/^[ -~]*$/.test(text) ? text.length : measure(text).width);

function cut(text: string, limit: number): string {
  const { index, truncated } = measure(text, { limit, ellipsisWidth: 1 });
  return truncated
    ? `${text
        .slice(0, index)
        .toWellFormed()
        .replace(/\uFFFD$/, '')}…`
    : text;
}

function wrap(text: string, width: number): string[] {
  if (text.length * 2 <= width || widthOf(text) <= width) return [text];
  const indent = /^ */.exec(text)?.[0] ?? '';
  const lines = [indent];
  for (const word of text.trim().split(' ')) {
    const last = lines.at(-1) as string;
    if (last !== indent && widthOf(last) + 1 + widthOf(word) > width) lines.push(indent + word);
    else lines[lines.length - 1] = last === indent ? last + word : `${last} ${word}`;
  }
  return lines;
}

/** The only way from lines to a terminal: every span is cleaned here, so that no caller can forget to. */
export function render(screen: Screen, lines: readonly Line[]): string {
  const colors = picocolors.createColors(screen.color);
  const paint = (span: Span) => (typeof span === 'string' ? clean(span) : colors[span.style](clean(span.text)));
  return lines
    .map(
      (line) => `${typeof line === 'string' ? wrap(clean(line), screen.width).join('\n') : line.map(paint).join('')}\n`,
    )
    .join('');
}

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
export function table(screen: Screen, columns: readonly Column[], rows: readonly Span[][], indent = ''): Span[][] {
  const titled = columns.some(({ title }) => title)
    ? [columns.map(({ title = '' }) => styled('dim', title)), ...rows]
    : rows;
  const cells = titled.map((row) =>
    row.map((span) => {
      const text = clean(textOf(span).slice(0, MAX_CELL + 1));
      return { span, text, width: widthOf(text) };
    }),
  );
  const widths = columns.map((_, index) =>
    Math.min(
      MAX_CELL,
      greatest(cells, (row) => row[index]?.width ?? 0),
    ),
  );
  fit(columns, widths, screen.width - indent.length - GAP * (widths.filter(Boolean).length - 1));
  return cells.map((row) => {
    const line: Span[] = [];
    let pending = indent;
    for (const [index, cell] of row.entries()) {
      const width = Number(widths[index]);
      if (width === 0) continue;
      const text = cell.width > width ? cut(cell.text, width) : cell.text;
      const padding = ' '.repeat(Math.max(0, width - (text === cell.text ? cell.width : widthOf(text))));
      if (columns[index]?.right) pending += padding;
      if (text) line.push(pending, typeof cell.span === 'string' ? text : { ...cell.span, text });
      pending = (text ? '' : pending) + (columns[index]?.right ? '' : padding) + ' '.repeat(GAP);
    }
    return line;
  });
}
