import { batches, isRecord } from '../model/collections.ts';

/** One JSON document, in which every character that a terminal might act on is escaped. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** An array for a document, whose items are made only as they are written. */
class Stream {
  readonly items: Iterable<unknown>;
  /** Each is then written alone, and may hold streams of its own. */
  readonly areLarge: boolean;

  constructor(items: Iterable<unknown>, areLarge: boolean) {
    this.items = items;
    this.areLarge = areLarge;
  }
}

function* formsOf<T>(items: Iterable<T>, formOf: (item: T) => unknown) {
  for (const item of items) yield formOf(item);
}

export const eachAs = <T>(items: Iterable<T>, formOf: (item: T) => unknown) =>
  new Stream(formsOf(items, formOf), false);

export const eachLargeAs = <T>(items: Iterable<T>, formOf: (item: T) => unknown) =>
  new Stream(formsOf(items, formOf), true);

function* piecesOf(value: unknown, indent: number, depth: number): Generator<string> {
  const lineAt = (level: number) => (indent > 0 ? `\n${' '.repeat(indent * level)}` : '');
  const whole = (inner: unknown) =>
    indent > 0 ? toJson(inner, indent).replaceAll('\n', lineAt(depth)) : toJson(inner);
  let separator = '';
  if (value instanceof Stream || Array.isArray(value)) {
    const { items, areLarge } = value instanceof Stream ? value : new Stream(value, false);
    for (const batch of batches(items, areLarge ? 1 : 100)) {
      yield (separator || '[') + (areLarge ? lineAt(depth + 1) : '');
      if (areLarge) yield* piecesOf(batch[0], indent, depth + 1);
      else yield whole(batch).slice(1, -1 - lineAt(depth).length);
      separator = ',';
    }
    yield separator ? `${lineAt(depth)}]` : '[]';
  } else if (isRecord(value) && (depth === 0 || Object.values(value).some((field) => field instanceof Stream))) {
    for (const [key, field] of Object.entries(value).filter(([, one]) => one !== undefined)) {
      yield `${separator || '{'}${lineAt(depth + 1)}${toJson(key)}:${indent > 0 ? ' ' : ''}`;
      yield* piecesOf(field, indent, depth + 1);
      separator = ',';
    }
    yield separator ? `${lineAt(depth)}}` : '{}';
  } else yield whole(value);
}

/** The same document in pieces, cut within its long arrays, so that the whole text is never in memory. */
export function* jsonPieces(document: object, indent = 0): Generator<string> {
  yield* piecesOf(document, indent, 0);
  yield '\n';
}

/** Times in JSON are ISO 8601, in UTC. */
export const iso = (time: number | undefined): string | undefined =>
  time === undefined || Math.abs(time) > 8.64e15 ? undefined : new Date(time).toISOString();
