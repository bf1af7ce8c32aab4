import { batches, isRecord } from '../model/collections.ts';

/** One JSON document, in which every character that a terminal might act on is escaped. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** An array for a document, in which each item takes its JSON form only as it is written. */
export const eachAs = <T>(items: readonly T[], formOf: (item: T) => object): object[] =>
  items.map((item) => ({ toJSON: () => formOf(item) }));

/** An array of items that may each be large, and are made only as they are written. */
class Stream {
  readonly items: Iterable<unknown>;

  constructor(items: Iterable<unknown>) {
    this.items = items;
  }
}

export function streamAs<T>(items: Iterable<T>, formOf: (item: T) => unknown): Stream {
  function* forms() {
    for (const item of items) yield formOf(item);
  }
  return new Stream(forms());
}

function* piecesOf(value: unknown, indent: number, depth: number): Generator<string> {
  const lineAt = (level: number) => (indent > 0 ? `\n${' '.repeat(indent * level)}` : '');
  const whole = (inner: unknown) =>
    indent > 0 ? toJson(inner, indent).replaceAll('\n', lineAt(depth)) : toJson(inner);
  let separator = '';
  if (value instanceof Stream) {
    for (const item of value.items) {
      yield (separator || '[') + lineAt(depth + 1);
      yield* piecesOf(item, indent, depth + 1);
      separator = ',';
    }
    yield separator ? `${lineAt(depth)}]` : '[]';
  } else if (Array.isArray(value) && value.length > 0) {
    for (const items of batches(value, 100)) {
      yield (separator || '[') + whole(items).slice(1, -1 - lineAt(depth).length);
      separator = ',';
    }
    yield `${lineAt(depth)}]`;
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
