const decoder = new TextDecoder();

/** UTF-8 bytes as text, without a byte order mark. */
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

/** The value that `bytes` hold, or undefined where they are not JSON. */
export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decode(bytes));
  } catch {
    return undefined;
  }
}

/** Node's own JSON writer and comparisons overflow the stack on what nests some thousands deep. */
export const MAX_NESTING = 100;

export const nestsTooDeep = (value: unknown, room = MAX_NESTING): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((inner) => nestsTooDeep(inner, room - 1)));
