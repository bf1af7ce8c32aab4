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
