import { batches } from '../model/collections.ts';

/** One JSON document, in which every character that a terminal might act on is escaped. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** An array for a document, in which each item takes its JSON form only as it is written. */
export const eachAs = <T>(items: readonly T[], formOf: (item: T) => object): object[] =>
  items.map((item) => ({ toJSON: () => formOf(item) }));

/** The same document in pieces, cut within its long arrays, so that the whole text is never in memory. */
export function* jsonPieces(document: object, indent = 0): Generator<string> {
  const newLine = indent > 0 ? `\n${' '.repeat(indent)}` : '';
  const nested = (value: unknown) => toJson(value, indent).replaceAll('\n', newLine);
  const fields = Object.entries(document).filter(([, value]) => value !== undefined);
  yield '{';
  for (const [index, [key, value]] of fields.entries()) {
    yield `${index > 0 ? ',' : ''}${newLine}${toJson(key)}:${newLine && ' '}`;
    if (!Array.isArray(value) || value.length === 0) yield nested(value);
    else {
      for (const [at, items] of [...batches(value, 100)].entries()) {
        yield (at > 0 ? ',' : '[') + nested(items).slice(1, -1 - newLine.length);
      }
      yield `${newLine}]`;
    }
  }
  yield `${newLine && '\n'}}\n`;
}

/** Times in JSON are ISO 8601, in UTC. */
export const iso = (time: number | undefined): string | undefined =>
  time === undefined || Math.abs(time) > 8.64e15 ? undefined : new Date(time).toISOString();
