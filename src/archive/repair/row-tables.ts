// Which table a row on a loose page is from. A row of format 3 says so itself. Those of formats 1 and 2 have to be guessed.

import { parseJson } from '../../model/json.ts';
import type { Cell, RawRow } from './pages.ts';

/** A row of a table or, with `standsIn`, what an entry of its unique index tells of one: two cells and the rowid. */
export interface PlacedRow {
  table: string;
  cells: Cell[];
  standsIn?: boolean;
}

const taggedTable = (cell: Cell | undefined) =>
  Buffer.isBuffer(cell) && cell.length < 20 ? /^3:([a-z]+)$/.exec(cell.toString('latin1'))?.[1] : undefined;

/** A column that is the rowid is stored as null. */
const withRowid = ({ rowid, cells }: RawRow) => cells.with(0, cells[0] ?? rowid ?? null);

export function placeByTag(row: RawRow): PlacedRow | undefined {
  const { rowid, cells } = row;
  const table = taggedTable(cells.at(-1));
  if (table) return { table, cells: withRowid(row) };
  const indexed = rowid === undefined && cells.length === 4 && taggedTable(cells[2]);
  return indexed ? { table: indexed, cells: cells.toSpliced(2, 1), standsIn: true } : undefined;
}

const isHash = (cell: Cell | undefined) => /^[0-9a-f]{64}$/.test(String(cell));

/** Later than 1973, which no rowid or count is. */
const isTime = (cell: Cell | undefined) => Number(cell) > 1e11;

const jsonIn = (cell: Cell | undefined) => parseJson(Buffer.from(String(cell)));

/** The type of each property of format 2. */
const PROPERTY_TYPES = new Map(
  Object.entries({
    string: ['uid', 'machine'],
    number: ['createdAt', 'hookAt'],
    object: ['backups', 'staleBackups', 'clock', 'claudeDir', 'recentSessions', 'offers', 'ruleProjects'],
  }).flatMap(([type, names]) => names.map((name): [Cell | undefined, string] => [name, type])),
);

interface Guess {
  table: string;
  /** The types of the cells: `-` null, `n` number, `t` text and `b` blob, after `#` for a rowid. Format 1's rows are shorter. */
  shape: RegExp;
  /** What the values must be, where the entries of an index have the same shape or damage would go unnoticed. */
  fits?(cells: Cell[]): boolean;
  standsIn?: boolean;
}

/** The first that fits decides. */
const GUESSES: Guess[] = [
  {
    table: 'lists',
    shape: /^#-tntt[-t]ttnn[-t][-t]n[-n][-n][-t][-n]([-t][-t][-t]n[-t]n[-n][-t][-n])?$/,
    fits: (cells) => [6, 7, 19, 21, 24].every((column) => jsonIn(cells[column] ?? null) !== undefined),
  },
  { table: 'files', shape: /^#-nt[-n][-t][-n]([-n][-n][-t][-n][-n])?$/ },
  {
    table: 'versions',
    shape: /^#-ntnnb$/,
    fits: ([, , source]) => ['disk', 'todos', 'transcript'].includes(String(source)),
  },
  { table: 'tasks', shape: /^#-nnntntt([-t][-t][-n][-n])?$/ },
  { table: 'runs', shape: /^#-tnn$/, fits: ([, , at]) => isTime(at) },
  { table: 'events', shape: /^#nttt([-t][-n])?$/ },
  { table: 'tombstones', shape: /^tnnn$/, fits: ([hash, , , deliberate]) => isHash(hash) && Number(deliberate) <= 1 },
  { table: 'timeless_tombstones', shape: /^tn$/, fits: ([hash, at]) => isHash(hash) && isTime(at) },
  { table: 'refreshes', shape: /^tnnn$/ },
  { table: 'bindings', shape: /^tt[-t]n$/ },
  { table: 'properties', shape: /^tt$/, fits: ([name, value]) => PROPERTY_TYPES.get(name) === typeof jsonIn(value) },
  { table: 'flags', shape: /^t$/, fits: ([name]) => String(name).startsWith('scrub ') },
  { table: 'pins', shape: /^t$/ },
  { table: 'lists', shape: /^tnn$/, standsIn: true },
  { table: 'files', shape: /^ntn$/, standsIn: true },
];

const typeOf = (cell: Cell) => (cell === null ? '-' : ({ string: 't', number: 'n' }[typeof cell as string] ?? 'b'));

/** Places a row of format 1 or 2 in the tables of format 2. */
export function placeByGuess(row: RawRow): PlacedRow | undefined {
  const { rowid, cells } = row;
  const types = (rowid === undefined ? '' : '#') + cells.map(typeOf).join('');
  const guess = GUESSES.find(({ shape, fits }) => shape.test(types) && fits?.(cells) !== false);
  if (guess?.table === 'timeless_tombstones') return { table: 'tombstones', cells: [...cells.toSpliced(1, 0, 0), 1] };
  return guess && { table: guess.table, cells: withRowid(row), standsIn: guess.standsIn ?? false };
}
