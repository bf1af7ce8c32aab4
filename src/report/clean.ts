import { batches } from '../model/collections.ts';

/** Control characters, line separators, and the marks that reorder text. */
const UNSAFE = /[^ -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g;

/** Text that is safe to print, on one line. */
export const clean = (text: string): string => text.replace(UNSAFE, (char) => (/\s/.test(char) ? ' ' : '\uFFFD'));

/** One JSON document, in which every character that a terminal might act on is escaped. */
export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** The same document in pieces, cut within its long arrays, so that the whole text is never in memory. */
export function* jsonPieces(document: object): Generator<string> {
  let piece = '{';
  for (const [index, [key, value]] of Object.entries(document)
    .filter(([, field]) => field !== undefined)
    .entries()) {
    piece += `${index > 0 ? ',' : ''}${toJson(key)}:`;
    if (!Array.isArray(value) || value.length === 0) piece += toJson(value);
    else {
      for (const [at, items] of [...batches(value, 1000)].entries()) {
        yield `${piece}${at > 0 ? ',' : '['}${toJson(items).slice(1, -1)}`;
        piece = '';
      }
      piece = ']';
    }
  }
  yield `${piece}}\n`;
}
