/** Control characters, line separators, and the marks that reorder text. */
const UNSAFE = /[^ -~\u00a0-\u2027\u202f-\u2065\u206a-\uffff]/g;

/** Text that is safe to print, on one line. */
export const clean = (text: string): string => text.replace(UNSAFE, (char) => (/\s/.test(char) ? ' ' : '\uFFFD'));
